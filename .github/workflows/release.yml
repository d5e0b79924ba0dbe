name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  dist:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install "maturin>=1.9,<2"
      - run: python -m pip install ziglang==0.13.0
        if: runner.os == 'Linux'
      - run: .ci/dist
      - run: .ci/wheel-symbols dist/*.whl
        if: runner.os == 'Linux'
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.os }}
          path: dist
