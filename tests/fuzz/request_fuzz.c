/* The input is what a client sends on one connection, to a new engine that has the sets "s" and
 * "t". Few mutations of a body keep its Content-Length true, so there is a second form: after a
 * first line of "!", each line is a method, a target and a body, and is framed here. */
#include "server/base/log.h"
#include "tests/fuzz/fuzz.h"
#include "tests/server/harness.h"

static const char preloaded[] =
    "{\"id\":\"a\",\"min\":[0,0,0],\"max\":[1,1,1],\"data\":{\"k\":[1,\"x\"]}}"
    "{\"id\":\"b\",\"min\":[1,0,0],\"max\":[2,1,1],\"layers\":6}"
    "{\"id\":\"c\",\"min\":[0.5,0.5,0.5],\"max\":[0.5,0.5,0.5]}"
    "{\"id\":\"floor\",\"min\":[-1e15,0,-9],\"max\":[1e15,0,9]}";

static void frame_lines(aabb_text lines, buffer *out) {
    while (lines.length > 0) {
        aabb_text line = fuzz_take_until(&lines, '\n');
        aabb_text method = fuzz_take_until(&line, ' ');
        aabb_text target = fuzz_take_until(&line, ' ');
        buffer_printf(out, "%.*s %.*s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %zu\r\n\r\n",
                      TEXT_ARGS(method), TEXT_ARGS(target), line.length);
        buffer_append(out, line);
    }
}

static void start(harness *server) {
    log_set_level("error");
    harness_init(server);
    server->settings.max_body_bytes = server->settings.max_bulk_bytes = MIB;
    server->settings.max_reply_bytes = MIB;
    server->settings.max_request_ms = 200;
    fuzz_require(harness_start(server), "the engine starts");
    fuzz_require(harness_request(server, "PUT /v1/sets/s/boxes", NULL, preloaded) == 200 &&
                     harness_request(server, "PUT /v1/sets/t/boxes", NULL, preloaded) == 200,
                 "the sets load");
}

static void require_sound_set(harness *server) {
    /* HTTP/1.0, so that the body is not in chunks. */
    const char *output =
        harness_serve(server, TEXT("GET /v1/sets/s/boxes HTTP/1.0\r\n\r\n"), SIZE_MAX);
    if (strncmp(output, "HTTP/1.1 200", strlen("HTTP/1.1 200")) == 0) {
        fuzz_require_round_trip(aabb_text_of(harness_body(server)));
    } else {
        fuzz_require(strstr(output, "no_such_set"), "a set that is there exports");
    }
}

void fuzz_one(aabb_text input) {
    size_t piece_bytes = fuzz_piece_bytes(input);
    buffer framed = {0};
    if (input.length > 2 && memcmp(input.bytes, "!\n", 2) == 0) {
        frame_lines((aabb_text){input.bytes + 2, input.length - 2}, &framed);
        input = buffer_text(&framed);
    }
    harness server;
    start(&server);
    const char *output = harness_serve(&server, input, piece_bytes);
    fuzz_require(strlen(output) == server.output_length, "replies hold no zero byte");
    fuzz_require(!*output || strncmp(output, "HTTP/1.1 ", strlen("HTTP/1.1 ")) == 0,
                 "a reply starts with a status line");
    require_sound_set(&server);
    harness_stop(&server);
    buffer_free(&framed);
}
