#include "proto/bulk/bulk_writer.h"

#include "proto/base/json_string.h"
#include "proto/json/item.h"

typedef struct piece {
    bulk_writer *writer;
    buffer *out;
    size_t start;
    size_t bytes;
} piece;

static bool write_line(void *context, const aabb_entry *entry) {
    piece *current = context;
    buffer *out = current->out;
    if (out->failed || out->length - current->start > current->bytes) {
        current->writer->next_id = aabb_entry_id(entry);
        return false;
    }
    item_write(out, entry, current->writer->style);
    buffer_append_char(out, '\n');
    return true;
}

bool bulk_writer_next(bulk_writer *writer, buffer *out, size_t bytes) {
    if (aabb_version_count(writer->version) == 0) {
        /* An empty body would be refused, and an export must load again. */
        buffer_append(out, TEXT("[]\n"));
        return false;
    }
    piece current = {.writer = writer, .out = out, .start = out->length, .bytes = bytes};
    bool is_complete = aabb_version_scan(writer->version, writer->next_id, write_line, &current);
    json_escape_line_separators(out, current.start);
    return !is_complete;
}
