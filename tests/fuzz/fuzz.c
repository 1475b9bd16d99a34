#include "tests/fuzz/fuzz.h"

#include "core/memory/memory.h"
#include "proto/base/limits.h"
#include "proto/bulk/bulk_reader.h"
#include "proto/bulk/bulk_writer.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_BULK_BYTES (4 * MIB)
#define NOW_MS 1700000000000

/* The leak sanitizer cannot see into pools, or a size that was passed back wrong. The count can. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t used_bytes = aabb_memory_used();
    fuzz_one((aabb_text){(const char *)data, size});
    fuzz_require(aabb_memory_used() == used_bytes, "all counted memory is given back");
    return 0;
}

void fuzz_fail(const char *rule) {
    fprintf(stderr, "broken rule: %s\n", rule);
    abort();
}

aabb_text fuzz_take_until(aabb_text *rest, char separator) {
    const char *found = memchr(rest->bytes, separator, rest->length);
    aabb_text taken = {rest->bytes, found ? (size_t)(found - rest->bytes) : rest->length};
    size_t used = taken.length + (found ? 1 : 0);
    *rest = (aabb_text){rest->bytes + used, rest->length - used};
    return taken;
}

size_t fuzz_piece_bytes(aabb_text input) {
    static const size_t sizes[] = {1, 7, 61, SIZE_MAX};
    return sizes[input.length % (sizeof sizes / sizeof *sizes)];
}

/* Each piece is a block of its own, so that the sanitizer sees a read past it or after its time. */
static bool feed(bulk_reader *reader, aabb_text rest, size_t piece_bytes, problem *error) {
    bool fed = true;
    while (fed && rest.length > 0) {
        size_t length = rest.length < piece_bytes ? rest.length : piece_bytes;
        char *piece = malloc(length);
        fuzz_require(piece, "there is memory");
        memcpy(piece, rest.bytes, length);
        fed = bulk_reader_feed(reader, (aabb_text){piece, length}, error);
        free(piece);
        rest = (aabb_text){rest.bytes + length, rest.length - length};
    }
    return fed;
}

static void export_load(aabb_load *load, buffer *exported) {
    aabb_set *set = aabb_set_new(1);
    aabb_draft *draft = aabb_draft_begin(set);
    fuzz_require(aabb_draft_replace(draft, load) == AABB_OK, "a set takes what the reader took");
    bulk_writer writer = {.version = aabb_draft_version(draft)};
    while (bulk_writer_next(&writer, exported, 256)) {
    }
    aabb_draft_drop(draft);
    aabb_set_free(set);
}

bool fuzz_load_and_export(aabb_text body, bool gzip, size_t piece_bytes, buffer *exported,
                          problem *error) {
    bulk_reader *reader = bulk_reader_new(gzip, MAX_BULK_BYTES, NOW_MS);
    aabb_load *load =
        feed(reader, body, piece_bytes, error) ? bulk_reader_finish(reader, error) : NULL;
    bulk_reader_free(reader);
    if (!load) {
        return false;
    }
    export_load(load, exported);
    aabb_load_free(load);
    return true;
}

void fuzz_require_round_trip(aabb_text exported) {
    buffer again = {0};
    problem error;
    bool loaded = fuzz_load_and_export(exported, false, SIZE_MAX, &again, &error);
    fuzz_require(loaded || exported.length > MAX_BULK_BYTES, "an export loads again");
    fuzz_require(!loaded || aabb_text_equals(exported, buffer_text(&again)),
                 "an export loads to the same set");
    buffer_free(&again);
}
