# The checks of `make lint`, with the locked tools in .venv. Switch them on with `pre-commit install`.
repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, mypy and the direction of imports
        entry: make lint
        language: system
        pass_filenames: false
        types_or: [python, toml]
