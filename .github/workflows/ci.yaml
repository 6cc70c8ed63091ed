name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # Torch's CPU build: the usual one, installed twice, would fill the runner's disk.
  PIP_FIND_LINKS: https://download.pytorch.org/whl/cpu/torch/

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - run: .ci/run
        env: {NEEDS_EVERY_PROGRAM: "1"}

  lowest:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - run: make lowest TORCH=torch

  containers:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - run: docker build --file docker/Dockerfile --tag int2ba .
      - run: pip install --constraint requirements.lock duckdb psutil requests
      - run: python -m tests.containers
