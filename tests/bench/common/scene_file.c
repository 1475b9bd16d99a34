/* Scenes from bulk files, read by the daemon's own reader. */
#include "proto/base/limits.h"
#include "proto/bulk/bulk_reader.h"
#include "tests/bench/common/scene_source.h"
#include "tests/support/fatal.h"

#include <errno.h>
#include <inttypes.h>
#include <zlib.h>

/* gzread passes a plain file through unchanged. */
static aabb_load *read_load(const char *path) {
    gzFile file = gzopen(path, "rb");
    if (!file) {
        fatal("%s: %s", path, strerror(errno));
    }
    bulk_reader *reader = fatal_if_null(bulk_reader_new(false, DEFAULT_BULK_BYTES, 0));
    problem error = {0};
    char piece[64 * KIB];
    bool fed = true;
    for (int length; fed && (length = gzread(file, piece, sizeof piece)) > 0;) {
        fed = bulk_reader_feed(reader, (aabb_text){piece, (size_t)length}, &error);
    }
    int status;
    const char *reason = gzerror(file, &status);
    if (status != Z_OK) {
        fatal("%s", reason);
    }
    aabb_load *load = fed ? bulk_reader_finish(reader, &error) : NULL;
    if (!load) {
        fatal("%s:%" PRIu64 ": %s", path, error.line, error.detail);
    }
    bulk_reader_free(reader);
    gzclose(file);
    return load;
}

static bool count_id_bytes(void *total, const aabb_entry *entry) {
    *(size_t *)total += aabb_entry_id(entry).length;
    return true;
}

static bool append_entry(void *boxes, const aabb_entry *entry) {
    scene_append(boxes, aabb_entry_id(entry), aabb_entry_box(entry));
    return true;
}

scene *scene_from_file(const char *path) {
    aabb_set *set = scene_set_of_load(read_load(path));
    const aabb_version *version = aabb_set_pin(set);
    if (aabb_version_count(version) == 0) {
        fatal("%s has no boxes", path);
    }
    size_t id_bytes = 0;
    aabb_version_scan(version, (aabb_text){0}, count_id_bytes, &id_bytes);
    scene *boxes = scene_with_room(aabb_version_count(version), id_bytes);
    aabb_version_scan(version, (aabb_text){0}, append_entry, boxes);
    aabb_version_unpin(version);
    aabb_set_free(set);
    return boxes;
}
