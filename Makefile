PYTHON ?= python3
# TORCH=cuda takes torch's CUDA build, and TORCH=cpu goes back. A first install is for the CPU.
TORCH :=
BIN := .venv/bin
# Python compiles and keeps the modules that it imports, which are few of torch's and Ray's.
unexport PYTHONDONTWRITEBYTECODE
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

.PHONY: run test test-slow lint format boundscheck boundscheck-short fuzz installs baselines references results always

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
	NUMBA_BOUNDSCHECK=1 $(BIN)/python scripts/checks/play_everything.py $(TASKS)

# So few steps would not repay the compiler's optimising.
boundscheck-short: .venv/dev-ready
	NUMBA_BOUNDSCHECK=1 NUMBA_OPT=0 $(BIN)/python scripts/checks/play_everything.py --short

# Damage every kind of file at length, and play what loads with every array index checked.
fuzz: .venv/dev-ready
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/fuzz --hypothesis-profile fuzz \
		--hypothesis-show-statistics -k "$(ONLY)"

# Install from a wheel and from git into clean environments, and try other Pythons, libraries and ARM.
installs: .venv/dev-ready
	PYTHONPATH=scripts $(BIN)/python -m checks.installs $(CHECKS)

# The script knows when .venv is up to date, and then returns at once.
.venv/run-ready .venv/dev-ready: .venv/%-ready: always
	@$(PYTHON) scripts/make_venv.py $* $(addprefix --torch=,$(TORCH))

always:
