PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
UNSLOTH := .venv/unsloth
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt
NOTEBOOKS ?= notebooks
CHAPTERS ?= $(filter-out notebooks/run.ipynb,$(wildcard notebooks/*.ipynb))
TRAINING := notebooks/fine_tune.ipynb

.PHONY: book test lint setup outputs

book: $(READY)
	$(BIN)/openagent book

test: lint $(UNSLOTH)/.installed
	$(BIN)/pytest --nbmake --nbmake-timeout=900 tests $(NOTEBOOKS) \
	  --ignore $(TRAINING)  # A test runs a few steps of it.

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

setup: $(READY)

# Run the chapters on the recorded results, and store their outputs in the notebooks.
outputs: $(UNSLOTH)/.installed
	$(BIN)/python -m openagent_lib.book.outputs $(filter-out $(TRAINING),$(CHAPTERS))
	PYTHONPATH=$(CURDIR)/$(UNSLOTH) $(BIN)/python -m openagent_lib.book.outputs $(filter $(TRAINING),$(CHAPTERS))

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) --editable '.[models,book,test]'
	touch $@

# Off the import path: only tests and `make outputs` use this copy, which has no GPU packages.
$(UNSLOTH)/.installed: $(READY)
	rm -rf $(UNSLOTH)
	$(INSTALL) --no-deps --no-compile --target $(UNSLOTH) torchao unsloth unsloth_zoo
	touch $@
