#include "server/engine/read/export.h"

#include "core/memory/memory.h"
#include "core/set/staging.h"
#include "proto/bulk/bulk_writer.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    PIECE_BYTES = 16 * 1024
};

typedef struct export_stream {
    stream base;
    set_hold hold;
    bulk_writer writer, measurer;
    char headers[96];
} export_stream;

static stream_state export_next(stream *base, buffer *out) {
    export_stream *self = AABB_CONTAINER_OF(base, export_stream, base);
    return bulk_writer_next(&self->writer, out, PIECE_BYTES) ? STREAM_MORE : STREAM_ENDED;
}

/* A version never changes, so writing it twice gives the same bytes. */
static bool export_measure(stream *base, buffer *scratch) {
    export_stream *self = AABB_CONTAINER_OF(base, export_stream, base);
    size_t start = scratch->length;
    bool has_more = bulk_writer_next(&self->measurer, scratch, PIECE_BYTES);
    base->length += scratch->length - start;
    scratch->length = start;
    return has_more;
}

static bool export_is_stale(const stream *base) {
    const export_stream *self = AABB_CONTAINER_OF(base, export_stream, base);
    const aabb_version *current = aabb_set_pin(self->hold.set->boxes);
    bool stale = current != self->writer.version || !hosted_set_exists(self->hold.set);
    aabb_version_unpin(current);
    return stale;
}

/* An upper bound, since the set does not know which pin keeps what. */
static size_t export_held_bytes(stream *base) {
    const export_stream *self = AABB_CONTAINER_OF(base, export_stream, base);
    aabb_set *boxes = self->hold.set->boxes;
    if (!hosted_set_exists(self->hold.set)) {
        return aabb_set_bytes(boxes);
    }
    bool is_kept = aabb_version_revision(self->writer.version) >= aabb_set_oldest_revision(boxes);
    return is_kept ? 0 : aabb_set_history_bytes(boxes);
}

static void export_free(stream *base) {
    export_stream *self = AABB_CONTAINER_OF(base, export_stream, base);
    aabb_version_unpin(self->writer.version);
    set_hold_release(&self->hold);
    aabb_free(self, sizeof *self);
}

stream *export_new(set_hold *hold, const aabb_version *version, json_style style) {
    export_stream *self = aabb_alloc_zeroed(sizeof *self);
    if (!self) {
        return NULL;
    }
    snprintf(self->headers, sizeof self->headers,
             "Aabbd-Revision: %" PRIu64 "\r\nAabbd-Count: %zu\r\n", aabb_version_revision(version),
             aabb_version_count(version));
    self->base = (stream){
        .content_type = TEXT("application/x-ndjson; charset=utf-8"),
        .headers = aabb_text_of(self->headers),
        .next = export_next,
        .measure = export_measure,
        .is_stale = export_is_stale,
        .held_bytes = export_held_bytes,
        .free = export_free,
    };
    self->writer = (bulk_writer){.version = aabb_version_pin(version), .style = style};
    self->measurer = self->writer;
    self->hold = *hold;
    *hold = (set_hold){0};
    return &self->base;
}
