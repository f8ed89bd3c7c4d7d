PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
UNSLOTH := .venv/unsloth
NOTEBOOKS ?= notebooks

.PHONY: book test lint setup

book: $(READY)
	$(BIN)/openagent book

test: lint $(UNSLOTH)/.installed
	$(BIN)/pytest --nbmake --nbmake-timeout=900 tests $(NOTEBOOKS)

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

# Off the import path: only its tests use this copy, which has no GPU packages.
$(UNSLOTH)/.installed: $(READY)
	rm -rf $(UNSLOTH)
	$(BIN)/pip install --quiet --no-deps --no-compile --target $(UNSLOTH) $$($(BIN)/python -c \
	  'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"]["gpu"])')
	touch $@
