"""Imports point one way, and other libraries' private names stay in their places."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import fastpurity

PACKAGE = Path(fastpurity.__file__).parent
LAYERS = ["_numba", "kernels", "_arrays", "_columns", "typing", "_results", "_sources", "_algorithms"]


def imports():
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield parts, resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1])).split(".")


def level(parts):
    return LAYERS.index(parts[1]) if parts[1:] and parts[1] in LAYERS else len(LAYERS)


def test_imports_point_down():
    own = [(user, used) for user, used in imports() if used[0] == "fastpurity"]
    assert own
    assert [(user, used) for user, used in own if level(used) > level(user)] == []


def test_private_parts_of_numba_stay_in_one_folder():
    private = [user for user, used in imports() if used[0] == "llvmlite" or (used[0] == "numba" and used[1:])]
    assert {user[1] for user in private} == {"_numba"}
