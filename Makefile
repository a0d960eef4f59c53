PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
GAZEBO := $(CURDIR)/.gazebo
CONDA_CREATE := micromamba create --yes --quiet --override-channels --channel conda-forge --prefix

.PHONY: demo test test-gazebo lint install lock

demo: $(INSTALLED)
	$(BIN)/causal-robot demo $(ARGS)

test: $(INSTALLED)
	$(BIN)/python test/compile_kernels.py
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 $(ARGS)

test-gazebo: $(INSTALLED) $(GAZEBO)/.installed
	CAUSAL_ROBOT_GAZEBO=$(GAZEBO) $(BIN)/pytest test/gazebo $(ARGS)

# The relay's bindings are of a later Gazebo release, and so have an environment of their own.
$(GAZEBO)/.installed: | $(INSTALLED)
	$(CONDA_CREATE) $(GAZEBO)/sim gz-sim8=8.10
	$(CONDA_CREATE) $(GAZEBO)/relay gz-transport-python=15.0.2 gz-msgs-python=12.0.1 \
		python=$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_python_version())')
	touch $@

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

# A sourced ROS would lend this environment its own packages, which clash with the wheels.
unexport PYTHONPATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH

$(INSTALLED): constraints.txt $(wildcard requirements*.txt) pyproject.toml setup.py CMakeLists.txt $(wildcard msg/* action/* launch/*.py)
	@echo "Setting up .venv; this takes a few minutes."
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.10 \
		--no-header --no-annotate --output-file constraints.txt
