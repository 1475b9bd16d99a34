#include "proto/bulk/bulk_reader.h"

#include "core/memory/memory.h"
#include "core/set/staging.h"
#include "proto/base/gzip.h"
#include "proto/base/wrong_format.h"
#include "proto/bulk/bulk_splitter.h"
#include "proto/json/item.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    /* What a load takes for an item, besides its id and data. */
    ITEM_BYTES = 100
};

/* Bytes pass through `gzip`, if there is one, then `splitter`, then item_parse, into `load`. */
struct bulk_reader {
    gzip_reader *gzip;
    bulk_splitter splitter;
    arena memory;
    aabb_load *load;
    size_t held_bytes;
    uint64_t read_bytes;
    uint64_t max_bytes;
    int64_t now_ms;
    bulk_observer *observer; /* NULL for none */
    void *observer_context;

    /* The splitter's problem is held back until `start` is full or the body ends. So its wording
     * does not depend on where the pieces were cut. */
    problem fault;
    char start[WRONG_FORMAT_SAMPLE_BYTES];
};

static uint64_t count_newlines(const char *bytes, size_t length) {
    uint64_t count = 0;
    for (size_t i = 0; i < length; i++) {
        count += bytes[i] == '\n';
    }
    return count;
}

/* A whole array may be one line, so the pointer has to say which of its items is meant. */
static void point_into_array(uint64_t index, problem *error) {
    char prefix[sizeof "/18446744073709551615"];
    size_t length = (size_t)snprintf(prefix, sizeof prefix, "/%" PRIu64, index);
    if (!error->has_pointer) {
        error->pointer[0] = '\0';
    }
    memmove(error->pointer + length, error->pointer, sizeof error->pointer - length - 1);
    memcpy(error->pointer, prefix, length);
    error->pointer[sizeof error->pointer - 1] = '\0';
    error->has_pointer = true;
}

/* An item's tag in the load is its line, and in the lowest bit whether it has a ttl_ms. */
static uint32_t tag_of(uint64_t line, const sent_item *sent) {
    const uint32_t most = UINT32_MAX >> 1;
    return (line < most ? (uint32_t)line : most) << 1 | (sent->ttl_ms > 0);
}

static uint32_t line_of_tag(uint32_t tag) {
    return tag >> 1;
}

static bool load_item(bulk_reader *reader, const sent_item *sent, uint64_t line, problem *error) {
    const aabb_item item = sent_item_at(sent, reader->now_ms);
    return problem_check(error, aabb_load_add(reader->load, &item, tag_of(line, sent)));
}

static bool add_item(void *context, const bulk_span *span, problem *error) {
    bulk_reader *reader = context;
    arena_reset(&reader->memory);
    sent_item sent;
    size_t fault_offset = 0;
    if (item_parse(span->json, &reader->memory, &sent, &fault_offset, error) &&
        load_item(reader, &sent, span->line, error)) {
        reader->held_bytes += ITEM_BYTES + sent.item.id.length + sent.item.data.length;
        return true;
    }
    bulk_fault_refused(span->json, error);
    error->line = span->line + count_newlines(span->json.bytes, fault_offset);
    if (span->in_array) {
        point_into_array(span->index, error);
    }
    return false;
}

static size_t start_length(const bulk_reader *reader) {
    return reader->read_bytes < sizeof reader->start ? reader->read_bytes : sizeof reader->start;
}

static void count_and_keep_start(bulk_reader *reader, aabb_text text) {
    size_t kept = start_length(reader);
    reader->read_bytes += text.length;
    if (start_length(reader) > kept) {
        memcpy(reader->start + kept, text.bytes, start_length(reader) - kept);
    }
}

static bool has_fault(const bulk_reader *reader) {
    return reader->fault.kind != PROBLEM_NONE;
}

