PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: crawl demo test test-quick lint install pins

crawl: $(INSTALLED)
	$(BIN)/scrapy crawl news $(ARGS)

demo: $(INSTALLED)
	$(BIN)/newssift demo

test: $(INSTALLED)-dev
	$(BIN)/pytest --numprocesses=3 --dist=loadfile $(ARGS)

test-quick: $(INSTALLED)-dev
	$(BIN)/pytest --numprocesses=auto --dist=loadfile -m "not (crawl or postgres or browser or transformer)" $(ARGS)

lint: $(INSTALLED)-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(INSTALLED)

# Rewrites the pinned versions from what is installed. Intel Macs keep the last cryptography with a wheel for them.
# PyTorch pins its own GPU libraries.
INTEL_MAC := sys_platform == 'darwin' and platform_machine == 'x86_64'
OTHERS := sys_platform != 'darwin' or platform_machine != 'x86_64'
pins: $(INSTALLED)-dev
	$(BIN)/pip freeze --exclude-editable \
		| sed -E "/^(cuda|nvidia|triton)/d; s/\+cpu$$//; s/^(cryptography|pyOpenSSL)==.*/&; $(OTHERS)/" > constraints.txt
	printf "%s; $(INTEL_MAC)\n" cryptography==48.0.1 pyOpenSSL==26.2.0 >> constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

$(INSTALLED)-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,transformer,workers]"
	@touch $(INSTALLED) $@
