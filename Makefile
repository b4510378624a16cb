PYTHON ?= python3
BIN := .venv/bin
# A build would install the dependencies a second time to compile kernels, so that is done after it.
export MISHEAR_PRECOMPILE = 0

.PHONY: demo test golden manual test-speech test-cluster lint

demo: .venv/.base
	$(BIN)/mishear demo

# A file's tests stay on one worker, as they share its learned models.
test: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

golden: .venv/.dev
	MISHEAR_STORE_GOLDEN=1 $(BIN)/pytest -q tests/golden

manual: .venv/.dev
	$(BIN)/python scripts/build_manual.py

test-speech: .venv/.dev
	$(BIN)/pytest -q -m speech

test-cluster:
	PYTHON=$(PYTHON) tests/cluster/run

# mypy follows the installed layout, which a copy of the wheel's contents shows it.
lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	rm -rf build .cache/typed
	$(BIN)/pip install --quiet --no-deps --no-compile --target .cache/typed .
	cd .cache/typed && ../../$(BIN)/mypy --config-file ../../pyproject.toml mishear
	cd .cache/typed && ../../$(BIN)/lint-imports ../../pyproject.toml

.venv/.base: pyproject.toml setup.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q src cli pipelines transforms schemas
	-$(BIN)/python -m mishear.cli.precompile
	touch $@

.venv/.dev: .venv/.base
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
