# The viewer's tests, in headless Chromium. They are no part of `make test`, which needs no browser.
# Each file has a browser of its own. Three run at once, since they often wait for timers.

.PHONY: test-viewer
test-viewer: $(BUILD)/aabbd $(BUILD)/demo.jsonl
	@$(PACKAGES) require viewer
	@AABBD=$(BUILD)/aabbd DEMO_LEVEL=$(BUILD)/demo.jsonl \
		node --test --test-concurrency=3 tests/viewer/*_test.mjs
