# Each target makes its own environment in .venv, from the versions in requirements.lock.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable

.PHONY: demo test lint lock

demo: .venv/has-demo
	$(BIN)/keju demo

test: .venv/has-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins what is installed in .venv. A local tag such as +cpu would tie the lock to one machine.
lock:
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+.*//' > requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "keju needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/has-demo: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) '.[local]'
	touch $@

.venv/has-dev: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@
