"""From codes to counts."""
