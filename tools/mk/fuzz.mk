# Each tests/fuzz/NAME_fuzz.c is a libFuzzer target, built by clang in a folder of its own.
# `make fuzz-NAME` runs one. What it learns and any input that fails stay in that folder.

FUZZ_SECONDS ?= 60
FUZZ_BUILD = $(BUILD)/fuzz
FUZZ_NAMES := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_GOALS := $(addprefix fuzz-,$(FUZZ_NAMES))

$(BUILD)/%_fuzz: $(call objects_of,tests/fuzz/%_fuzz.c tests/fuzz/fuzz.c tests/server/harness.c) \
		$(SERVER_LAYERS)
	$(LINK) -fsanitize=fuzzer $^ $(DAEMON_LIBS) -o $@

.PHONY: fuzz fuzz-programs $(FUZZ_GOALS)
fuzz: $(FUZZ_GOALS)

fuzz-programs:
	@$(PACKAGES) install build fuzz
	@$(MAKE) $(AFRESH) BUILD=$(FUZZ_BUILD) CC=clang CXX=clang++ CFLAGS='-O1 -g1' CXXFLAGS='-O1 -g1' \
		ASSERTIONS=1 SANITIZE=fuzzer-no-link,address,undefined \
		$(FUZZ_NAMES:%=$(FUZZ_BUILD)/%_fuzz)

$(FUZZ_GOALS): fuzz-%: fuzz-programs
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	@cd $(FUZZ_BUILD) && UBSAN_OPTIONS=print_stacktrace=1 ./$*_fuzz -max_total_time=$(FUZZ_SECONDS) \
		-timeout=60 -dict=$(CURDIR)/tests/fuzz/words.dict -artifact_prefix=$*- $(ARGS) \
		corpus/$* $(CURDIR)/tests/fuzz/seeds/$* > $*.log 2>&1 || { tail -n 80 $*.log; exit 1; }
	@echo "$*: $$(tail -n 1 $(FUZZ_BUILD)/$*.log)"
