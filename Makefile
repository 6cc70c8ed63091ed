PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# A core for each worker.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
# The tests start many processes, and each would compile what it imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo quick test lint wheel lowest lock

demo: .venv/.installed
	$(BIN)/int2ba demo

quick: .venv/.installed
	$(PYTEST) -m "not server and not slow" $(ARGS)

test: .venv/.installed
	$(PYTEST) $(ARGS)

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

wheel:
	.ci/wheel

lowest:
	.ci/wheel --lowest

.venv/.installed: requirements.lock pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(PIP_ARGS) --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable . --editable benchmarks/lightgbm_model
	touch $@

# Needs uv. Torch's own GPU libraries are left out: they depend on which build of it pip finds.
lock:
	uv pip compile pyproject.toml --quiet --universal --upgrade --no-header --no-annotate \
		--extra airflow --extra demo --extra ray --extra serve --group dev --constraint constraints.txt \
		| grep -Ev '^(nvidia-|cuda-|triton)' > requirements.lock
