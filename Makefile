PYTHON ?= python3
SCALE ?= default
SEED ?= 0
PORT ?= 8000
BIN := .venv/bin
ifdef SCHEDULER
export SWLIB_SCHEDULER := $(SCHEDULER)
endif
BOOK := $(BIN)/python -m swlib.book --scale "$(SCALE)" --seed "$(SEED)"
PIN := $(BIN)/uv pip compile --quiet --universal --python-version 3.15 --upgrade --no-header

.PHONY: help book chapter data test test-site test-library bounds lint serve bench pins

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-8s %s\n", $$1, $$2}' Makefile

book: .venv/.stamp ## Build _build/html. SCALE=quick|default|full, SEED=7, FORCE=1 reruns all
	@$(BOOK) $(if $(FORCE),--force)

# P travels in the environment, so that the shell never reads it.
chapter: export CHAPTER_PARAMETERS := $(value P)
chapter: .venv/.stamp ## Rerun one chapter into _build/chapter: C=NAME P="k=20 repeats=5"
	@$(BOOK) --chapter "$(C)" --parameters "$$CHAPTER_PARAMETERS"

data: .venv/.stamp ## Download the optional data sets. SWLIB_DATA=DIRECTORY says where
	@$(BIN)/python -m swlib.downloads

test: lint ## Lint, check types and run the tests, with every chapter at SCALE=quick
	@$(MAKE) --no-print-directory --jobs=2 test-site test-library

# These share one quick build of the book. The other tests need none, and run beside them.
SITE_TESTS := tests/site
test-site: .venv/.stamp
	$(BIN)/pytest --quiet $(SITE_TESTS)

test-library: .venv/.stamp
	$(BIN)/pytest --quiet $(addprefix --ignore=,$(SITE_TESTS))

# A warm cache would ignore the setting, so these kernels have a cache of their own.
bounds: .venv/.stamp ## Run the kernels' tests with bounds checking on
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=_build/bounds-cache $(BIN)/pytest \
		$(addprefix --ignore=tests/,book site _sweep _core/test_jit.py test_install.py)

lint: .venv/.stamp ## Only lint and check types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

serve: book ## Build, then serve the book on this computer. PORT=8000
	$(BIN)/python -m http.server $(PORT) --bind 127.0.0.1 --directory _build/html

# graph-tool is not on PyPI, so it joins the peers only where micromamba can install it.
GRAPH_TOOL := $(if $(shell command -v micromamba),.venv-graph-tool/bin/python)
bench: .venv-bench/.torch .venv-brian2/.stamp $(GRAPH_TOOL) ## Time swlib beside its peers. B="graphs ring" picks some
	@env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE SWLIB_GRAPH_TOOL_PYTHON=$(GRAPH_TOOL) \
		.venv-bench/bin/python -m benchmarks $(B)

pins: .venv/.stamp ## Update the pinned versions after a change to pyproject.toml
	$(PIN) pyproject.toml --extra book --extra dask --extra test -o requirements.txt
	$(PIN) pyproject.toml --extra bench --constraint requirements.txt -o benchmarks/requirements.txt
	echo brian2 | $(PIN) - --no-annotate -o benchmarks/brian2-requirements.txt

.venv/.stamp: requirements.txt pyproject.toml
.venv-bench/.stamp: benchmarks/requirements.txt pyproject.toml
.venv-brian2/.stamp: benchmarks/brian2-requirements.txt
.venv/.stamp .venv-bench/.stamp .venv-brian2/.stamp:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Python 3.15 or later is needed: make PYTHON=python3.15")'
	test -x $(@D)/bin/uv || { $(PYTHON) -m venv $(@D) && $(@D)/bin/pip install --quiet --disable-pip-version-check uv==0.14.1; }
	$(@D)/bin/uv pip install --quiet --compile-bytecode --python $(@D) --requirement $(filter %.txt,$^) $(if $(filter %.toml,$^),--editable .)
	@touch $@

# Through pip, so that pip's own settings can point it at a build without CUDA.
.venv-bench/.torch: .venv-bench/.stamp
	$(@D)/bin/pip install --quiet --disable-pip-version-check torch==2.16.0
	@touch $@

.venv-graph-tool/bin/python:
	micromamba create --yes --quiet --prefix ./.venv-graph-tool --channel conda-forge graph-tool-base=2.98 python=3.14
