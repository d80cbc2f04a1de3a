"""Information between the columns of a table: all pairs, and choosing columns that complement each other."""
