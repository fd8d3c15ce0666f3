"""A Gibbs chain whose documents lie on the workers of a Dask cluster."""

from sktopic.gibbs._cluster._chain import scattered_chain as scattered_chain
