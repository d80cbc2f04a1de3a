"""The build hook that compiles the usual kernels into a wheel.

`FASTPURITY_PROCESSORS` lists what to compile for, from FAMILIES. It is `native` unless set, and may be empty.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Each is LLVM's baseline for the architecture plus these features, so that they are all that its kernels can need.
AVX2 = "avx avx2 bmi bmi2 cmov crc32 cx8 f16c fma lzcnt movbe popcnt sse sse2 sse3 sse4.1 sse4.2 ssse3"
AVX512 = f"{AVX2} avx512bw avx512cd avx512dq avx512f avx512vl"
FAMILIES = {
    "native": None,
    "baseline": "",
    "avx2": AVX2,  # Haswell and Zen, and later
    "avx512": AVX512,  # Skylake's servers
    "avx512-popcount": f"{AVX512} avx512bitalg avx512vbmi avx512vbmi2 avx512vpopcntdq",  # Ice Lake and Zen 4, and later
}

COMPILE = """
import os, sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from operator import call
from pathlib import Path

from fastpurity import get_num_threads, warmup
from fastpurity._numba.cache import FEATURES, target_features

with ProcessPoolExecutor(min(get_num_threads(), len(warmup.JOBS)), get_context("spawn")) as pool:
    list(pool.map(call, warmup.JOBS))
(folder,) = Path(os.environ["NUMBA_CACHE_DIR"], "fastpurity").iterdir()
(folder / FEATURES).write_text("\\n".join(sorted(target_features())))
"""


def compile_kernels(source, family, cache):
    """Returns the folder that holds them."""
    if family not in FAMILIES:
        raise ValueError(f"FASTPURITY_PROCESSORS may list {', '.join(FAMILIES)}, not {family!r}")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_CPU_")}
    environment |= {"NUMBA_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    if FAMILIES[family] is not None:
        features = ",".join(f"+{feature}" for feature in FAMILIES[family].split())
        environment |= {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    subprocess.run([sys.executable, "-c", COMPILE], cwd=source, env=environment, check=True)
    (folder,) = Path(cache, "fastpurity").iterdir()
    return folder


class CompileKernels(BuildHookInterface):
    def initialize(self, version, build_data):
        self.scratch = Path(tempfile.mkdtemp())
        for family in os.environ.get("FASTPURITY_PROCESSORS", "native").split() if version != "editable" else ():
            folder = compile_kernels(self.root, family, self.scratch / family)
            build_data["force_include"][str(folder)] = f"fastpurity/_compiled/{family}"
            build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, *_):
        shutil.rmtree(self.scratch)
