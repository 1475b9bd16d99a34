# One archive a layer, and the daemon.

# Compiled a second time for AVX2, which is chosen at run time: see core/index/lanes.h.
WIDE_SOURCES := core/query/clearance.c core/query/distance.c core/query/region.c \
    core/query/segment.c core/movement/sweep.c
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
C_FLAGS += -DLANES_HAVE_WIDE
WIDE_OBJECTS := $(WIDE_SOURCES:%.c=$(BUILD)/obj/%.wide.o)
endif

$(WIDE_OBJECTS): $(BUILD)/obj/%.wide.o: %.c $(KIND_FILE)
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) $(CPPFLAGS) $(CFLAGS) -DLANES_COMPILING_WIDE -mavx2 -mbmi -mpopcnt -MMD -MP \
		-c $< -o $@

CORE_OBJECTS := $(call objects_of,$(call sources_in,core)) $(WIDE_OBJECTS)

$(BUILD)/libaabb.a: $(CORE_OBJECTS)
$(BUILD)/libproto.a: $(call objects_of,$(call sources_in,proto)) $(LLHTTP_OBJECTS)
$(BUILD)/libserver.a: $(call objects_of,$(filter-out server/main.c,$(call sources_in,server)))

# Fit for a shared object, while calls within the library can still be inlined.
$(CORE_OBJECTS): C_FLAGS += -fPIC -fno-semantic-interposition

# The library needs only libc.
$(call objects_of,$(call sources_in,proto server)): | require-build

# The compiler's dependency lists leave out what the assembler includes.
$(BUILD)/obj/server/http/pages.o: proto/openapi.json $(wildcard server/viewer/*)

# A small request passes through many small functions in many files, so a release build lets gcc
# inline across them. The library is left out, since others link it, and so is the assembly
# in pages.c.
IS_GCC := $(findstring Free Software Foundation,$(shell $(CC) --version))
LTO_FLAGS ?= $(if $(ASSERTIONS)$(SANITIZE),,$(if $(IS_GCC),-flto=auto))
$(call objects_of,$(filter-out server/http/pages.c,$(call sources_in,proto server))): \
	C_FLAGS += $(LTO_FLAGS)

CORE_LAYERS := $(BUILD)/libaabb.a
PROTO_LAYERS := $(BUILD)/libproto.a $(CORE_LAYERS)
SERVER_LAYERS := $(BUILD)/libserver.a $(PROTO_LAYERS)

$(BUILD)/aabbd: $(BUILD)/obj/server/main.o $(SERVER_LAYERS)
	$(LINK) $^ $(DAEMON_LIBS) -o $@
