name: wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, ubuntu-24.04-arm, macos-latest]
        python: ["3.11", "3.12", "3.13"]
        include: # the families of .ci/build_kernels.py
          - { os: ubuntu-latest, processors: avx2 avx512 avx512-popcount }
          - { os: windows-latest, processors: avx2 avx512 avx512-popcount }
          - { os: ubuntu-24.04-arm, processors: baseline }
          - { os: macos-latest, processors: baseline }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: pip wheel --no-deps --wheel-dir dist .
        env:
          FASTPURITY_PROCESSORS: ${{ matrix.processors }}
      - name: The quickstart runs on the shipped kernels alone
        run: |
          pip install dist/*.whl
          NUMBA_CACHE_DIR=compiled-on-use python docs/examples/quickstart.py
          test ! -e compiled-on-use
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}-${{ matrix.python }}
          path: dist/*.whl
