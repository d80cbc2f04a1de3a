"""A bucket of fish, and then ten million rows."""

import time

import numpy as np

import fastpurity as fp

fish = ["crucian"] * 39 + ["carp"] * 61
whiskers = [False] * 39 + [True] * 61
heavy = [True] * 19 + [False] * 20 + [True] * 53 + [False] * 8

print("entropy of the bucket:", fp.entropy(fish))
print("gain of whiskers:     ", fp.information_gain(whiskers, fish))
print("gain of weight:       ", fp.information_gain(heavy, fish))

rng = np.random.default_rng(0)
length = rng.normal(30, 8, 10_000_000).astype(np.float32)
is_carp = length + rng.normal(0, 4, len(length)) > 28

print("\nten million rows")
for task in (lambda: fp.class_counts(is_carp), lambda: fp.best_split(length, is_carp)):
    task()
    start = time.perf_counter()
    result = task()
    print(f"{1000 * (time.perf_counter() - start):6.1f} ms  {result}")
