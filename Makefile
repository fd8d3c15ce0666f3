# Each target sets up what it needs in .venv. PYTHON must be 3.11 or later.
PYTHON ?= python3
EXTRAS ?= test
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet
KERNELS := $(shell find sktopic -name '*.pyx' -o -name '*.pxd' -o -name '*.pxi')
SOURCES := pyproject.toml setup.py $(KERNELS) $(shell find sktopic -name '*.h')
SANITIZED_TESTS ?= gibbs metrics preprocessing test_completion.py

.PHONY: demo test lint test-checked test-sanitized venv clean

demo: $(VENV)/built
	@$(BIN)/sktopic demo

test: lint
	$(BIN)/python -m pytest --numprocesses=2

lint: $(VENV)/built-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(CURDIR)/$(BIN):$$PATH" cython-lint $(KERNELS)
	$(BIN)/mypy

# The kernels' tests on a second build, which checks every array index.
test-checked: $(VENV)/built-for-tests
	rm -rf build/checked-package
	SKTOPIC_CHECKED_BUILD=1 $(PIP) --no-deps --target build/checked-package .
	cd build/checked-package && ../../$(BIN)/python -m pytest --numprocesses=2 \
		../../tests/gibbs ../../tests/metrics

# The tests that generate their inputs, with more of them, under AddressSanitizer and
# UndefinedBehaviorSanitizer. The first report ends the run. Needs GCC, on Linux.
# Python itself is built without them, so their library must be loaded first, and it leaks.
test-sanitized: $(VENV)/built-for-tests
	rm -rf build/sanitized-package
	SKTOPIC_SANITIZED_BUILD=1 $(PIP) --no-deps --target build/sanitized-package .
	cd build/sanitized-package && \
		LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) libstdc++.so.6" PYTHONMALLOC=malloc \
		ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 \
		../../$(BIN)/python -m pytest --capture=sys -m hypothesis --hypothesis-profile=thorough \
		$(addprefix ../../tests/,$(SANITIZED_TESTS))

venv: $(BIN)/python

$(BIN)/python:
	$(PYTHON) -m venv $(VENV) || { rm -rf $(VENV); exit 1; }

$(VENV)/built: $(SOURCES) | venv
	@echo "Installing the dependencies and compiling the kernels: a minute or two."
	$(PIP) --editable .
	touch $@

$(VENV)/built-for-tests: $(SOURCES) | venv
	$(PIP) --editable ".[$(EXTRAS)]"
	touch $@ $(VENV)/built

clean:
	rm -rf $(VENV) build dist *.egg-info
	find sktopic -name '*.so' -delete
