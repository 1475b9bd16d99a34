# Each tests/FOLDER/NAME_test.c becomes a program, linked with the folder's other files and with
# only the layers that it may use.

TEST_FOLDERS := core walk proto server api import
CHECK_LIBS := $(call package_libs,check)

programs_in = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/$(1)/*_test.c))
helpers_in = $(call objects_of,$(filter-out %_test.c,$(wildcard tests/$(1)/*.c)))

$(BUILD)/tests/support.a: $(call helpers_in,support) | $(BUILD)/tests
$(BUILD)/tests:
	mkdir -p $@

# $(1): folder; $(2): archives; $(3): system libraries
define test_folder
$$(call programs_in,$(1)): $(BUILD)/%: $(BUILD)/obj/%.o $$(call helpers_in,$(1)) \
		$(BUILD)/tests/support.a $(2)
	@mkdir -p $$(@D)
	$$(LINK) $$^ $(3) $$(CHECK_LIBS) -o $$@
endef

$(eval $(call test_folder,core,$(CORE_LAYERS),-lm))
$(eval $(call test_folder,walk,$(BUILD)/obj/tests/core/small_set.o $(CORE_LAYERS),-lm))
$(eval $(call test_folder,proto,$(PROTO_LAYERS),$(DAEMON_LIBS)))
$(eval $(call test_folder,server,$(SERVER_LAYERS),$(DAEMON_LIBS)))
$(eval $(call test_folder,api,$(CORE_LAYERS),$(call package_libs,libcurl libcjson zlib) -lm))
TRIANGULATOR := $(patsubst %,$(BUILD)/obj/tools/import/%.o,triangulate list report)
IMPORT_TEST_LIBS := $(call package_libs,libcjson minizip zlib) -lm
$(eval $(call test_folder,import,$(TRIANGULATOR) $(PROTO_LAYERS),$(IMPORT_TEST_LIBS)))

# TESTS narrows `make test` by patterns, such as 'api/% core/reader_test'.
TESTS ?= %
TEST_PROGRAMS := $(filter $(addprefix $(BUILD)/tests/,$(TESTS)), \
	$(foreach folder,$(TEST_FOLDERS),$(call programs_in,$(folder))))

# The benchmarks link these too.
SUPPORT_WITHOUT_CHECK := $(patsubst %,$(BUILD)/obj/tests/support/%.o,daemon fatal kept scratch)

$(filter-out $(SUPPORT_WITHOUT_CHECK) $(call helpers_in,walk), \
	$(foreach folder,$(TEST_FOLDERS) support,$(call objects_of,$(wildcard tests/$(folder)/*.c)))): \
	| require-test
$(addsuffix .log,$(call programs_in,api)): $(BUILD)/aabbd $(BUILD)/demo.jsonl

$(call objects_of,$(wildcard tests/import/*.c)): | require-import
IMPORT_RUNS := $(addsuffix .log,$(call programs_in,import))
$(IMPORT_RUNS): $(BUILD)/aabb-import
$(IMPORT_RUNS): export AABB_IMPORT := $(BUILD)/aabb-import

FOLDER_GOALS := $(addprefix test-,$(TEST_FOLDERS))

# For a second make. Its own folder keeps the release build as it is.
WITH_ASSERTIONS := $(if $(ASSERTIONS),,ASSERTIONS=1 BUILD=$(BUILD)/test)

.PHONY: test test-programs test-all test-folders $(FOLDER_GOALS)

test-programs: $(TEST_PROGRAMS) $(BUILD)/aabbd

# A failure goes into the log and not to make, so that every program runs and is counted.
%_test.log: %_test FORCE
	@AABBD=$(BUILD)/aabbd CK_VERBOSITY=normal $(TEST_WRAPPER) $< > $@ 2>&1 || \
		echo "$<: exit status $$?" >> $@
	@cat $@

test-all: $(addsuffix .log,$(TEST_PROGRAMS))
	@awk -f tools/mk/tally.awk $^

test:
	@$(PACKAGES) install build import test
	@$(MAKE) $(AFRESH) $(WITH_ASSERTIONS) test-all

# One make runs all the folders that were named, since two would build the same files at once.
$(FOLDER_GOALS): test-folders
test-folders:
	@$(MAKE) $(AFRESH) $(WITH_ASSERTIONS) test-all \
		TESTS='$(patsubst test-%,%/%,$(filter $(FOLDER_GOALS),$(MAKECMDGOALS)))'
