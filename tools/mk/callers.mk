# The daemon from Python and Node.js, beside the libraries that their users would import. Those are
# installed in PEERS, and take over 2 GB.

PEERS ?= $(BUILD)/peers
MICROMAMBA ?= micromamba
PYTHON_WITH_NUMPY = "$$($(PACKAGES) python numpy)"
CALLERS = -B -m tests.callers $(BUILD)/aabbd

# The list is copied last, as the sign that all of it is installed.
$(PEERS)/environment.yml: tests/callers/environment.yml
	@command -v $(MICROMAMBA) >/dev/null || { echo 'The peers come from conda-forge, which' \
		'needs micromamba: see https://mamba.readthedocs.io. "make bench-callers-alone" runs' \
		'without them.' >&2; exit 1; }
	rm -rf $(PEERS)/python
	$(MICROMAMBA) create --yes --quiet --prefix $(abspath $(PEERS))/python \
		--override-channels --channel conda-forge --file $<
	cp $< $@

$(PEERS)/node_modules/.package-lock.json: tests/callers/package-lock.json
	@$(PACKAGES) require npm
	@mkdir -p $(PEERS)
	cp tests/callers/package.json $< tools/.npmrc $(PEERS)
	cd $(PEERS) && npm ci

.PHONY: bench-callers bench-callers-alone test-callers
bench-callers: $(BUILD)/aabbd $(PEERS)/environment.yml $(PEERS)/node_modules/.package-lock.json
	@$(PACKAGES) require callers
	PYTHONPATH=docs/examples $(PEERS)/python/bin/python $(CALLERS) --peers $(PEERS) $(ARGS)

bench-callers-alone: $(BUILD)/aabbd
	@$(PACKAGES) require callers examples
	PYTHONPATH=docs/examples $(PYTHON_WITH_NUMPY) $(CALLERS) $(ARGS)

test-callers:
	@$(PACKAGES) require examples
	$(PYTHON_WITH_NUMPY) -B -m unittest --quiet tests.callers.checks_test
