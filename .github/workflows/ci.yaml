name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    env:
      # Torch's CPU build: the usual one, installed twice, would fill the runner's disk.
      PIP_FIND_LINKS: https://download.pytorch.org/whl/cpu/torch/
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run
