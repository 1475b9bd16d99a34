#include "tests/server/harness.h"

#include <stdio.h>
#include <stdlib.h>

static void post(loop_state *at, exchange *finished) {
    harness *self = AABB_CONTAINER_OF(at, harness, loop);
    pthread_mutex_lock(&self->lock);
    finished->next = self->finished;
    self->finished = finished;
    sem_post(&self->posted);
    pthread_mutex_unlock(&self->lock);
}

static void await_engine(harness *self) {
    while (sem_wait(&self->posted) != 0) {
    }
    pthread_mutex_lock(&self->lock);
    exchange *finished = self->finished;
    self->finished = finished->next;
    pthread_mutex_unlock(&self->lock);
    exchange_take_back(finished);
}

void harness_init(harness *self) {
    *self = (harness){
        .settings =
            {
                .loop_count = 1,
                .max_sets = 100,
                .max_watches = 100,
                .heartbeat_ms = 15000,
                .max_body_bytes = DEFAULT_BODY_BYTES,
                .max_bulk_bytes = DEFAULT_BULK_BYTES,
                .max_reply_bytes = DEFAULT_REPLY_BYTES,
                .max_request_ms = 600000,
            },
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    sem_init(&self->posted, 0, 0);
}

bool harness_start(harness *self) {
    self->engine = engine_new(&self->settings, self->store, &self->start_problem);
    self->store = NULL;
    self->loop = (loop_state){.settings = &self->settings, .access = &self->access, .post = post};
    if (!self->engine) {
        return false;
    }
    self->loop.metrics = metrics_new(
        self->settings.loop_count, (metrics_sources){.engine = engine_get_stats(self->engine),
                                                     .connection_count = &self->connection_count});
    self->loop.engine = engine_thread_for_loop(self->engine, 0);
    return self->loop.metrics && self->loop.engine;
}

void harness_stop(harness *self) {
    exchange_free_spares(&self->loop);
    metrics_free(self->loop.metrics);
    engine_thread_free(self->loop.engine);
    engine_free(self->engine);
    free(self->output);
    self->output = NULL;
}

static void advance_http(harness *self, http_connection *http, aabb_text rest, size_t piece_bytes,
                         FILE *output) {
    buffer out = {0};
    aabb_text piece = {0};
    http_connection_need need;
    do {
        need = http_connection_advance(http, &piece, &out);
        if (out.length > 0 && !out.failed) {
            fwrite(out.bytes, 1, out.length, output);
        }
        out.length = 0;
        if (need == NEED_ENGINE) {
            /* A watch would wait for ever, since what follows it waits for its end. */
            http_connection_signal(http, STREAM_HANG_UP);
            await_engine(self);
        } else if (need == NEED_INPUT && rest.length > 0) {
            piece = (aabb_text){rest.bytes, rest.length < piece_bytes ? rest.length : piece_bytes};
            rest = (aabb_text){rest.bytes + piece.length, rest.length - piece.length};
        } else if (need == NEED_INPUT) {
            http_connection_end_input(http);
        }
    } while (need != NEED_CLOSE && !out.failed);
    buffer_free(&out);
}

const char *harness_serve(harness *self, aabb_text input, size_t piece_bytes) {
    free(self->output);
    FILE *output = open_memstream(&self->output, &self->output_length);
    http_connection http;
    if (http_connection_init(&http, &self->loop)) {
        advance_http(self, &http, input, piece_bytes, output);
    }
    while (!http_connection_release(&http)) {
        await_engine(self);
    }
    fclose(output);
    return self->output;
}

int harness_request(harness *self, const char *line, const char *headers, const char *body) {
    char *request;
    if (asprintf(&request, "%s HTTP/1.1\r\nHost: localhost\r\n%sContent-Length: %zu\r\n\r\n%s",
                 line, headers ? headers : "", strlen(body), body) < 0) {
        abort();
    }
    const char *output = harness_serve(self, aabb_text_of(request), (size_t)64 * 1024);
    free(request);
    return strstr(output, "\r\n\r\n") ? (int)strtol(output + strlen("HTTP/1.1"), NULL, 10) : 0;
}

const char *harness_body(const harness *self) {
    const char *end_of_head = strstr(self->output, "\r\n\r\n");
    return end_of_head ? end_of_head + 4 : "";
}
