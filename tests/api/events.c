#include "tests/api/events.h"

#include "tests/support/kept.h"

#include <stdlib.h>

event_stream events_request(const test_daemon *server, const char *text) {
    event_stream stream = {.client = raw_connect(server)};
    raw_send(stream.client, text);
    stream.head = raw_read_head(stream.client);
    stream.chunked = reply_header(stream.head, "Transfer-Encoding") != NULL;
    if (stream.head.status != 200) {
        stream.head = raw_read_body(stream.client, stream.head);
    }
    return stream;
}

event_stream events_watch(const test_daemon *server, const char *headers, const char *json) {
    return events_request(server, raw_request("POST /v1/sets/s/watch", headers, json));
}

static void end_chunk(FILE *input) {
    char end[3];
    ck_assert_pstr_eq(fgets(end, sizeof end, input), "\r\n");
}

/* False for the last, which is empty. */
static bool begin_chunk(event_stream *stream) {
    char size[32];
    ck_assert_msg(fgets(size, sizeof size, stream->client.input), "the stream is cut short");
    stream->left_in_chunk = strtoul(size, NULL, 16);
    if (stream->left_in_chunk == 0) {
        end_chunk(stream->client.input);
    }
    return stream->left_in_chunk > 0;
}

static int next_byte(event_stream *stream) {
    if (stream->chunked && stream->left_in_chunk == 0 && !begin_chunk(stream)) {
        return EOF;
    }
    int byte = getc_unlocked(stream->client.input);
    if (byte == EOF && (stream->chunked || !feof(stream->client.input))) {
        ck_abort_msg("the stream is cut short");
    }
    if (stream->chunked && --stream->left_in_chunk == 0) {
        end_chunk(stream->client.input);
    }
    return byte;
}

/* Without its line break; NULL at the end of the body. */
static const char *next_line(event_stream *stream) {
    kept_stream text;
    FILE *out = kept_stream_open(&text);
    int byte;
    while ((byte = next_byte(stream)) != EOF && byte != '\n') {
        putc_unlocked(byte, out);
    }
    aabb_text line = kept_stream_close(&text);
    ck_assert_msg(byte != EOF || line.length == 0, "the stream ends inside a line");
    return byte == EOF ? NULL : line.bytes;
}

static const char *after(const char *line, const char *start) {
    return strncmp(line, start, strlen(start)) == 0 ? line + strlen(start) : NULL;
}

event events_next(event_stream *stream) {
    event got = {.data = ""};
    const char *line;
    while ((line = next_line(stream)) && *line) {
        if (after(line, "event: ")) {
            got.name = after(line, "event: ");
        } else if (after(line, "id: ")) {
            got.id = strtoull(after(line, "id: "), NULL, 10);
        } else if (after(line, "data: ")) {
            got.data = after(line, "data: ");
        } else {
            ck_assert_msg(*line == ':', "a stray line: %.200s", line);
            got.name = "comment";
            got.data = line;
        }
    }
    ck_assert_msg(!line == !got.name, "an event lacks its name or its end");
    got.name = line ? got.name : "closed";
    return got;
}
