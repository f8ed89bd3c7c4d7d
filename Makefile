PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: book test lint setup

book: $(READY)
	$(BIN)/openagent book

test: lint
	$(BIN)/pytest --nbmake --nbmake-timeout=900 tests notebooks

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

setup: $(READY)

$(READY): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[models,book,test]'
	touch $@
