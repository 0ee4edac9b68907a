PYTHON ?= python3
VENV ?= .venv
CORPORA ?= ../shared/corpora
BIN = $(VENV)/bin
SMS = data/SMSSpamCollection

.PHONY: demo install test lint data models bench clean

demo: install
	@if [ -f "$(CORPORA)/SMSSpamCollection" ]; then $(MAKE) -s data; fi
	@set -e; export SPAMBOOST_HOME="$$(mktemp -d)"; trap 'rm -r "$$SPAMBOOST_HOME"' EXIT; \
	show() { printf '\n$$ spamboost %s\n' "$$*"; $(BIN)/spamboost "$$@"; }; \
	show classify data/examples; \
	if [ -f $(SMS) ]; then corpus=$(SMS); printf '\nCorpus: the SMS Spam Collection.\n'; \
	else corpus=data/sample-sms.tsv; \
	printf '\nCorpus: a small model-written sample. `make data` fetches the real one.\n'; fi; \
	show train $$corpus; \
	show eval $$corpus

install: $(VENV)/.installed

test: $(VENV)/.installed-dev
	$(BIN)/pytest

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict

data: $(SMS)

models: install
	$(BIN)/python -m models.build "$(CORPORA)"

bench: $(VENV)/.installed-dev
	$(BIN)/python -m benchmarks "$(CORPORA)" $(PARTS)

clean:
	rm -rf $(VENV) dist .hypothesis .*_cache

$(SMS): | $(VENV)/.installed
	@if [ -f "$(CORPORA)/SMSSpamCollection" ]; then cat "$(CORPORA)/SMSSpamCollection" > $@; \
	else $(BIN)/python -m spamboost.sources.sms_collection $@; fi

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q spamboost
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
