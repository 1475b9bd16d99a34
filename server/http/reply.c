#include "server/http/reply.h"

#include "server/base/clock.h"
#include "server/http/report.h"

#include <time.h>

static void write_connection(const exchange *self, buffer *out) {
    if (!self->keep_alive) {
        buffer_append(out, TEXT("Connection: close\r\n"));
    } else if (self->is_http_1_0) {
        buffer_append(out, TEXT("Connection: keep-alive\r\n"));
    }
}

/* A browser keeps a reply from another site's page, errors too, unless these say otherwise. */
static void write_cors(const exchange *self, buffer *out) {
    buffer_append(out, TEXT("Vary: Origin\r\n"));
    if (!self->allowed_origin) {
        return;
    }
    response_header(out, TEXT("Access-Control-Allow-Origin"), aabb_text_of(self->allowed_origin));
    if (self->task.route.kind == ROUTE_PREFLIGHT) {
        response_methods(out, TEXT("Access-Control-Allow-Methods"), ~0U);
        response_header(
            out, TEXT("Access-Control-Allow-Headers"),
            TEXT("Authorization, Content-Type, Content-Encoding, Idempotency-Key, "
                 "Aabbd-Count, Aabbd-Retry-Window, If-Match, If-None-Match, Last-Event-ID, *"));
        response_header(out, TEXT("Access-Control-Max-Age"), TEXT("7200"));
    } else {
        response_header(out, TEXT("Access-Control-Expose-Headers"),
                        TEXT("Aabbd-Revision, Aabbd-Count, Allow, Retry-After, WWW-Authenticate"));
    }
}

static void begin_head(const exchange *self, int status, buffer *out) {
    response_begin(out, status, &self->loop->date, time(NULL));
    write_connection(self, out);
    if (self->loop->access->origin_count > 0) {
        write_cors(self, out);
    }
}

static void write_problem(const exchange *self, const problem *error, buffer *out) {
    /* On the stack, since the problem may be that there is no memory. */
    char room[PROBLEM_MAX_BYTES + 1];
    buffer body = {.bytes = room, .capacity = sizeof room};
    problem_write(&body, error, self->task.route.style);
    buffer_append_char(&body, '\n');

    begin_head(self, problem_status(error->kind), out);
    if (error->kind == PROBLEM_METHOD_NOT_ALLOWED) {
        response_methods(out, TEXT("Allow"), self->task.route.allowed_methods);
    } else if (error->kind == PROBLEM_UNAVAILABLE) {
        buffer_append(out, TEXT("Retry-After: 1\r\n"));
    } else if (error->kind == PROBLEM_UNAUTHORIZED) {
        buffer_append(out, TEXT("WWW-Authenticate: Bearer realm=\"aabbd\"\r\n"));
    }
    response_end_head(out, TEXT("application/problem+json"), FRAMING_LENGTH, body.length);
    if (!self->head_only) {
        buffer_append(out, (aabb_text){room, body.length});
    }
}

void reply_write_refusal(loop_state *loop, const problem *error, buffer *out) {
    const exchange none = {.loop = loop, .began_ns = clock_steady_ns()};
    report_outcome(&none, error);
    write_problem(&none, error, out);
}

static aabb_text whole_body(const exchange *self) {
    const buffer *reply = &self->task.reply;
    return self->page ? page_body(self->page) : (aabb_text){reply->bytes, reply->length};
}

static aabb_text whole_body_type(const exchange *self) {
    if (self->task.reply_form == BODY_PACKED) {
        return TEXT(PACKED_MEDIA_TYPE);
    }
    const char *type =
        self->page ? self->page->content_type : route_rows[self->task.route.kind].content_type;
    return type ? aabb_text_of(type) : TEXT("application/json");
}

/* The line break that ends a body of text keeps a terminal's prompt off it. */
static aabb_text whole_body_ending(const exchange *self) {
    return self->task.reply_form == BODY_PACKED ? TEXT("") : TEXT("\n");
}

static void write_whole_head(const exchange *self, buffer *out) {
    begin_head(self, 200, out);
    if (self->page) {
        page_write_headers(out);
    }
    response_end_head(out, whole_body_type(self), FRAMING_LENGTH,
                      whole_body(self).length + whole_body_ending(self).length);
}

static stream_state write_whole_piece(exchange *self, buffer *out) {
    aabb_text body = whole_body(self);
    size_t left = body.length - self->sent_bytes;
    size_t bytes = left < REPLY_PIECE_BYTES ? left : REPLY_PIECE_BYTES;
    buffer_append(out, (aabb_text){body.bytes + self->sent_bytes, bytes});
    self->sent_bytes += bytes;
    if (bytes < left) {
        return STREAM_MORE;
    }
    buffer_append(out, whole_body_ending(self));
    return STREAM_ENDED;
}

/* HTTP/1.0 has no chunks, so without a length a body that is cut off would look whole. */
static bool needs_length(const exchange *self) {
    const stream *body = self->task.stream;
    return self->is_http_1_0 && !self->head_only && body && body->measure;
}

static void write_stream_head(exchange *self, buffer *out) {
    const stream *body = self->task.stream;
    response_framing framing = !self->is_http_1_0   ? FRAMING_CHUNKED
                               : needs_length(self) ? FRAMING_LENGTH
                                                    : FRAMING_CLOSE;
    self->keep_alive &= framing != FRAMING_CLOSE;
    begin_head(self, 200, out);
    buffer_append(out, body->headers);
    response_end_head(out, body->content_type, framing, body->length);
}

static stream_state write_stream_piece(const exchange *self, buffer *out) {
    stream *body = self->task.stream;
    if (self->is_http_1_0) {
        return body->next(body, out);
    }
    size_t begun = response_chunk_begin(out);
    stream_state state = body->next(body, out);
    response_chunk_end(out, begun);
    if (state == STREAM_ENDED) {
        response_last_chunk(out);
    }
    return state;
}

stream_state reply_write_next(exchange *self, buffer *out) {
    const task *request = &self->task;
    if (self->state == EXCHANGE_FINISHED) {
        report_outcome(self, &request->problem);
    }
    if (task_failed(request)) {
        write_problem(self, &request->problem, out);
        return STREAM_ENDED;
    }
    if (self->state != EXCHANGE_SENDING) {
        if (needs_length(self) && request->stream->measure(request->stream, out)) {
            self->state = EXCHANGE_MEASURING;
            return STREAM_MORE;
        }
        self->state = EXCHANGE_SENDING;
        if (request->stream) {
            write_stream_head(self, out);
        } else {
            write_whole_head(self, out);
        }
    }
    if (self->head_only) {
        return STREAM_ENDED;
    }
    return request->stream ? write_stream_piece(self, out) : write_whole_piece(self, out);
}
