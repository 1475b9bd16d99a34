# The daemon on the wire beside its peers, and the same work in process.

PYTHON ?= python3
IN_PROCESS := $(addprefix $(BUILD)/bench/,readers tick)

$(BUILD)/bench/load-client: $(call objects_of,$(call sources_in,tests/load)) $(BENCH_COMMON) \
		$(PROTO_LAYERS)
	@mkdir -p $(@D)
	$(LINK) $^ $(DAEMON_LIBS) -o $@

$(BUILD)/bench/readers: $(call objects_of,$(call sources_in,tests/bench/readers))
$(BUILD)/bench/tick: $(call objects_of,$(call sources_in,tests/bench/tick))
$(IN_PROCESS): $(BUILD)/obj/tests/server/harness.o $(BENCH_COMMON) $(SERVER_LAYERS)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(SERVER_LAYERS) $(DAEMON_LIBS) -o $@

bench-programs: $(BUILD)/bench/load-client $(IN_PROCESS)

.PHONY: load bench-characters bench-editing bench-readers bench-tick
# It names the packages that it lacks and does not install them, since Debian's start servers.
load: $(BUILD)/aabbd $(BUILD)/bench/load-client | require-load
	$(PYTHON) -B -m tests.load $^ $(ARGS)

bench-characters: $(BUILD)/aabbd $(BUILD)/bench/load-client $(or $(SCENES),$(BUILD)/demo.jsonl)
	@$(PACKAGES) require load examples
	PYTHONPATH=docs/examples $(PYTHON_WITH_NUMPY) -B -m tests.characters $^ $(ARGS)

bench-editing: $(BUILD)/aabbd $(BUILD)/bench/load-client $(SCENES)
	@$(PACKAGES) require examples
	PYTHONPATH=docs/examples $(PYTHON_WITH_NUMPY) -B -m tests.editing $^ $(ARGS)

bench-readers bench-tick: bench-%: $(BUILD)/bench/%
	$< $(ARGS)

.PHONY: require-load
require-load:
	@$(PACKAGES) require load
