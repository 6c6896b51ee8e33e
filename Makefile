PYTHON ?= python3
PORT ?= 8000
PINS = .ci/constraints.txt

.PHONY: demo test lint screenshots bench-phone bench-rain bench-pdf

demo: .venv-demo/ready
	.venv-demo/bin/inspector demo --port $(PORT)

test: .venv/ready
	.venv/bin/pytest -n 2 --dist worksteal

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
