PYTHON ?= python3
PORT ?= 8000
PINS = .ci/constraints.txt

# Without bytecode, each worker rewrites every assertion, and each process compiles the source.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-long test-servers test-engines seaweedfs geckodriver upgrade-check soak bench lint screenshots bench-phone bench-rain bench-parcels bench-pdf bench-intake bench-stays-up

demo: .venv-demo/ready
	.venv-demo/bin/inspector demo --port $(PORT)

test: .venv/ready
	.venv/bin/pytest -n 2 --dist worksteal -m "not long and not engines"

test-long: .venv/ready
	.venv/bin/pytest -n 2 --dist worksteal -m long

test-servers: .venv/ready seaweedfs
	.venv/bin/pytest -n 2 --dist worksteal --database postgresql --photos s3 -m "stores and not engines"

test-engines: .venv/ready geckodriver
	.venv/bin/pytest tests/engines

seaweedfs:
	@test -x .tools/seaweedfs/bin/weed || command -v weed >/dev/null || \
	  micromamba create --yes --quiet --prefix $(CURDIR)/.tools/seaweedfs -c conda-forge seaweedfs=4.18

# Without micromamba, the walk in Firefox says what is missing.
geckodriver:
	@test -x .tools/geckodriver/bin/geckodriver || command -v geckodriver >/dev/null || \
	  ! command -v micromamba >/dev/null || \
	  micromamba create --yes --quiet --prefix $(CURDIR)/.tools/geckodriver -c conda-forge geckodriver=0.37.1

upgrade-check: .venv/ready
	.venv/bin/python -m tests.released.upgrade

soak: .venv/ready seaweedfs
	.venv/bin/python -m tests.soak
	.venv/bin/python -m tests.soak.busy_morning

bench: .venv/ready
	.venv/bin/pip install --quiet -c $(PINS) -e ".[bench]"
	.venv/bin/python -m benchmarks.scale

lint: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy inspector
	.venv/bin/lint-imports

screenshots: .venv/ready
	.venv/bin/python -m tests.screenshots

bench-phone: .venv/ready
	.venv/bin/python -m benchmarks.phone

bench-rain: .venv/ready
	.venv/bin/python -m benchmarks.rain_files

bench-parcels: .venv/ready
	.venv/bin/python -m benchmarks.parcels

bench-intake: .venv/ready
	.venv/bin/python -m benchmarks.intake

bench-pdf: .venv/ready
	.venv/bin/python -m benchmarks.printing

bench-stays-up: .venv/ready
	.venv/bin/python -m benchmarks.stays_up

.venv-demo/ready: pyproject.toml $(PINS)
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet -c $(PINS) -e .
	touch $@

.venv/ready: pyproject.toml $(PINS)
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet -c $(PINS) -e ".[test,lint]"
	touch $@
