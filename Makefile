PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs lock

demo: .venv/installed
	$(BIN)/adrd demo

# Each of the two test workers gets one thread, so that they do not fight over cores.
test: lint
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/python -m adrd_assets.settings.reference > docs/settings.md

# After changing pyproject.toml's dependencies, install them into .venv and run this.
lock:
	$(BIN)/pip freeze --exclude adrd-assets | sed 's/+cpu$$//' > requirements.lock

.venv/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	touch $@
