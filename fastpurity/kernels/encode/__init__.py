"""From values to small integer codes."""
