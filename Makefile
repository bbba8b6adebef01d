PYTHON ?= python3
BIN := .venv/bin
# uv from the PATH, or else a copy installed inside the checkout.
SYSTEM_UV := $(shell command -v uv 2>/dev/null)
UV := $(or $(SYSTEM_UV),.tools/bin/uv)

.PHONY: rehearse test test-slow lint types docs bench soak endure fuzz sweep-acme sweep-billing gallery gallery-replay gallery-correct gallery-busy setup node constraints

rehearse: setup
	@$(BIN)/greenroom run examples/acme

test: setup node
	$(BIN)/pytest -n 3 --dist loadfile -m 'not slow'

test-slow: setup node
	$(BIN)/pytest -n 3 --dist loadfile -m slow

lint: types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports

types: setup
	$(BIN)/mypy

docs: setup
	$(BIN)/python scripts/reference.py

bench: setup
	$(BIN)/python -m benchmarks.speed

soak: setup
	$(BIN)/python scripts/soak.py examples/acme

endure: setup
	$(BIN)/python -m benchmarks.endurance

SECONDS := 60
fuzz: setup
	$(UV) pip install --quiet --python $(BIN)/python atheris
	$(BIN)/python -m tests.fuzz $(SECONDS)

sweep-acme: setup
	@$(BIN)/greenroom sweep examples/acme -k 'a restart while parked' -k 'payout to' -k 'payout as'

sweep-billing: setup
	@$(BIN)/greenroom sweep examples/billing-agent

# BUGS="a b" picks some of the kinds.
gallery: setup
	@$(BIN)/python scripts/gallery.py $(BUGS)

gallery-replay: setup
	@$(BIN)/python scripts/gallery.py --replays 10 $(BUGS)

gallery-correct: setup
	@$(BIN)/python scripts/gallery.py --correct

gallery-busy: setup
	@$(BIN)/python scripts/gallery.py --correct --busy

# Without compiled bytecode, imports take four times as long. The editable install leaves our own source uncompiled.
setup: .venv/.installed
	@$(BIN)/python -m compileall -qq -x 'node_modules|\.venv' core twins mailbox relay orchestrator examples || true

.venv/.installed: pyproject.toml constraints.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode \
		--constraint constraints.txt --editable '.[cluster,examples,model]' --group dev
	@touch $@

# The vendors' Node SDKs. Without npm the tests that use them skip.
node: $(if $(shell command -v npm 2>/dev/null),tests/node/node_modules/.package-lock.json)

tests/node/node_modules/.package-lock.json: tests/node/package-lock.json
	npm ci --prefix tests/node --no-audit --no-fund --ignore-scripts --loglevel error

# Debian's Python comes without ensurepip, so a venv may fail where pip itself works.
.tools/bin/uv:
	$(PYTHON) -m venv .tools && .tools/bin/python -m pip install --quiet --disable-pip-version-check uv \
		|| { rm -rf .tools && $(PYTHON) -m pip install --quiet --disable-pip-version-check --target .tools uv; }

constraints: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file constraints.txt
