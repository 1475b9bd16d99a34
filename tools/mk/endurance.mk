# What tries the product hardest: a faulty disk, the soak, the long walk and their benchmarks.

SOAK_SECONDS ?= 600
DAEMON_DRIVERS := $(addprefix $(BUILD)/bench/,soak store live cluster)

# Never with a sanitizer, since it is loaded ahead of the sanitizer's runtime.
$(BUILD)/faulty_disk.so: $(wildcard tests/api/preload/faulty_disk.[ch])
	@mkdir -p $(@D)
	$(CC) $(filter-out $(SANITIZER_FLAGS),$(C_FLAGS)) $(CFLAGS) -shared -fPIC $(filter %.c,$^) -o $@

$(call programs_in,api): | $(BUILD)/faulty_disk.so

$(BUILD)/bench/soak: $(call objects_of,$(call sources_in,tests/soak))
$(BUILD)/bench/store: $(call objects_of,$(call sources_in,tests/bench/store))
$(BUILD)/bench/live: $(call objects_of,$(call sources_in,tests/bench/live))
$(BUILD)/bench/cluster: $(call objects_of,$(call sources_in,tests/bench/cluster))
$(BUILD)/bench/walk: $(BUILD)/obj/tests/bench/walk/main.o $(call helpers_in,walk)
$(DAEMON_DRIVERS) $(BUILD)/bench/walk: $(BENCH_COMMON) $(PROTO_LAYERS)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(PROTO_LAYERS) $(DAEMON_LIBS) -o $@

bench-programs: $(DAEMON_DRIVERS) $(BUILD)/bench/walk

.PHONY: soak walk bench-store bench-live bench-cluster
soak: $(BUILD)/bench/soak $(BUILD)/aabbd
	$^ $(SOAK_SECONDS)

walk: $(BUILD)/bench/walk $(or $(SCENES),$(BUILD)/demo.jsonl)
	$^ $(ARGS)

bench-store bench-live: bench-%: $(BUILD)/bench/% $(BUILD)/aabbd
	$^ $(ARGS)

# /tmp may be in memory, where a sync costs nothing, and the database's user may be unable to enter
# the build folder.
bench-cluster: $(BUILD)/bench/cluster $(BUILD)/aabbd $(OTHER)
	@$(PACKAGES) require cluster
	TMPDIR=$${TMPDIR:-/var/tmp} sh tests/cluster/postgres.sh with sh tests/bench/cluster/run.sh $^ $(ARGS)
