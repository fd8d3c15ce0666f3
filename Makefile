# Each target sets up what it needs in .venv. PYTHON must be 3.11 or later.
PYTHON ?= python3
EXTRAS ?= test
VENV := .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/python -m pip install --quiet
BUILD_INTO := $(BIN)/python -m pip install --quiet --no-deps . --target
KERNELS := $(shell find sktopic -name '*.pyx' -o -name '*.pxd' -o -name '*.pxi')
SOURCES := pyproject.toml setup.py $(KERNELS) $(shell find sktopic -name '*.h')
# The tests to run, by their markers. CI sets it to nothing, which means all.
MARKED ?= not slow
CHECKED_TESTS ?= gibbs metrics/test_coherence.py
SANITIZED_TESTS ?= gibbs metrics preprocessing test_completion.py

# Installing the project compiles it. Named instead, the installed one only gets its extras.
STALE = $(shell find $(SOURCES) -newer $(VENV)/built 2>&1)
PROJECT_WITH = $(if $(STALE),--editable ".[$(1)]","sktopic[$(1)]")
# With the doc extra among EXTRAS, one install serves both, so that two never run at once.
BUILT_FOR_DOC := $(VENV)/built-for-$(if $(findstring doc,$(EXTRAS)),tests,doc)

# Idle threads of OpenMP and OpenBLAS sleep, so that they take no time from other processes.
POLITELY := OMP_WAIT_POLICY=passive OPENBLAS_THREAD_TIMEOUT=4
PYTEST := $(POLITELY) PYTHONWARNDEFAULTENCODING=1 \
	"$(CURDIR)/$(BIN)/python" -m pytest --numprocesses=auto --maxprocesses=8 --dist=worksteal

.PHONY: demo test pytest lint doc test-checked test-sanitized test-oldest test-newest \
	test-install venv clean

demo: $(VENV)/built
	@$(BIN)/sktopic demo

test: lint pytest

pytest: $(VENV)/built-for-tests
	$(PYTEST) -m "$(MARKED)"

lint: $(VENV)/built-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(CURDIR)/$(BIN):$$PATH" cython-lint $(KERNELS)
	$(BIN)/mypy

# The manual, in build/html. This also runs the examples; any warning fails it.
doc: $(BUILT_FOR_DOC)
	$(POLITELY) $(BIN)/sphinx-build --fail-on-warning --quiet \
		--doctree-dir build/doctrees doc build/html

# The kernels' tests on a second build, which checks every array index.
test-checked: $(VENV)/built-for-tests
	rm -rf build/checked-package
	SKTOPIC_CHECKED_BUILD=1 $(BUILD_INTO) build/checked-package
	cd build/checked-package && $(PYTEST) $(addprefix ../../tests/,$(CHECKED_TESTS))

# The tests that generate their inputs, with more of them, under AddressSanitizer and
# UndefinedBehaviorSanitizer. The first report ends the run. Needs GCC, on Linux.
# Python itself is built without them, so their library must be loaded first, and it leaks.
test-sanitized: $(VENV)/built-for-tests
	rm -rf build/sanitized-package
	SKTOPIC_SANITIZED_BUILD=1 $(BUILD_INTO) build/sanitized-package
	cd build/sanitized-package && \
		LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) libstdc++.so.6" PYTHONMALLOC=malloc \
		ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 \
		../../$(BIN)/python -m pytest --capture=sys -m hypothesis --hypothesis-profile=thorough \
		$(addprefix ../../tests/,$(SANITIZED_TESTS))

# These take the last commit into new environments, and are not part of CI. For OPTIONS, such as
# --python=python3.15 or --torch=torch==2.13.0, see each script's --help.
test-oldest test-newest: test-%: $(VENV)/tools
	$(BIN)/python tools/check_versions.py $* $(OPTIONS)

test-install: $(VENV)/tools
	$(BIN)/python tools/check_install.py $(OPTIONS)

venv: $(BIN)/python

$(BIN)/python:
	$(PYTHON) -m venv $(VENV) || { rm -rf $(VENV); exit 1; }

$(VENV)/built: $(SOURCES) | venv
	@echo "Installing the dependencies and compiling the kernels: about a minute."
	$(INSTALL) --editable .
	touch $@

$(VENV)/built-for-tests: $(SOURCES) | venv
	$(INSTALL) $(call PROJECT_WITH,$(EXTRAS))
	touch $@ $(VENV)/built

$(VENV)/built-for-doc: $(SOURCES) | venv
	$(INSTALL) $(call PROJECT_WITH,doc)
	touch $@ $(VENV)/built

$(VENV)/tools: | venv
	$(INSTALL) "build>=1.4" twine uv
	touch $@

clean:
	rm -rf $(VENV) build dist wheelhouse *.egg-info doc/api doc/gallery
	find sktopic -name '*.so' -delete
