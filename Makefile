PYTHON ?= python3
BIN := .venv/bin
# Python compiles and keeps the modules that it imports, which are few of torch's and Ray's.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable

.PHONY: run test lint format boundscheck boundscheck-short fuzz installs baselines references

# Train on TetrisSmall, evaluate, and leave the policy, a curve and a GIF under runs/.
run: .venv/run-ready
	$(BIN)/igroteka train tetris-small

test: .venv/dev-ready
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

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
	$(BIN)/python scripts/baselines.py run $(NAMES)

# Measure the benchmark's references, and remake their tables. It takes hours, and resumes.
references: .venv/run-ready
	$(BIN)/python scripts/benchmark.py run $(NAMES)
	$(BIN)/python scripts/benchmark.py publish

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
