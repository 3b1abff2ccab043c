name: CI

on: [push, pull_request]

permissions:
  contents: read

env:
  # Fill in where you get itgen, and pin the commit: the bytes are stable only within one version.
  ITGEN_SOURCE: git+https://HOST/OWNER/itgen.git@COMMIT

jobs:
  generated-code-is-current:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$ITGEN_SOURCE"
      - run: itgen regen --check

  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: make test
