"""Dealing unsorted values into ordered buckets of about equal size."""

import numpy as np

from .._numba.decorators import Array
from ..kernels.sort.bucket_map import BucketMap, assign_buckets, fit_buckets, probe

MAX_BUCKETS = (1 << 16) - 8  # with the spare ones of two maps, they fit a uint16
_SAMPLE = 512


def sample_of(values: Array) -> Array:
    """Sorted."""
    sample = np.empty(_SAMPLE if len(values) else 0, values.dtype)
    probe(values, sample)
    sample.sort()
    return sample


def fit_map(sample: Array, n_buckets: int) -> BucketMap:
    """A map to at most `n_buckets` buckets, and three more, which spreads values like these sorted ones evenly."""
    return fit_buckets(sample, n_buckets, np.empty(len(sample)))


def bucket_of(values: Array, bucket_map: BucketMap) -> Array:
    buckets = np.empty(len(values), np.uint16)
    assign_buckets(values, bucket_map, buckets)
    return buckets
