#include "tests/load/client/script.h"

#include "tests/support/fatal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

script script_read(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        fatal("cannot read %s: %s", path, strerror(errno));
    }
    script requests = {.starts = fatal_if_null(calloc(1, sizeof(size_t)))};
    for (uint32_t length; fread(&length, sizeof length, 1, file) == 1;) {
        if (fread(fatal_if_null(buffer_room(&requests.bytes, length)), 1, length, file) != length) {
            fatal("%s ends within a request", path);
        }
        requests.bytes.length += length;
        requests.count++;
        requests.starts =
            fatal_if_null(reallocarray(requests.starts, requests.count + 1, sizeof(size_t)));
        requests.starts[requests.count] = requests.bytes.length;
    }
    fclose(file);
    if (requests.count == 0) {
        fatal("%s holds no request", path);
    }
    return requests;
}

void script_free(script *requests) {
    buffer_free(&requests->bytes);
    free(requests->starts);
}

aabb_text script_take(script *requests, size_t count) {
    if (count > requests->count) {
        fatal("a pipeline of %zu needs more than %zu requests", count, requests->count);
    }
    size_t first = requests->next + count <= requests->count ? requests->next : 0;
    requests->next = first + count;
    size_t start = requests->starts[first];
    return (aabb_text){requests->bytes.bytes + start, requests->starts[requests->next] - start};
}
