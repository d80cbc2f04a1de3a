"""From sorted or bucketed rows to the best cut."""
