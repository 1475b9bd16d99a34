# Daemons that share PostgreSQL. Each program gets a server of its own, so they can run at once.

CLUSTER_TESTS := $(call programs_in,cluster)
EITHER_STORE_TESTS := $(addprefix $(BUILD)/tests/cluster/,store_test engine_store_test)
CLUSTER_PROGRAMS := $(CLUSTER_TESTS) $(EITHER_STORE_TESTS)

# These call the shared store itself, rather than a daemon.
SHARED_STORE_TESTS := $(addprefix $(BUILD)/tests/cluster/,commit_test figures_test pool_test)
$(SHARED_STORE_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/tests/cluster/database.o \
		$(BUILD)/tests/support.a $(SERVER_LAYERS)
	@mkdir -p $(@D)
	$(LINK) $^ $(DAEMON_LIBS) $(CHECK_LIBS) -o $@

$(filter-out $(SHARED_STORE_TESTS),$(CLUSTER_TESTS)): \
		$(BUILD)/%: $(BUILD)/obj/%.o $(call helpers_in,cluster) $(call helpers_in,api) \
		$(BUILD)/tests/support.a $(CORE_LAYERS)
	@mkdir -p $(@D)
	$(LINK) $^ $(call package_libs,libcurl libcjson zlib libpq) -lm $(CHECK_LIBS) -o $@

# Suites of tests/server/ that use the shared store when they are given a database.
$(EITHER_STORE_TESTS): $(BUILD)/tests/cluster/%: $(BUILD)/tests/server/%
	@mkdir -p $(@D)
	cp $< $@

CLUSTER_RUNS := $(addsuffix .log,$(CLUSTER_PROGRAMS))
$(CLUSTER_RUNS): TEST_WRAPPER = AABBD_FORMAT_1=$(OTHER) CLOCK_LIBRARY=$(BUILD)/set_clock.so \
	PROXY_FORMAT_1=$(BUILD)/released-haproxy.cfg sh tests/cluster/postgres.sh with
$(CLUSTER_RUNS): $(BUILD)/aabbd | require-cluster
$(call objects_of,$(wildcard tests/cluster/*.c)): | require-test
$(BUILD)/tests/cluster/replies_test.log: $(BUILD)/set_clock.so

# These also run the release, which differential.mk builds.
$(patsubst %,$(BUILD)/tests/cluster/%_test.log,check listing restore upgrade): | released-daemon
.PHONY: released-daemon
released-daemon:
	@$(MAKE) $(OTHER)

$(BUILD)/tests/cluster/upgrade_test.log: $(BUILD)/released-haproxy.cfg
$(BUILD)/released-haproxy.cfg:
	@mkdir -p $(@D)
	git show $(RELEASED_COMMIT):deploy/cluster/haproxy.cfg > $@

.PHONY: test-cluster test-cluster-all
test-cluster-all: $(addsuffix .log,$(filter $(addprefix $(BUILD)/tests/,$(TESTS)),$(CLUSTER_PROGRAMS)))
	@awk -f tools/mk/tally.awk $^

test-cluster:
	@$(PACKAGES) install build test cluster
	@$(MAKE) $(AFRESH) $(WITH_ASSERTIONS) test-cluster-all
