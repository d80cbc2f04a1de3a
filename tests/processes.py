"""Running code in a process of its own."""

import os
import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import numpy as np
import fastpurity as fp

def work(_=None):
    x = np.arange(600_000.0)
    return fp.entropy(x >= 300_000), fp.best_split(x[::-1], x < 100).threshold

EXPECTED = (1.0, 599_899.5)
"""


posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals or permissions")


def start(code, folder, **environment):
    script = folder / f"script_{abs(hash(code))}.py"
    script.write_text(code)
    variables = {name: value for name, value in (os.environ | environment).items() if value is not None}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [sys.executable, script], env={name: str(value) for name, value in variables.items()}, **options
    )


def finish(process):
    try:
        out, errors = process.communicate(timeout=900)
    finally:
        process.kill()
    assert process.returncode == 0, out + errors
    return out.strip()


def run_main(body, folder, **environment):
    code = PRELUDE + "if __name__ == '__main__':\n" + textwrap.indent(textwrap.dedent(body), "    ")
    return finish(start(code, folder, **({"NUMBA_NUM_THREADS": 3} | environment)))
