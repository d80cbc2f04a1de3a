"""The examples, and every Python sample in the manual."""

import doctest
import importlib
import inspect
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from sklearn import datasets
from sklearn.tree import DecisionTreeClassifier

import fastpurity as fp
from docs.examples import id3, tree

from .zoo import near

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_quickstart(capsys):
    runpy.run_path(ROOT / "docs/examples/quickstart.py")
    entropy, whiskers, weight = map(float, re.findall(r": +(0\.\d+)", printed := capsys.readouterr().out))
    assert [entropy, whiskers, weight] == near([0.9647995485050872, 0.9647995485050872, 0.1236838567407424], 1e-15)
    assert "Split(x <= 28." in printed


def test_id3_grows_the_play_tennis_tree():
    grown = id3.id3({name: np.array(days.split()) for name, days in id3.DAYS.items()}, np.array(id3.PLAY.split()))
    rain, sunny = {"Wind": {"strong": "no", "weak": "yes"}}, {"Humidity": {"high": "no", "normal": "yes"}}
    assert grown == {"Outlook": {"overcast": "yes", "rain": rain, "sunny": sunny}}


def assert_same_but_for_ties(ours, theirs, X, y, criterion, rows, at=0, their_at=0):
    """Returns the number of nodes compared. Below a tie, the trees may part."""
    node = ours.nodes[at]
    assert node["stop"] - node["start"] == theirs.n_node_samples[their_at] == len(rows)
    assert (node["feature"] == tree.LEAF) == (theirs.children_left[their_at] == -1)
    if node["feature"] == tree.LEAF:
        assert node["label"] == theirs.value[their_at].argmax()
        return 1
    left, their_left = (
        X[rows, node["feature"]] <= node["threshold"],
        X[rows, theirs.feature[their_at]] <= theirs.threshold[their_at],
    )
    if not np.array_equal(left, their_left):
        gain = fp.gini_gain if criterion == "gini" else fp.information_gain
        assert gain(left, y[rows]) == near(gain(their_left, y[rows]))
        return 1
    children = (
        (rows[left], node["left"], theirs.children_left[their_at]),
        (rows[~left], node["left"] + 1, theirs.children_right[their_at]),
    )
    return 1 + sum(assert_same_but_for_ties(ours, theirs, X, y, criterion, *child) for child in children)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("name", ["wine", "breast_cancer", "digits", "generated"])
def test_tree_is_scikit_learns(name, criterion):
    if name == "generated":
        X, y = datasets.make_classification(20_000, 9, n_informative=5, n_classes=4, random_state=0)
    else:
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    X = X.astype(np.float32)
    for limits in ({}, {"max_depth": 4, "min_samples_leaf": 7}):
        ours, theirs = (
            tree.fit(X, y, criterion, **limits),
            DecisionTreeClassifier(criterion=criterion, random_state=0, **limits).fit(X, y),
        )
        assert assert_same_but_for_ties(ours, theirs.tree_, X, y, criterion, np.arange(len(y))) > 4
        if not limits:
            assert np.array_equal(ours.predict(X), y)
        elif name == "generated":
            assert ours.node_count == theirs.tree_.node_count
            assert np.array_equal(ours.predict(X + 0.1), theirs.predict(X + 0.1))


def test_tree_with_missing_values_and_named_classes():
    X, y = np.array([[np.nan], [1], [2], [3]], np.float32), ["low", "low", "high", "high"]
    grown = tree.fit(X, y)
    assert (grown.node_count, grown.predict(X).tolist()) == (3, y)
    with pytest.raises(ValueError, match="differ in length"):
        tree.fit(X, y[:3])


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```py" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_samples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {"__name__": "sample"}
    for kind, sample in re.findall(r"```(python|pycon)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if kind == "python":
            exec(sample, names)
        else:
            test = doctest.DocTestParser().get_doctest(sample, names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False).failed
            names = test.globs


def test_reference_names_everything_public():
    from fastpurity import compat, kernels, sklearn

    manual = "".join((ROOT / "docs" / name).read_text("utf-8") for name in ("api.md", "tree-learners.md"))
    assert [name for module in (fp, compat, kernels, sklearn) for name in module.__all__ if name not in manual] == []


@pytest.mark.parametrize("module", ["fastpurity", "fastpurity.compat", "fastpurity.kernels", "fastpurity.sklearn"])
def test_docstrings_list_every_parameter_and_their_examples_run(module):
    module = importlib.import_module(module)
    for name in module.__all__:
        public = inspect.unwrap(getattr(module, name))
        if inspect.isclass(public):
            assert "----------" in public.__doc__, name
        elif inspect.isfunction(public):
            listed = re.findall(r"^ *\*?(\w+) : ", public.__doc__.partition("Returns\n")[0], re.MULTILINE)
            assert listed == list(inspect.signature(public).parameters), name
            test = doctest.DocTestParser().get_doctest(public.__doc__, {"fp": fp, "np": np}, name, None, 0)
            assert test.examples or module is not fp, name
            assert not doctest.DocTestRunner().run(test).failed, name
