# The importer. Plain make leaves it out where a library that only it needs is missing.

IMPORT_PACKAGES := assimp draco glib-2.0 minizip pugixml zlib
IMPORTER := $(shell $(PACKAGES) require import 2>/dev/null && echo $(BUILD)/aabb-import)
IMPORT_OBJECTS := $(call objects_of,$(call sources_in,tools/import))

$(IMPORT_OBJECTS) $(addprefix tidy/,$(call sources_in,tools/import)): \
	C_FLAGS += $(call package_cflags,$(IMPORT_PACKAGES))
$(IMPORT_OBJECTS): | require-build require-import

$(BUILD)/aabb-import: $(IMPORT_OBJECTS) $(PROTO_LAYERS)
	$(LINK) $^ $(call package_libs,$(IMPORT_PACKAGES) libcjson) -lmeshoptimizer -lstdc++ -lm -o $@

all: $(IMPORTER)

.PHONY: import
import:
	@$(PACKAGES) install build import
	@$(MAKE) $(AFRESH) $(BUILD)/aabb-import
