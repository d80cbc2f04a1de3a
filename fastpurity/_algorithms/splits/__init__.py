"""Finding the best split."""
