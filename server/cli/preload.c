#include "server/cli/preload.h"

#include "proto/base/gzip.h"
#include "server/base/log.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <uv.h>

enum {
    PIECE_BYTES = 256 * 1024
};

typedef struct loader {
    task task;
    engine_thread *thread;
    uv_sem_t returned;
} loader;

static void on_done(task *request) {
    uv_sem_post(&AABB_CONTAINER_OF(request, loader, task)->returned);
}

static bool await(loader *self, void (*start)(engine_thread *thread, task *request)) {
    start(self->thread, &self->task);
    uv_sem_wait(&self->returned);
    return !task_failed(&self->task);
}

/* Gzip is inflated as an upload is: zlib's gzread would silently drop whatever follows it. */
static bool send_file(loader *self, FILE *file) {
    task *request = &self->task;
    request->gzip = ungetc(getc(file), file) == GZIP_FIRST_BYTE;
    do {
        char *room = buffer_room(&request->body, PIECE_BYTES);
        request->body.length = room ? fread(room, 1, PIECE_BYTES, file) : 0;
        if (ferror(file)) {
            return problem_set(&request->problem, PROBLEM_BAD_REQUEST, "%s", strerror(errno));
        }
    } while (request->body.length > 0 && await(self, engine_feed));
    return !task_failed(request) && await(self, engine_submit);
}

static bool load_file(loader *self, aabb_text name, const char *path) {
    task *request = &self->task;
    if (!route_for_set(ROUTE_GET_SET, name, &request->route, &request->problem)) {
        return false;
    }
    if (await(self, engine_submit)) {
        log_line(LOG_INFO, "set %.*s exists and was kept; %s was not read", TEXT_ARGS(name), path);
        return true;
    }
    if (request->problem.kind != PROBLEM_NO_SUCH_SET) {
        return false;
    }
    task_reset(request);
    route_for_set(ROUTE_BULK_REPLACE, name, &request->route, &request->problem);
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return problem_set(&request->problem, PROBLEM_BAD_REQUEST, "%s", strerror(errno));
    }
    bool loaded = send_file(self, file);
    fclose(file);
    if (loaded) {
        log_line(LOG_INFO, "loaded %s: %.*s", path, TEXT_ARGS(buffer_text(&request->reply)));
    }
    return loaded;
}

/* A whole array may be one line, and then only the pointer says which item is at fault. */
static void log_failure(const char *path, const problem *error) {
    if (error->has_pointer && error->pointer[0] != '\0') {
        log_line(LOG_ERROR, "cannot load %s: line %" PRIu64 ", at %s: %s", path, error->line,
                 error->pointer, error->detail);
    } else if (error->line > 0) {
        log_line(LOG_ERROR, "cannot load %s: line %" PRIu64 ": %s", path, error->line,
                 error->detail);
    } else {
        log_line(LOG_ERROR, "cannot load %s: %s", path, error->detail);
    }
}

bool preload(engine *sets, const char *request) {
    const char *equals = strchr(request, '=');
    if (!equals) {
        log_line(LOG_ERROR, "--load is \"%s\"; write NAME=FILE", request);
        return false;
    }
    loader self = {.task.done = on_done, .thread = engine_thread_for_loop(sets, 0)};
    uv_sem_init(&self.returned, 0);
    aabb_text name = {request, (size_t)(equals - request)};
    bool loaded =
        self.thread ? load_file(&self, name, equals + 1) : problem_no_memory(&self.task.problem);
    if (!loaded) {
        log_failure(equals + 1, &self.task.problem);
    }
    task_free(&self.task);
    engine_thread_free(self.thread);
    uv_sem_destroy(&self.returned);
    return loaded;
}
