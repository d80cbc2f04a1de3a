"""Every use of Numba's and llvmlite's private API: decorators, compiler, cache and intrinsics."""
