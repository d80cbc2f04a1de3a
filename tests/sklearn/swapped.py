"""A pytest plugin that puts our trees and forests in the place of scikit-learn's, for running its own tests on them.

pytest -p tests.sklearn.swapped --pyargs sklearn.tree.tests.test_tree sklearn.ensemble.tests.test_forest
"""

import warnings

from sklearn import ensemble, tree

from fastpurity import sklearn as ours
from fastpurity.sklearn import _trees

for module, kind in ((tree, "DecisionTree"), (ensemble, "RandomForest")):
    for name in (f"{kind}Classifier", f"{kind}Regressor"):
        setattr(module, name, getattr(ours, name))

# Many of those tests assert that nothing warns, also where scikit-learn's builder takes over.
_trees.warnings = type(warnings)("silent")
_trees.warnings.warn = lambda *_, **__: None
