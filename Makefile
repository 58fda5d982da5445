PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
BATCH := build/demos

.PHONY: demo test lint unit demos wheel versions gallery benchmark

demo: $(VENV)/installed
	$(BIN)/overfit run optimal-lambda

test: lint unit demos wheel

lint: $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

unit: $(VENV)/installed-test
	$(BIN)/pytest -q -n auto

# Every demo passes its checks, and the gallery still agrees with the code.
demos: $(VENV)/installed
	rm -rf $(BATCH)
	$(BIN)/overfit reproduce --no-plots --out $(BATCH) --against results/gallery
	$(BIN)/python scripts/gallery.py --check $(BATCH)

wheel:
	PYTHON=$(PYTHON) sh scripts/check_install.sh

# The tests on the lowest versions that pyproject.toml allows.
versions: $(VENV)/installed-lint
	$(BIN)/uv venv --quiet --clear --python $(PYTHON) build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct -e ".[test]"
	build/lowest/bin/pytest -q -n auto

gallery: $(VENV)/installed
	$(BIN)/python scripts/gallery.py

benchmark: $(VENV)/installed-benchmark
	$(BIN)/python -m benchmarks.run
	$(BIN)/python -m benchmarks.glmnet

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -e .
	touch $@

$(VENV)/installed-%: $(VENV)/installed
	$(BIN)/pip install --quiet -e ".[$*]"
	touch $@
