# The same requests to this build and to another binary, which by default is the last release.

RELEASED_COMMIT := 2d8e2b3
RELEASED := $(BUILD)/released-$(RELEASED_COMMIT)
OTHER ?= $(RELEASED)/build/aabbd

# Never with a sanitizer, since it is loaded ahead of the sanitizer's runtime.
$(BUILD)/set_clock.so: tests/differential/set_clock.c
	@mkdir -p $(@D)
	$(CC) $(filter-out $(SANITIZER_FLAGS),$(C_FLAGS)) $(CFLAGS) -shared -fPIC $< -o $@

$(RELEASED)/build/aabbd:
	mkdir -p $(RELEASED)
	git archive $(RELEASED_COMMIT) | tar -x -C $(RELEASED)
	$(MAKE) -C $(RELEASED) BUILD=build SANITIZE= WERROR= build/aabbd

.PHONY: test-differential test-differential-self
test-differential: $(BUILD)/set_clock.so $(BUILD)/aabbd $(OTHER)
	@$(PACKAGES) require compare
	$(PYTHON) -B -m tests.differential $(BUILD)/set_clock.so $(BUILD)/aabbd $(OTHER) $(ARGS)

test-differential-self: $(BUILD)/set_clock.so $(BUILD)/aabbd
	@$(PACKAGES) require compare
	CLOCK_LIBRARY=$< AABBD=$(BUILD)/aabbd $(PYTHON) -B -m tests.differential.self_test
