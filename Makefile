PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test lint install lock

demo: $(INSTALLED)
	$(BIN)/causal-robot demo $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

# A sourced ROS would lend this environment its own packages, which clash with the wheels.
unexport PYTHONPATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH

$(INSTALLED): constraints.txt pyproject.toml setup.py CMakeLists.txt $(wildcard msg/* action/* launch/*.py)
	@echo "Setting up .venv; this takes a few minutes."
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.10 \
		--no-header --no-annotate --output-file constraints.txt
