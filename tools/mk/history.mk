# What concurrent clients of a cluster see through faults, checked against the promises.

.PHONY: test-history test-history-all
test-history-all: $(BUILD)/aabbd | require-cluster
	$(PYTHON) -B -m tests.history.checker_test --quiet
	$(PYTHON) -B -m tests.history $< $(ARGS)

test-history:
	@$(PACKAGES) install build cluster compare
	@$(MAKE) $(AFRESH) $(WITH_ASSERTIONS) test-history-all
