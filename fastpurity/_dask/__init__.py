"""The public functions on Dask collections. Dask is imported on use."""
