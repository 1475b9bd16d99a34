#include "tools/import/output.h"

#include "proto/json/item.h"
#include "tools/import/report.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

enum {
    LINE_MAX_BYTES = 1024, /* an id that is all quotes, and six numbers of 24 bytes */
    BOXES_BETWEEN_REPORTS = 1 << 16,
};

/* A full disk takes part of a write, which might happen to end with a line. */
static bool take_back(size_t bytes) {
    off_t end = lseek(STDOUT_FILENO, 0, SEEK_CUR);
    return bytes > 0 && end >= 0 && ftruncate(STDOUT_FILENO, end - (off_t)bytes) == 0;
}

static bool flush(buffer *pending) {
    if (pending->failed) {
        return complain("out of memory");
    }
    for (size_t done = 0; done < pending->length;) {
        ssize_t written = write(STDOUT_FILENO, pending->bytes + done, pending->length - done);
        if (written < 0) {
            complain("cannot write the boxes: %s", strerror(errno));
            take_back(done);
            return false;
        }
        done += (size_t)written;
    }
    pending->length = 0;
    return true;
}

/* A pipe takes up to PIPE_BUF bytes whole or not at all. */
bool output_box(output *out, const char *id, aabb_box box, uint32_t layers) {
    out->bounds = out->count == 0 ? box : aabb_box_include(out->bounds, box);
    if (++out->count % BOXES_BETWEEN_REPORTS == 0) {
        report_progress("%zu boxes written", out->count);
    }
    buffer_append_char(&out->pending, '{');
    item_write_members(&out->pending,
                       &(aabb_item){.id = aabb_text_of(id), .box = box, .layers = layers});
    if (out->pending.length > PIPE_BUF - LINE_MAX_BYTES && !flush(&out->pending)) {
        return false;
    }
    buffer_append(&out->pending, TEXT("}\n"));
    return true;
}

bool output_finish(output *out) {
    if (!flush(&out->pending)) {
        return false;
    }
    aabb_box all = out->bounds;
    report_outcome("%zu %s, from (%g, %g, %g) to (%g, %g, %g)", out->count,
                   out->count == 1 ? "box" : "boxes", all.min.x, all.min.y, all.min.z, all.max.x,
                   all.max.y, all.max.z);
    return true;
}

void output_free(output *out) {
    buffer_free(&out->pending);
}
