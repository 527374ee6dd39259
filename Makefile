PYTHON ?= python3
BIN := .conda/bin
DEMO := output/demo
# `make env DEVICE=cpu` or `DEVICE=cuda` forces a build. Otherwise the one in .conda/ stays, and a
# new one suits the machine.
BUILT := $(shell cat .conda/.created 2>/dev/null)
DEVICE := $(BUILT)

.PHONY: env test demo other-build

env: .conda/.installed

.conda/.created: environment.yml .ci/environment-cuda.yml $(if $(filter-out $(BUILT),$(DEVICE)),other-build)
	$(PYTHON) -m pip install --quiet --upgrade --target .bootstrap 'py-rattler>=0.30,<0.31' pyyaml
	PYTHONPATH=.bootstrap $(PYTHON) .ci/create_env.py .conda $(DEVICE)

.conda/.installed: .conda/.created pyproject.toml setup.py
	$(BIN)/python -m pip install --quiet --force-reinstall --no-deps pillow  # conda-forge builds it without AVIF.
	$(BIN)/python -m pip install --quiet --editable '.[train,test]'
	touch $@

test: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile

demo: env
	rm -rf $(DEMO)
	$(BIN)/python train_net.py --config-file configs/quick/lasnet.yaml OUTPUT_DIR $(DEMO)/training
	$(BIN)/fen-lasnet synth --count 12 --size 960 640 --output $(DEMO)/scenes
	$(BIN)/fen-lasnet detect $(DEMO)/scenes --output $(DEMO)/found.jsonl --draw $(DEMO)/pictures
	$(BIN)/fen-lasnet evaluate $(DEMO)/scenes $(DEMO)/found.jsonl --report $(DEMO)/report.html
	@echo "The shipped model's pictures are in $(DEMO)/pictures, and its report is $(DEMO)/report.html"
