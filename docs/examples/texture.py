"""Draws the entropy along a made-up file, and the local entropy of a made-up image: `python texture.py out.png`."""

import sys
import zlib

import matplotlib.pyplot as plt
import numpy as np

import fastpurity as fp

WINDOW, RADIUS = 1024, 5


def sections(rng):
    words = ["carp", "crucian", "perch", "pike", "lake", "river", "reed", "weighs", "swims", "in", "the", "a"]
    text = " ".join(rng.choice(words, 200_000)).encode()
    return {
        "text": text[:40_000],
        "zeros": bytes(20_000),
        "32-bit integers": rng.integers(0, 5000, 10_000, np.int32).tobytes(),
        "compressed": zlib.compress(text)[:40_000],
    }


def scene(rng):
    """A disk and a bar that differ from the ground in roughness, but not in brightness."""
    y, x = np.indices((240, 360))
    roughness = np.select([np.hypot(x - 115, y - 120) < 75, (abs(x - 275) < 35) & (abs(y - 120) < 85)], [12, 3], 0.6)
    return (70 + x / 3 + roughness * rng.normal(size=x.shape)).astype(np.uint8)


def draw():
    rng = np.random.default_rng(0)
    figure, axes = plt.subplot_mosaic("ff;il", figsize=(8, 5.2), height_ratios=[2, 3], layout="constrained")

    parts, start = sections(rng), 0
    along = fp.rolling_impurity(b"".join(parts.values()), WINDOW, step=64)
    axes["f"].plot((64 * np.arange(len(along)) + WINDOW / 2) / 1000, along)
    for name, part in parts.items():
        axes["f"].text((start + len(part) / 2) / 1000, 8.5, name, ha="center")
        start += len(part)
    axes["f"].set(title="rolling_impurity along a file", xlabel="Offset, kB", ylabel="Bits a byte", ylim=(-0.4, 9.8))

    image, (y, x) = scene(rng), np.ogrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1]
    axes["i"].imshow(image, cmap="gray", vmin=0, vmax=255)
    figure.colorbar(axes["l"].imshow(fp.local_impurity(image, np.hypot(x, y) <= RADIUS)), label="Bits", shrink=0.85)
    axes["i"].set(title="An image", xticks=[], yticks=[])
    axes["l"].set(title=f"local_impurity, a disk of radius {RADIUS}", xticks=[], yticks=[])
    return figure


if __name__ == "__main__":
    draw().savefig(sys.argv[1], dpi=100)
