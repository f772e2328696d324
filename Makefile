PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
TEXT ?= Kal subah chai piyo
# The PyTorch that the tests run on. Users may have any that pyproject.toml allows.
TORCH := torch==2.13.0

.PHONY: demo test lint stubs

demo: $(VENV)/.serving
	@$(BIN)/dhyan translate --local --heatmap "$(TEXT)"

test: lint
	$(BIN)/pytest

lint: $(VENV)/.developing
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Stubs refuse a protobuf older than their generator's, so the generator is an old one.
stubs:
	$(PYTHON) -m venv build/protoc
	build/protoc/bin/pip install --quiet grpcio-tools==1.71.0 mypy-protobuf==3.6.0
	PATH="build/protoc/bin:$$PATH" python -m grpc_tools.protoc -Iproto \
		--python_out=proto --grpc_python_out=proto --mypy_out=proto --mypy_grpc_out=proto \
		proto/dhyan/v1/translation.proto

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.serving: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.developing: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet $(TORCH) --editable '.[dev]'
	@touch $@

.PHONY: check-deploy soak

# Needs programs from outside Python, and says how to install those that are missing.
check-deploy: $(VENV)/.developing
	PATH="$(CURDIR)/build/tools/bin:$(CURDIR)/$(BIN):$$PATH" $(BIN)/pytest checks $(ARGS)

soak: $(VENV)/.serving
	$(BIN)/python -m checks.soak $(ARGS)