/* When it fails, the problem is `error` or else the reader's fault. */
static bool read_text(void *context, aabb_text text, problem *error) {
    bulk_reader *reader = context;
    if (text.length > reader->max_bytes - reader->read_bytes) {
        return problem_set(error, PROBLEM_TOO_LARGE,
                           "a bulk body may have at most %" PRIu64 " bytes, after inflating",
                           reader->max_bytes);
    }
    count_and_keep_start(reader, text);
    if (reader->observer) {
        reader->observer(reader->observer_context, text);
    }
    bool is_sound =
        !has_fault(reader) && bulk_splitter_feed(&reader->splitter, text, &reader->fault);
    return is_sound || start_length(reader) < sizeof reader->start;
}

bulk_reader *bulk_reader_new(bool gzip, uint64_t max_bytes, int64_t now_ms) {
    bulk_reader *reader = aabb_alloc(sizeof *reader);
    if (!reader) {
        return NULL;
    }
    *reader = (bulk_reader){
        .gzip = gzip ? gzip_reader_new(read_text, reader) : NULL,
        .splitter = {.sink = add_item, .context = reader, .inflated = gzip},
        .load = aabb_load_new(),
        .max_bytes = max_bytes,
        .now_ms = now_ms,
    };
    if (!reader->load || (gzip && !reader->gzip)) {
        bulk_reader_free(reader);
        return NULL;
    }
    return reader;
}

void bulk_reader_free(bulk_reader *reader) {
    if (reader) {
        gzip_reader_free(reader->gzip);
        bulk_splitter_free(&reader->splitter);
        arena_free(&reader->memory);
        aabb_load_free(reader->load);
        aabb_free(reader, sizeof *reader);
    }
}

void bulk_reader_observe(bulk_reader *reader, bulk_observer *observer, void *context) {
    reader->observer = observer;
    reader->observer_context = context;
}

/* A fault that was held back came before any other problem. One that belongs to no line gets the
 * line that reading had reached. */
static void complete_problem(const bulk_reader *reader, problem *error) {
    if (has_fault(reader)) {
        *error = reader->fault;
    }
    if (error->line == 0) {
        error->line = bulk_splitter_line(&reader->splitter);
    }
    if (bulk_reader_count(reader) == 0) {
        wrong_format_explain((aabb_text){reader->start, start_length(reader)}, error);
    }
}

bool bulk_reader_feed(bulk_reader *reader, aabb_text piece, problem *error) {
    bool ok = reader->gzip ? gzip_reader_feed(reader->gzip, piece, error)
                           : read_text(reader, piece, error);
    if (!ok) {
        complete_problem(reader, error);
    }
    return ok;
}

static bool sort_items(aabb_load *load, problem *error) {
    aabb_duplicate repeat;
    aabb_status status = aabb_load_sort(load, &repeat);
    if (status != AABB_DUPLICATE) {
        return problem_check(error, status);
    }
    problem_set(error, PROBLEM_ID_CONFLICT, "the id \"%.*s\" appears twice, first on line %" PRIu32,
                TEXT_ARGS(repeat.id), line_of_tag(repeat.first_tag));
    error->line = line_of_tag(repeat.second_tag);
    return false;
}

size_t bulk_reader_count(const bulk_reader *reader) {
    return aabb_load_count(reader->load);
}

size_t bulk_reader_held_bytes(const bulk_reader *reader) {
    return reader->held_bytes;
}

aabb_load *bulk_reader_finish(bulk_reader *reader, problem *error) {
    if (has_fault(reader) || (reader->gzip && !gzip_reader_finish(reader->gzip, error)) ||
        !bulk_splitter_finish(&reader->splitter, error) || !sort_items(reader->load, error)) {
        complete_problem(reader, error);
        return NULL;
    }
    aabb_load *load = reader->load;
    reader->load = NULL;
    return load;
}

typedef struct restart {
    int64_t from_ms, to_ms;
} restart;

static int64_t restart_lifetime(void *context, uint32_t tag, int64_t expires_at_ms) {
    const restart *move = context;
    return tag & 1 ? deadline_after(move->to_ms, expires_at_ms - move->from_ms) : expires_at_ms;
}

void bulk_reader_restart_lifetimes(const bulk_reader *reader, aabb_load *load, int64_t now_ms) {
    aabb_load_revise_deadlines(load, restart_lifetime, &(restart){reader->now_ms, now_ms});
}
