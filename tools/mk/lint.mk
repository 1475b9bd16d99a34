# Formatting and static checks. `make tidy/PATH` runs clang-tidy on one file.

CODE_FOLDERS := core proto server tests tools
CODE_SOURCES := $(call sources_in,$(CODE_FOLDERS))
CODE_FILES = $(CODE_SOURCES) $(shell find $(CODE_FOLDERS) -name '*.h')
# Anywhere in the tree but hidden folders and what is built or installed.
files_ending = $(sort $(patsubst ./%,%,$(shell find . \( -name '.?*' -o -path ./build \
	-o -path './$(BUILD)' -o -name node_modules \) -prune -o -name '*$(1)' -print)))
TIDY_TARGETS := $(addprefix tidy/,$(CODE_SOURCES))

.PHONY: lint lint-all lint-format lint-layers lint-scripts lint-python lint-lua format \
	$(TIDY_TARGETS)
lint:
	@$(PACKAGES) install build import test bench lint npm
	@$(MAKE) $(AFRESH) --keep-going --output-sync lint-all

lint-all: lint-format lint-layers lint-scripts lint-python lint-lua lint-javascript $(TIDY_TARGETS)

lint-format: | require-lint
	@clang-format --dry-run --Werror $(CODE_FILES)

format: | require-lint
	@clang-format -i $(CODE_FILES)

lint-layers: | require-lint
	python3 tests/layers/check_layers_test.py --quiet
	python3 tools/check_layers.py tools/layers.txt
	@! grep -rl cJSON core proto server --exclude-dir=json || \
		{ echo 'These name cJSON, which belongs in proto/json/ alone.' >&2; exit 1; }

lint-scripts: | require-lint
	shellcheck .ci/run $(call files_ending,.sh) $(addprefix deploy/debian/,postinst prerm postrm)

lint-python: | require-lint
	flake8 $(call files_ending,.py)
	mypy --config-file=tools/mypy.ini --python-executable=$(PYTHON_WITH_NUMPY) \
		--no-error-summary --cache-dir=$(BUILD)/mypy $(call files_ending,.py)

lint-lua: | require-lint
	luacheck --quiet --no-color $(call files_ending,.lua)

# Without carets clang does not print how many warnings it hid in system headers. The analyzer gives
# up on a function after this many states; its default takes four times as long.
ANALYZER_STATES ?= 30000
$(TIDY_TARGETS): tidy/%: % | require-lint
	@clang-tidy --quiet $< -- $(if $(filter %.c,$<),$(C_FLAGS),$(CXX_FLAGS) $(PEER_INCLUDES)) \
		-UNDEBUG -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STATES)

# Not a part of lint, which installs what it lacks: Debian's package of promtool starts a server.
.PHONY: check-metrics
check-metrics: $(BUILD)/aabbd
	@$(PACKAGES) require metrics
	@sh tools/check_metrics.sh $<
