from sktopic.gibbs._kernels._portable import *  # noqa: F403
