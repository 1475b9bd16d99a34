# What clients build on, each tried on a real daemon: the OpenAPI document, the examples, the
# recipe for nginx and the compose file.

COMPOSE ?= docker compose
CLIENT_TEST = AABBD=$(abspath $(BUILD)/aabbd) BUILD=$(abspath $(BUILD)) node

$(BUILD)/openapi: $(BUILD)/obj/tools/openapi.o $(PROTO_LAYERS)
	$(LINK) $^ $(DAEMON_LIBS) -o $@

# The document is committed, since users read it there. A test fails if it is out of date.
.PHONY: openapi
openapi: $(BUILD)/openapi
	$< > $(BUILD)/openapi.json
	cp $(BUILD)/openapi.json proto/openapi.json

# The link lets the client and its compiler find the npm packages from any build folder.
$(BUILD)/client/client.mjs: tests/clients/client.mts proto/openapi.json $(NPM_PACKAGES)
	@mkdir -p $(@D)
	ln -sfn $(abspath tools/node_modules) $(@D)/node_modules
	cp $< $(@D)
	$(NPM_BIN)/openapi-typescript proto/openapi.json --output $(@D)/aabbd.d.mts
	cd $(@D) && node_modules/.bin/tsc --strict --module nodenext --target es2022 --types node \
		--skipLibCheck client.mts

.PHONY: test-openapi test-examples test-nginx test-compose
test-openapi: $(BUILD)/aabbd $(BUILD)/client/client.mjs
	$(CLIENT_TEST) tests/clients/openapi_test.mjs

test-examples: $(BUILD)/aabbd $(BUILD)/demo.jsonl
	@$(PACKAGES) require examples
	$(CLIENT_TEST) tests/clients/examples_test.mjs

test-nginx: $(BUILD)/aabbd
	@$(PACKAGES) require nginx
	$(CLIENT_TEST) tests/clients/nginx_test.mjs

# It needs a compose client, but no engine.
test-compose: $(BUILD)/aabbd
	@$(PACKAGES) require examples metrics
	COMPOSE='$(COMPOSE)' $(CLIENT_TEST) tests/clients/compose_test.mjs
