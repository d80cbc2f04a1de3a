"""From a tree node's rows to its best split among many columns, by their ranks."""
