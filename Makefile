PYTHON ?= python3
BIN := .conda/bin
DEMO := output/demo
LOWEST := output/lowest
NEWEST := output/newest
# `make env DEVICE=cpu` or `DEVICE=cuda` forces a build. Otherwise the one in .conda/ stays, and a
# new one suits the machine.
BUILT := $(shell cat .conda/.created 2>/dev/null)
DEVICE := $(BUILT)
WITHOUT_PYTORCH := tests/layout tests/report tests/scoring tests/test_pdf.py tests/test_redaction.py \
	$(addprefix tests/cli/test_,detect.py inputs.py outputs.py sets.py text.py)
# The tests start Python dozens of times, and each would compile PyTorch's imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: env test test-lowest test-newest demo other-build

env: .conda/.installed

.conda/.created: environment.yml .ci/environment-cuda.yml $(if $(filter-out $(BUILT),$(DEVICE)),other-build)
	$(PYTHON) -m pip install --quiet --upgrade --target .bootstrap 'py-rattler>=0.30,<0.31' pyyaml
	PYTHONPATH=.bootstrap $(PYTHON) .ci/create_env.py .conda $(DEVICE)

.conda/.installed: .conda/.created pyproject.toml setup.py
	$(BIN)/python -m pip install --quiet --force-reinstall --no-deps pillow  # conda-forge builds it without AVIF.
	$(BIN)/python -m pip install --quiet --editable '.[read,train,test]'
	touch $@

test: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile

# A fresh base install, with the lowest version of each dependency that pyproject.toml admits.
test-lowest: env
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --only-binary :all: --requirements pyproject.toml
	$(BIN)/uv pip install --quiet --python $(LOWEST) --no-deps .
	$(LOWEST)/bin/python -I .ci/detect_once.py

# The Python of .python-version, with the latest release of each library. Detectron2 has no build for it.
test-newest: env
	$(BIN)/uv venv --quiet --clear $(NEWEST)
	$(BIN)/uv pip install --quiet --python $(NEWEST) --compile-bytecode '.[read]' hypothesis pytest-xdist
	$(NEWEST)/bin/python -I .ci/detect_once.py
	$(NEWEST)/bin/pytest -q --numprocesses 2 --dist loadfile $(WITHOUT_PYTORCH)

demo: env
	rm -rf $(DEMO)
	$(BIN)/python train_net.py --config-file configs/quick/lasnet.yaml OUTPUT_DIR $(DEMO)/training
	$(BIN)/fen-lasnet synth --count 12 --size 960 640 --output $(DEMO)/scenes
	$(BIN)/fen-lasnet detect $(DEMO)/scenes --output $(DEMO)/found.jsonl --draw $(DEMO)/pictures
	$(BIN)/fen-lasnet evaluate $(DEMO)/scenes $(DEMO)/found.jsonl --report $(DEMO)/report.html
	@echo "The shipped model's pictures are in $(DEMO)/pictures, and its report is $(DEMO)/report.html"
