"""Slices and windows, each with the ratio that it is meant to reach."""

from functools import partial

import numpy as np
import pandas as pd
from skimage import filters, morphology

import fastpurity as fp

from . import data, peers, recipes
from .registry import Race, register

add = partial(register, "arrays")


def byte_blocks():
    blocks = data.labels((data.fewer(1 << 18), 256), 256, np.uint8)
    return Race(lambda: fp.entropy(blocks, axis=1), {"a plain loop": lambda: recipes.block_entropies(blocks, 256)})


def softmax(shape):
    p = np.exp(np.random.default_rng(0).standard_normal([data.fewer(n, 1000) for n in shape], np.float32))
    p /= p.sum(1, keepdims=True)
    theirs = {
        "NumPy": lambda: -(p * np.log2(p)).sum(1),
        "NumPy, einsum": lambda: -np.einsum("ij,ij->i", p, np.log2(p)),
    }
    return Race(lambda: fp.entropy_from_counts(p), theirs, tolerance=1e-3, limit=p.max)


def short_string():
    text = "xk2jq9-vbn4m.example"
    return Race(lambda: fp.entropy(text), {"Counter recipe": lambda: peers.counter_recipe(text)})


def frame_columns(n_rows):
    columns = [
        data.labels(n_rows, 10),
        data.words(n_rows, 20),
        data.labels(n_rows, 5, float),
        data.labels(n_rows, 2, bool),
    ]
    frame = pd.DataFrame(dict(enumerate(columns * 3)))
    return Race(
        lambda: fp.entropy(frame, axis=0), {"a loop over its columns": lambda: [fp.entropy(frame[c]) for c in frame]}
    )


def texture():
    image, disk = data.labels((data.fewer(1024, 64), 1024), 256, np.uint8), morphology.disk(5)
    return Race(lambda: fp.local_impurity(image, disk), {"scikit-image": lambda: filters.rank.entropy(image, disk)})


def along_a_file(window=1024):
    content, footprint = data.labels(10 * data.MILLION, 256, np.uint8), np.ones((1, window), np.uint8)
    return Race(
        lambda: fp.rolling_impurity(content, window),
        {"scikit-image": lambda: filters.rank.entropy(content[None], footprint)[0, window // 2 : 1 - window // 2]},
        recipes={"a plain loop": lambda: recipes.rolling_entropy(content, window, 256)},
    )


add("entropy(axis=1): 64 MB in blocks of 256 bytes", 2, byte_blocks)
add("entropy_from_counts: 5M x 10 float32", 2, softmax, (5_000_000, 10))
add("entropy_from_counts: 2k x 50k float32", 2, softmax, (2_000, 50_000))
add("entropy: a string of 20 characters", 1, short_string)
add("entropy(axis=0): a frame of 1M x 12", 1, frame_columns, data.MILLION)
add("local_impurity: 1024 x 1024, a disk of 5", 40, texture)
add("rolling_impurity: 10M bytes, a window of 1,024", 200, along_a_file)
