"""Dealing unsorted values into ordered buckets of about equal size."""

import numpy as np

from .._numba.decorators import Array
from ..kernels.sort.bucket_map import BucketMap, assign_buckets, fit_buckets

MAX_BUCKETS = (1 << 16) - 8  # with the spare ones of two maps, they fit a uint16
_SAMPLE = 512
_PROBES = np.sort(np.arange(_SAMPLE) * (np.sqrt(5) - 1) / 2 % 1)  # evenly spread, yet in step with no period


def sample_of(values: Array) -> Array:
    return values[(_PROBES * len(values)).astype(np.intp)] if len(values) else values


def fit_map(sample: Array, n_buckets: int) -> BucketMap:
    """A map to at most `n_buckets` buckets, and three more, that spreads values like these evenly."""
    sample = np.sort(sample)
    return fit_buckets(sample, n_buckets, np.empty(len(sample)))


def bucket_of(values: Array, bucket_map: BucketMap) -> Array:
    buckets = np.empty(len(values), np.uint16)
    assign_buckets(values, bucket_map, buckets)
    return buckets
