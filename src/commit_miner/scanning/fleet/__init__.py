"""Many repositories as one scan, on local processes or a Dask cluster."""
