"""Rows in Dask collections: the memory source runs on each piece, and what it finds is merged."""
