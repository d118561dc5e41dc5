PYTHON ?= python3
BIN := .venv/bin
# Python compiles and keeps the modules that it imports, which are few of torch's and Ray's.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

.PHONY: run test test-slow lint format boundscheck boundscheck-short fuzz installs baselines references results

# Train on TetrisSmall, evaluate, and leave the policy, a curve and a GIF under runs/.
run: .venv/run-ready
	$(BIN)/igroteka train tetris-small

# The quick tier: no browser, no cluster and no long training.
test: .venv/dev-ready
	$(PYTEST) -m "not slow"

test-slow: .venv/dev-ready
	$(PYTEST) -m slow

lint: .venv/dev-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: .venv/dev-ready
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

# Train and measure every published baseline, and remake their tables. It takes hours, and resumes.
baselines: .venv/run-ready
	$(BIN)/python scripts/figures/baselines.py $(NAMES)
	$(MAKE) results

# Measure the benchmark's references, and remake their tables. It takes hours, and resumes.
references: .venv/run-ready
	$(BIN)/python scripts/figures/benchmark.py $(NAMES)
	$(MAKE) results

# Write every table of figures in the manual from results/.
results: .venv/run-ready
	$(BIN)/python scripts/figures/publish.py

# Play every task with every array index checked.
boundscheck: .venv/dev-ready
	NUMBA_BOUNDSCHECK=1 $(BIN)/python scripts/play_everything.py $(TASKS)

# So few steps would not repay the compiler's optimising.
boundscheck-short: .venv/dev-ready
	NUMBA_BOUNDSCHECK=1 NUMBA_OPT=0 $(BIN)/python scripts/play_everything.py --short

# Damage every kind of file at length, and play what loads with every array index checked.
fuzz: .venv/dev-ready
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/fuzz --hypothesis-profile fuzz \
		--hypothesis-show-statistics -k "$(ONLY)"

# Install from a wheel and from git into clean environments, and try the other Pythons and libraries.
installs: .venv/dev-ready
	$(BIN)/python scripts/check_installs.py $(CHECKS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run-ready: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[render,train]'
	touch $@

.venv/dev-ready: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@ .venv/run-ready
