#include "tests/load/client/protocol.h"

#include "proto/base/buffer.h"
#include "tests/support/fatal.h"

#include <arpa/inet.h>
#include <stdlib.h>

static size_t http_reply(aabb_text input) {
    const aabb_text success = TEXT("HTTP/1.1 200 ");
    const aabb_text length_header = TEXT("\r\nContent-Length:");
    const char *head_end = strstr(input.bytes, "\r\n\r\n");
    if (!head_end) {
        return 0;
    }
    size_t head_bytes = (size_t)(head_end - input.bytes) + 4;
    const char *header = memmem(input.bytes, head_bytes, length_header.bytes, length_header.length);
    if (strncmp(input.bytes, success.bytes, success.length) != 0 || !header) {
        fatal("the server replied %.1000s", input.bytes);
    }
    size_t bytes = head_bytes + strtoul(header + length_header.length, NULL, 10);
    return bytes <= input.length ? bytes : 0;
}

/* An array of strings with no line break in them: one line, and two more for each. */
static size_t redis_reply(aabb_text input) {
    const char *line_end = strchr(input.bytes, '\n');
    if (!line_end) {
        return 0;
    }
    if (input.bytes[0] != '*') {
        fatal("Redis replied %.1000s", input.bytes);
    }
    for (long lines = 2 * strtol(input.bytes + 1, NULL, 10); lines > 0 && line_end; lines--) {
        line_end = strchr(line_end + 1, '\n');
    }
    return line_end ? (size_t)(line_end + 1 - input.bytes) : 0;
}

/* Each field is a letter and a terminated string. */
static const char *postgres_error_message(const char *field) {
    while (*field != 'M' && *field != '\0') {
        field += strlen(field) + 1;
    }
    return *field ? field + 1 : "an error";
}

/* Messages up to ReadyForQuery. Each is a letter and a length that counts itself. */
static size_t postgres_reply(aabb_text input) {
    uint32_t length;
    for (size_t at = 0; at + 1 + sizeof length <= input.length;) {
        const char *message = input.bytes + at;
        memcpy(&length, message + 1, sizeof length);
        at += 1 + (size_t)ntohl(length);
        if (at <= input.length && *message == 'E') {
            fatal("PostgreSQL replied: %s", postgres_error_message(message + 1 + sizeof length));
        }
        if (at <= input.length && *message == 'Z') {
            return at;
        }
    }
    return 0;
}

protocol *protocol_named(const char *name) {
    static const struct {
        const char *name;
        protocol *frame;
    } known[] = {{"http", http_reply}, {"redis", redis_reply}, {"postgres", postgres_reply}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strcmp(name, known[i].name) == 0) {
            return known[i].frame;
        }
    }
    fatal("\"%s\" is not http, redis or postgres", name);
}
