PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: setup demo test test-all lint bench docs

setup: .venv/installed

.venv/installed: envs/requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "textdim needs Python 3.15 or newer: make PYTHON=python3.15")'
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --requirement envs/requirements.txt --editable '.[dev]'
	touch $@

demo: setup
	.venv/bin/snakemake --cores all --configfile config/demo.yaml

test: lint
	.venv/bin/pytest

test-all: test
	.venv/bin/pytest -m slow

lint: setup
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/snakefmt --check Snakefile workflow
	.venv/bin/snakemake --lint

# make bench TEXTS=dev.parquet, where the file has a `text` column of real texts.
bench: setup
	$(if $(TEXTS),,$(error Name a Parquet file of real texts: make bench TEXTS=dev.parquet))
	.venv/bin/python benchmarks/estimators.py "$(TEXTS)"
	.venv/bin/python benchmarks/end_to_end.py "$(TEXTS)" --count $(or $(COUNT),1000)
	.venv/bin/python benchmarks/linguistics.py "$(TEXTS)"
	.venv/bin/python benchmarks/features.py "$(TEXTS)"
	.venv/bin/python benchmarks/generation.py
	.venv/bin/python benchmarks/demo.py

docs: setup
	.venv/bin/python -m textdim.config.reference > docs/config.md
