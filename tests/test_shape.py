"""Data flows one way."""

import ast
from pathlib import Path

import fastpurity

PACKAGE = Path(fastpurity.__file__).parent


def test_kernels_import_nothing_from_above():
    imports = [
        node
        for path in PACKAGE.glob("kernels/*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom)
    ]
    assert imports
    assert [node.module for node in imports if node.level > 1 or "fastpurity" in (node.module or "")] == []
