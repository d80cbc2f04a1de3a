"""Time `entropy` on a GPU beside PyTorch's own ways of counting: `python -m bench.gpu`."""

import argparse
import timeit

import torch

import fastpurity as fp

FEW_CLASSES = 16  # up to which comparing with each class is worth a try

# The labels' dtype, their classes, the peer that the target is set against (None for the fastest), and the target.
WORKLOADS = [
    (torch.uint8, 2, None, 3),
    (torch.uint8, 200, None, 1.5),
    (torch.int64, 10, None, 3),
    (torch.int64, 1000, "bincount", 1),
]


def counters(y, n_classes):
    found = {"bincount": lambda: torch.bincount(y), "histc": lambda: torch.histc(y.float(), n_classes, 0, n_classes)}
    if y.is_cuda and y.dtype == torch.int64:
        found["histc"] = lambda: torch.histc(y, n_classes, 0, n_classes)
    if n_classes <= FEW_CLASSES:
        found["comparisons"] = lambda: torch.stack([(y == c).sum() for c in range(n_classes)])
    return found


def entropy_of(counts):
    shares = counts[counts > 0].double() / counts.sum()
    return float(-shares @ shares.log2())


def milliseconds(call):
    """Each call returns a float, and so waits for the device."""
    return 1e3 * min(timeit.repeat(call, number=1, repeat=10))


def race(y, n_classes):
    """Our time, and that of each peer that gives our value."""
    expected = fp.entropy(y)
    assert expected == fp.entropy(y.cpu()), "the device and the host disagree"
    peers = {name: lambda count=count: entropy_of(count()) for name, count in counters(y, n_classes).items()}
    times = {name: milliseconds(peer) for name, peer in peers.items() if abs(peer() - expected) < 1e-9}
    return milliseconds(lambda: fp.entropy(y)), times


def main():
    parser = argparse.ArgumentParser("python -m bench.gpu", description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--rows", type=int, default=1 << 28)
    arguments = parser.parse_args()
    print("| Labels | ms | Peer | ms | Ratio | Target |\n| --- | --- | --- | --- | --- | --- |")
    for dtype, n_classes, peer, target in WORKLOADS:
        ours, times = race(torch.randint(n_classes, [arguments.rows], dtype=dtype, device=arguments.device), n_classes)
        peer = peer or min(times, key=times.get)
        cells = (
            f"{dtype}, {n_classes:,} classes",
            f"{ours:.3g}",
            peer,
            f"{times[peer]:.3g}",
            f"{times[peer] / ours:.3g}x",
        )
        print("|", " | ".join(cells), f"| {target}x |")


if __name__ == "__main__":
    main()
