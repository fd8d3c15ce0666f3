"""Summaries over seeds."""

import numpy as np
from scipy import stats


def interval(values, digits=3):
    """Return the mean with its 95 % interval, by Student's t."""
    half = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return f"{np.mean(values):.{digits}f} ± {half:.{digits}f}"


def median_and_range(values, digits=3):
    return f"{np.median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"
