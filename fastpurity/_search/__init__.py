"""Finding the best split of a column."""
