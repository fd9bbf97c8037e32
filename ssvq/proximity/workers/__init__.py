"""Where the work runs: on local threads or on a Dask cluster."""
