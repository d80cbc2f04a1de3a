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


def test_the_example_grows_scikit_learns_tree():
    X, y = datasets.make_classification(20_000, 9, n_informative=5, n_classes=4, random_state=0)
    X = X.astype(np.float32)
    ours = tree.fit(X, y, 1, n_drawn=9, bootstrap=False, max_depth=4)
    theirs = DecisionTreeClassifier(max_depth=4).fit(X, y)
    assert len(ours.trees[0]) == theirs.tree_.node_count
    assert np.array_equal(ours.predict(X + 0.1), theirs.predict(X + 0.1))


def test_the_example_with_missing_values_and_named_classes():
    X, y = np.array([[np.nan], [1], [2], [3]], np.float32), ["low", "low", "high", "high"]
    assert tree.fit(X, y, 3, bootstrap=False).predict(X).tolist() == y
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
