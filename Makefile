# Needs only the Python in .python-version. Name its program with `make install PYTHON=/path/to/python`.

VERSION := $(shell cat .python-version)
IS_RIGHT = -c 'import sys; sys.exit(not sys.version.startswith("$(VERSION)."))' 2>/dev/null
PYTHON ?= $(shell for each in python$(VERSION) python3 python; do $$each $(IS_RIGHT) && echo $$each && break; done)
PORT ?= 8000
BIN = .venv/bin
INSTALLED = .venv/.installed
# A process for each core. A file stays in one process, which then trains its small models once.
SUITE = $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist loadfile

.PHONY: install run test test-stack test-starter test-install test-gpu lint bench

install: $(INSTALLED)

$(INSTALLED): requirements.txt pyproject.toml .python-version
	@$(BIN)/python $(IS_RIGHT) || "$(PYTHON)" $(IS_RIGHT) || \
		{ echo "Readscale needs Python $(VERSION). Install it, or name it with PYTHON=/path/to/python." >&2; exit 1; }
	@test -x $(BIN)/pip && $(BIN)/python $(IS_RIGHT) || "$(PYTHON)" -m venv --clear .venv
	$(BIN)/python -m pip install --disable-pip-version-check -r requirements.txt
	$(BIN)/python -m pip install --disable-pip-version-check --no-deps -e .
	@touch $@

run: $(INSTALLED)
	@$(BIN)/readscale serve --port $(PORT)

test: $(INSTALLED)
	$(SUITE)

# The same suite on throwaway PostgreSQL and Redis servers, with real Celery workers. Then the slow tests, which
# mostly wait, and so run four at a time.
test-stack: $(INSTALLED)
	$(BIN)/python -m tests.stack $(SUITE)
	$(BIN)/python -m tests.stack $(BIN)/pytest --numprocesses 4 --dist worksteal -m "slow and not starter"

# The shipped models and the examples in the manual. It downloads the real encoders.
test-starter: $(INSTALLED)
	$(BIN)/pytest -m starter

test-install: $(INSTALLED)
	$(BIN)/pytest -m install

# Fails on a machine without a GPU, and so is not part of CI.
test-gpu: $(INSTALLED)
	$(BIN)/pytest -m gpu

# Timings beside the peers, in about 20 minutes: make bench DATA=FOLDER [PARTS="lists files"]. See docs/benchmarks.md.
bench: $(INSTALLED)
	$(BIN)/python -m pip install --disable-pip-version-check --quiet --constraint requirements.txt -e ".[bench]"
	$(BIN)/python -m benchmarks $(if $(DATA),--data "$(DATA)") $(PARTS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings
