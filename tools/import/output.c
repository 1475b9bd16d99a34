#include "tools/import/output.h"

#include "proto/json/item.h"
#include "tools/import/report.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

enum {
    LINE_MAX_BYTES = 1024 /* an id that is all quotes, and six numbers of 24 bytes */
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
bool output_item(buffer *pending, const aabb_item *item) {
    buffer_append_char(pending, '{');
    item_write_members(pending, item);
    if (pending->length > PIPE_BUF - LINE_MAX_BYTES && !flush(pending)) {
        return false;
    }
    buffer_append(pending, TEXT("}\n"));
    return true;
}

bool output_finish(buffer *pending) {
    return flush(pending);
}
