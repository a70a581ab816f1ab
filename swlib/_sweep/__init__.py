"""Parameter sweeps on threads or a Dask cluster, with a cache of finished runs."""
