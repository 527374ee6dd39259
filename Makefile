PYTHON ?= python3
BIN := .conda/bin
DEMO := output/demo

.PHONY: env test demo

env: .conda/.installed

.conda/.created: environment.yml
	$(PYTHON) -m pip install --quiet --upgrade --target .bootstrap 'py-rattler>=0.30,<0.31' pyyaml
	PYTHONPATH=.bootstrap $(PYTHON) .ci/create_env.py .conda
	touch $@

.conda/.installed: .conda/.created pyproject.toml setup.py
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
