# make          build/aabbd, build/libaabb.a and, if it has its libraries, build/aabb-import
# make import   build/aabb-import, which turns 3D files into boxes
# make install  under PREFIX (/usr/local), staged in DESTDIR; make uninstall undoes it
# make deb      a Debian package with a systemd service, in build/
# make run      serves a demo level as the set "demo"; ARGS adds flags
# make test     every test; test-core, test-api and their like run one folder, and TESTS names
#               programs, as in TESTS='api/bulk_test core/%'
# make test-cluster  daemons that share PostgreSQL, through a failover
# make test-history  what clients of a cluster see through faults, against the promises
# make test-viewer   the viewer, in headless Chromium
# make test-differential  the same replies as the binary OTHER, or else as the last release
# make bench    the index beside its peers; SCENES names bulk files, and ARGS=--help lists options
# make load     the daemon on the wire beside its peers; see docs/load-testing.md
# make bench-callers  the daemon from Python and Node.js, beside the libraries that they would import
# make bench-characters  slides, fits, shots and a match; make walk tries characters for long
# make bench-editing  carve, restore, where, nearest from a box and pairs of two sets
# make fuzz     the fuzzers; docs/testing.md also has make soak and the other benchmarks
# make openapi  writes proto/openapi.json from the descriptors of the operations
# make lint     each language's static checks; make format rewrites the layout of C
#
# run, import, deb, test, bench, fuzz and lint first install any Debian package that they lack.
# Other goals only name it.
#
# BUILD=dir builds elsewhere, SANITIZE=address,undefined or thread adds sanitizers, and WERROR=1
# makes warnings errors. LTO_FLAGS= turns link-time optimization off.
#
# test, test-core and its like, test-cluster and fuzz build with assertions, in a subfolder of BUILD.
# Other goals build without them. ASSERTIONS=1 builds any goal with them, in BUILD itself.

BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

include tools/mk/flags.mk
include tools/mk/packages.mk
include tools/mk/javascript.mk
include tools/mk/product.mk
include tools/mk/import.mk
include tools/mk/install.mk
include tools/mk/demo.mk
include tools/mk/test.mk
include tools/mk/viewer.mk
include tools/mk/cluster.mk
include tools/mk/history.mk
include tools/mk/clients.mk
include tools/mk/differential.mk
include tools/mk/bench.mk
include tools/mk/endurance.mk
include tools/mk/load.mk
include tools/mk/callers.mk
include tools/mk/fuzz.mk
include tools/mk/lint.mk

.PHONY: all clean FORCE
all: require-build $(BUILD)/aabbd $(BUILD)/libaabb.a

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
