PYTHON ?= python3
PORT ?= 8000
PINS = .ci/constraints.txt

.PHONY: demo test test-long test-servers compiled seaweedfs soak bench lint screenshots bench-phone bench-rain bench-pdf

demo: .venv-demo/ready
	.venv-demo/bin/inspector demo --port $(PORT)

test: .venv/ready compiled
	.venv/bin/pytest -n 2 --dist worksteal -m "not long"

test-long: .venv/ready compiled
	.venv/bin/pytest -n 2 --dist worksteal -m long

test-servers: .venv/ready compiled seaweedfs
	.venv/bin/pytest -n 2 --dist worksteal --database postgresql --photos s3

# Tests start many processes, and each would compile the source where bytecode is not written.
compiled: .venv/ready
	@.venv/bin/python -m compileall -q inspector models jobs

seaweedfs:
	@test -x .tools/seaweedfs/bin/weed || command -v weed >/dev/null || \
	  micromamba create --yes --quiet --prefix $(CURDIR)/.tools/seaweedfs -c conda-forge seaweedfs=4.18

soak: .venv/ready seaweedfs
	.venv/bin/python -m tests.soak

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

bench-pdf: .venv/ready
	.venv/bin/python -m benchmarks.printing

.venv-demo/ready: pyproject.toml $(PINS)
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet -c $(PINS) -e .
	touch $@

.venv/ready: pyproject.toml $(PINS)
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet -c $(PINS) -e ".[test,lint]"
	touch $@
