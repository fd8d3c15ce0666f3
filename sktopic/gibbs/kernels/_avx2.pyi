from sktopic.gibbs.kernels._portable import *  # noqa: F403
