PYTHON ?= python3
PYTHONS ?= $(PYTHON)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint format snapshots screenshots docs contract bench soak check-hosts check-installs clean

demo: $(VENV)/.installed
	$(BIN)/waypost demo

test: $(VENV)/.installed-dev
	$(BIN)/pytest -n auto --dist worksteal

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: $(VENV)/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

snapshots: $(VENV)/.installed-dev
	$(BIN)/pytest tests/tui --snapshot-update

screenshots: $(VENV)/.installed-dev
	$(BIN)/python -m tests.tui.screenshots screenshots

docs: $(VENV)/.installed-dev
	$(BIN)/python -m tests.docs.reference

contract: $(VENV)/.installed-dev
	$(BIN)/python -m tests.promises.contract

bench: $(VENV)/.installed-dev
	$(BIN)/python -m tests.benchmarks $(if $(MILLION),--million)

soak: $(VENV)/.installed-dev
	$(BIN)/python -m tests.soak
	$(BIN)/python -m tests.soak.team
	$(BIN)/python -m tests.soak.team --acts calm --tasks 200 --sabotage 2>&1 | grep "had two holders"

# Downloads Claude Code, Codex and Gemini CLI from npm, so it is not part of `test`.
# Codex's sandbox hides /dev/shm, where tests otherwise keep their files.
check-hosts: $(VENV)/.installed-dev
	TMPDIR=$${TMPDIR:-/var/tmp} $(BIN)/pytest -rP tests/hosts/real_*.py

# Installs from the package index, so it is not part of `test`: make check-installs PYTHONS="python3.11 python3.13"
check-installs: $(VENV)/.installed-dev
	PYTHONS="$(PYTHONS)" $(BIN)/pytest -n $(words $(PYTHONS)) tests/promises/real_installs.py

clean:
	rm -rf $(VENV) .hypothesis .mypy_cache .pytest_cache .ruff_cache

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Waypost needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --editable '.[dev]'
	@touch $@ $(VENV)/.installed
