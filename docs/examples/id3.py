"""ID3 on the plain Python API. It grows Quinlan's PlayTennis tree."""

from pprint import pprint

import numpy as np

import fastpurity as fp

DAYS = {
    "Outlook": "sunny sunny overcast rain rain rain overcast sunny sunny rain sunny overcast overcast rain",
    "Temperature": "hot hot hot mild cool cool cool mild cool mild mild mild hot mild",
    "Humidity": "high high high high normal normal normal high normal normal normal high normal high",
    "Wind": "weak strong weak weak weak strong strong weak weak weak strong strong weak strong",
}
PLAY = "no no yes yes yes no yes no yes yes yes yes yes no"


def id3(features: dict[str, np.ndarray], labels: np.ndarray):
    """A class, or `{feature: {value: subtree}}`."""
    tally = fp.class_counts(labels)
    if len(tally.classes) == 1 or not features:
        return tally.classes[tally.counts.argmax()].item()
    best = max(features, key=lambda name: fp.information_gain(features[name], labels))
    branches = {}
    for value in np.unique(features[best]).tolist():
        rows = features[best] == value
        branches[value] = id3({name: column[rows] for name, column in features.items() if name != best}, labels[rows])
    return {best: branches}


if __name__ == "__main__":
    pprint(id3({name: np.array(values.split()) for name, values in DAYS.items()}, np.array(PLAY.split())))
