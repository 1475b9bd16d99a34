# The npm packages that checks use, and the static checks of JavaScript. Debian's eslint and tsc
# are too old to parse it.

NPM_PACKAGES := tools/node_modules/.package-lock.json
NPM_BIN := tools/node_modules/.bin

$(NPM_PACKAGES): tools/package-lock.json
	@$(PACKAGES) require npm
	cd tools && npm ci

JAVASCRIPT = $(call files_ending,.js) $(call files_ending,.mjs)
NODE_SCRIPTS = $(filter-out server/viewer/% tests/% %.config.mjs,$(JAVASCRIPT)) \
	$(filter tests/callers/%,$(JAVASCRIPT))
CHECK_TYPES := $(NPM_BIN)/tsc --noEmit --allowJs --checkJs --strict --skipLibCheck --target es2022 \
	--typeRoots tools/node_modules/@types

.PHONY: lint-javascript
lint-javascript: $(NPM_PACKAGES)
	$(NPM_BIN)/eslint --config tools/eslint.config.mjs --max-warnings 0 $(JAVASCRIPT)
	$(NPM_BIN)/tsc --project tools/viewer.tsconfig.json
	$(if $(NODE_SCRIPTS),$(CHECK_TYPES) --module nodenext --lib es2022 --types node $(NODE_SCRIPTS))
