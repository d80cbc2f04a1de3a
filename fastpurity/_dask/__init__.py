"""The same answers from Dask collections. Dask itself is imported on use."""
