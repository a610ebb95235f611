PYTHON ?= python3
BOOK ?= 1661
# With no WHO, the one who speaks most: in book 1661, Holmes.
WHO ?=
export BOOK WHO

BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check --constraint constraints.txt
# pip would compile on one core. Some packages ship files that cannot be compiled, which is no fault.
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x '/tests/|/transformers/models/(?!auto|bert)' \
	.venv/lib src flows extractors schemas || true
TORCH := $(shell grep -o '^torch==[0-9.]*' constraints.txt)

.PHONY: run test check lock

run: .venv/installed
	@$(BIN)/avatar start "$$BOOK" $${WHO:+--character "$$WHO"}

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Pins what is in .venv. Run it in a fresh one, after installing the new versions.
# A Mac takes the newest torch and onnxruntime that its macOS can run.
lock:
	$(BIN)/python -m pip freeze --exclude-editable \
		| sed -E 's/\+cpu$$//; s/^(torch|onnxruntime)==.*/& ; sys_platform != "darwin"/' > constraints.txt

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "Avatar needs Python 3.11 to 3.14. Name one with PYTHON=.")'
	@echo "Installing into .venv. The first time takes a few minutes." >&2
	@# What a failed first install left is cleared away. A .venv of your own making never is.
	@if [ -e .venv/unfinished ] || [ ! -e .venv/pyvenv.cfg ]; then \
		rm -rf .venv && mkdir .venv && touch .venv/unfinished && $(PYTHON) -m venv .venv; \
	fi
	@# On Linux the usual torch brings gigabytes of CUDA, so a machine with no GPU gets the CPU build.
	@if [ "$$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then \
		$(PIP) '$(TORCH)+cpu' 2>/dev/null || \
		$(PIP) --extra-index-url https://download.pytorch.org/whl/cpu '$(TORCH)+cpu'; \
	fi
	@$(PIP) --editable .
	@$(COMPILE)
	@rm -f .venv/unfinished
	@touch $@

.venv/installed-dev: .venv/installed
	@$(PIP) --editable '.[dev]'
	@$(COMPILE)
	@touch $@
