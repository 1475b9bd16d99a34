#include "proto/http/request_parser.h"

#include "core/memory/memory.h"
#include "proto/base/decimal.h"
#include "proto/base/limits.h"

#include <llhttp.h>

enum {
    KEPT_TEXT_BYTES = 1024
};

/* A place in the parser's text, which moves as it grows. */
typedef struct span {
    size_t start, end;
} span;

struct request_parser {
    llhttp_t llhttp;
    request_event event;
    buffer *body;
    bool midway, in_body;

    /* Bytes since the last body data. One count bounds heads, chunk extensions and trailers. */
    size_t framing_bytes;
    char previous_byte;

    buffer text; /* the target, the values that we keep, then the header being read */
    size_t kept_bytes;
    http_header current; /* HEADER_COUNT for one that we do not keep */
    span target, value[HEADER_COUNT];
    unsigned present; /* a bit for each header */
    http_head head;

    problem_kind failure;
    const char *reason;
};

#define NAME(literal)                                                                              \
    { literal, sizeof(literal) - 1 }

static const aabb_text header_names[HEADER_COUNT] = {
    [HEADER_HOST] = NAME("Host"),
    [HEADER_EXPECT] = NAME("Expect"),
    [HEADER_CONTENT_ENCODING] = NAME("Content-Encoding"),
    [HEADER_TRANSFER_ENCODING] = NAME("Transfer-Encoding"),
    [HEADER_AUTHORIZATION] = NAME("Authorization"),
    [HEADER_ORIGIN] = NAME("Origin"),
    [HEADER_IDEMPOTENCY_KEY] = NAME("Idempotency-Key"),
    [HEADER_RETRY_WINDOW] = NAME("Aabbd-Retry-Window"),
    [HEADER_LAST_EVENT_ID] = NAME("Last-Event-ID"),
    [HEADER_IF_MATCH] = NAME("If-Match"),
    [HEADER_IF_NONE_MATCH] = NAME("If-None-Match"),
    [HEADER_CONTENT_RANGE] = NAME("Content-Range"),
    [HEADER_ITEM_COUNT] = NAME("Aabbd-Count"),
    [HEADER_CONTENT_TYPE] = NAME("Content-Type"),
    [HEADER_ACCEPT] = NAME("Accept"),
};

/* Returns what makes llhttp stop. */
static int fail(request_parser *parser, problem_kind kind, const char *reason) {
    parser->failure = kind;
    parser->reason = reason;
    return -1;
}

static int refuse(request_parser *parser, const char *reason) {
    return fail(parser, PROBLEM_BAD_REQUEST, reason);
}

static int on_message_begin(llhttp_t *llhttp) {
    request_parser *parser = llhttp->data;
    buffer_reset(&parser->text, KEPT_TEXT_BYTES);
    parser->present = 0;
    parser->head.media = (media_types){0};
    parser->midway = true;
    return 0;
}

static int on_text(llhttp_t *llhttp, const char *bytes, size_t length) {
    request_parser *parser = llhttp->data;
    if (!parser->in_body) {
        buffer_append(&parser->text, (aabb_text){bytes, length});
    }
    return parser->text.failed ? fail(parser, PROBLEM_OUT_OF_MEMORY, "no memory for the head") : 0;
}

static int on_url_complete(llhttp_t *llhttp) {
    request_parser *parser = llhttp->data;
    parser->kept_bytes = parser->text.length;
    parser->target = (span){0, parser->kept_bytes};
    return 0;
}

static aabb_text text_at(const request_parser *parser, span place) {
    return http_trim((aabb_text){parser->text.bytes + place.start, place.end - place.start});
}

/* Removes the name or the value that has just been read. It lasts until more is read. */
static aabb_text take_unkept(request_parser *parser) {
    size_t length = parser->text.length - parser->kept_bytes;
    parser->text.length = parser->kept_bytes;
    return (aabb_text){parser->text.bytes + parser->kept_bytes, length};
}

static int on_header_field_complete(llhttp_t *llhttp) {
    request_parser *parser = llhttp->data;
    parser->current = HEADER_COUNT;
    if (parser->in_body) {
        return 0;
    }
    aabb_text name = take_unkept(parser);
    if (name.length == 0) {
        return refuse(parser, "a header has no name");
    }
    bool is_get = llhttp->method == HTTP_GET || llhttp->method == HTTP_HEAD;
    for (http_header header = 0; header < (is_get ? HEADER_IF_MATCH : HEADER_COUNT); header++) {
        if (http_equals_any_case(name, header_names[header])) {
            parser->current = header;
        }
    }
    return 0;
}

static int on_header_value(llhttp_t *llhttp, const char *bytes, size_t length) {
    const request_parser *parser = llhttp->data;
    return parser->current == HEADER_COUNT ? 0 : on_text(llhttp, bytes, length);
}

static int keep_value(request_parser *parser) {
    if (parser->present & (1U << parser->current)) {
        return refuse(parser, "a header that may appear once is repeated");
    }
    parser->present |= 1U << parser->current;
    parser->value[parser->current] = (span){parser->kept_bytes, parser->text.length};
    parser->kept_bytes = parser->text.length;
    return 0;
}

static int on_header_value_complete(llhttp_t *llhttp) {
    request_parser *parser = llhttp->data;
    switch (parser->current) {
    case HEADER_COUNT:
        return 0;
    case HEADER_CONTENT_TYPE:
        media_types_add_content_type(&parser->head.media, take_unkept(parser));
        return 0;
    case HEADER_ACCEPT:
        media_types_add_accept(&parser->head.media, take_unkept(parser));
        return 0;
    default:
        return keep_value(parser);
    }
}

static http_method method_of(const llhttp_t *llhttp) {
    switch (llhttp->method) {
    case HTTP_GET:
        return METHOD_GET;
    case HTTP_HEAD:
        return METHOD_HEAD;
    case HTTP_POST:
        return METHOD_POST;
    case HTTP_PUT:
        return METHOD_PUT;
    case HTTP_DELETE:
        return METHOD_DELETE;
    case HTTP_OPTIONS:
        return METHOD_OPTIONS;
    default:
        return METHOD_OTHER;
    }
}

static void fill_head(request_parser *parser) {
    const llhttp_t *llhttp = &parser->llhttp;
    http_head *head = &parser->head;
    head->method = method_of(llhttp);
    head->target = text_at(parser, parser->target);
    for (http_header header = 0; header < HEADER_COUNT; header++) {
        bool present = parser->present & (1U << header);
        head->header[header] = present ? text_at(parser, parser->value[header]) : (aabb_text){0};
    }
    head->is_http_1_0 = llhttp->http_minor == 0;
    head->chunked = llhttp->flags & F_CHUNKED;
    head->content_length = head->chunked ? 0 : llhttp->content_length;
    head->keep_alive = llhttp_should_keep_alive(llhttp);
    head->count.is_given = decimal_parse(head->header[HEADER_ITEM_COUNT], &head->count.items);

    aabb_text coding = head->header[HEADER_CONTENT_ENCODING];
    head->gzip =
        http_equals_any_case(coding, TEXT("gzip")) || http_equals_any_case(coding, TEXT("x-gzip"));
    head->expects_continue = !head->is_http_1_0 && http_equals_any_case(head->header[HEADER_EXPECT],
                                                                        TEXT("100-continue"));
}

/* The rules that llhttp leaves to its user. NULL if the head keeps them. */
static const char *fault_of_head(const request_parser *parser) {
    const http_head *head = &parser->head;
    aabb_text transfer = head->header[HEADER_TRANSFER_ENCODING];
    aabb_text coding = head->header[HEADER_CONTENT_ENCODING];
    if (parser->llhttp.http_major != 1) {
        return "only HTTP/1.1 and HTTP/1.0 are served";
    }
    if (!head->is_http_1_0 && !head->header[HEADER_HOST].bytes) {
        return "the Host header is missing";
    }
    if (transfer.bytes && (head->is_http_1_0 || !http_equals_any_case(transfer, TEXT("chunked")))) {
        return "the only Transfer-Encoding is chunked, in HTTP/1.1";
    }
    if (coding.length > 0 && !head->gzip && !http_equals_any_case(coding, TEXT("identity"))) {
        return "the only Content-Encoding is gzip";
    }
    if (head->header[HEADER_ITEM_COUNT].bytes && !head->count.is_given) {
        return "Aabbd-Count must be a whole number of items, in digits alone";
    }
    return NULL;
}

static int on_headers_complete(llhttp_t *llhttp) {
    request_parser *parser = llhttp->data;
    /* An offer to upgrade, such as Java's to h2c, is declined by answering in HTTP/1.1. */
    llhttp->upgrade = 0;
    fill_head(parser);
    const char *fault = fault_of_head(parser);
    if (fault) {
        return refuse(parser, fault);
    }
    parser->in_body = true;
    parser->event = REQUEST_HEAD;
    return HPE_PAUSED;
}

static int on_body(llhttp_t *llhttp, const char *bytes, size_t length) {
    request_parser *parser = llhttp->data;
    parser->framing_bytes = 0;
    if (parser->body) {
        buffer_append(parser->body, (aabb_text){bytes, length});
    }
    return 0;
}

static int on_message_complete(llhttp_t *llhttp) {
    request_parser *parser = llhttp->data;
    parser->midway = parser->in_body = false;
    parser->event = REQUEST_END;
    return HPE_PAUSED;
}

static const llhttp_settings_t callbacks = {
    .on_message_begin = on_message_begin,
    .on_url = on_text,
    .on_url_complete = on_url_complete,
    .on_header_field = on_text,
    .on_header_field_complete = on_header_field_complete,
    .on_header_value = on_header_value,
    .on_header_value_complete = on_header_value_complete,
    .on_headers_complete = on_headers_complete,
    .on_body = on_body,
    .on_message_complete = on_message_complete,
};

request_parser *request_parser_new(void) {
    request_parser *parser = aabb_alloc_zeroed(sizeof *parser);
    if (parser) {
        llhttp_init(&parser->llhttp, HTTP_REQUEST, &callbacks);
        parser->llhttp.data = parser;
    }
    return parser;
}

void request_parser_free(request_parser *parser) {
    if (parser) {
        buffer_free(&parser->text);
        aabb_free(parser, sizeof *parser);
    }
}

/* Runs llhttp on `piece` and returns how much of it was used. */
static size_t execute(request_parser *parser, aabb_text piece) {
    parser->event = REQUEST_NEEDS_INPUT;
    llhttp_errno_t status = llhttp_execute(&parser->llhttp, piece.bytes, piece.length);
    if (status == HPE_PAUSED) {
        size_t used = (size_t)(llhttp_get_error_pos(&parser->llhttp) - piece.bytes);
        llhttp_resume(&parser->llhttp);
        return used;
    }
    if (status != HPE_OK && parser->failure == PROBLEM_NONE) {
        refuse(parser, llhttp_get_error_reason(&parser->llhttp));
    }
    return piece.length;
}

/* llhttp joins a folded header's lines, where a proxy in front may have read them otherwise. */
static void refuse_folding(request_parser *parser, aabb_text piece) {
    const char *last = piece.bytes + piece.length - 1;
    bool folded = parser->previous_byte == '\n' && http_is_blank(piece.bytes[0]);
    for (const char *at = piece.bytes; !folded && (at = memchr(at, '\n', (size_t)(last - at)));) {
        folded = http_is_blank(*++at);
    }
    parser->previous_byte = *last;
    if (folded) {
        refuse(parser, "a header is folded over several lines");
    }
}

static request_event read_piece(request_parser *parser, aabb_text *input) {
    bool was_in_body = parser->in_body;
    size_t room = LIMIT_HEAD_BYTES - parser->framing_bytes;
    aabb_text piece = {input->bytes, input->length < room ? input->length : room};
    parser->framing_bytes += piece.length;
    piece.length = execute(parser, piece);
    input->bytes += piece.length;
    input->length -= piece.length;

    if (!was_in_body && piece.length > 0 && parser->failure == PROBLEM_NONE) {
        refuse_folding(parser, piece);
    }
    if (parser->event != REQUEST_NEEDS_INPUT) {
        parser->framing_bytes = 0;
        parser->previous_byte = 0;
    } else if (parser->framing_bytes == LIMIT_HEAD_BYTES && parser->failure == PROBLEM_NONE) {
        fail(parser, PROBLEM_HEAD_TOO_LARGE, "the head or trailer is over the limit of 16 KiB");
    }
    return parser->failure == PROBLEM_NONE ? parser->event : REQUEST_BROKEN;
}

request_event request_parser_next(request_parser *parser, aabb_text *input, buffer *body) {
    if (input->length == 0) {
        /* Only a head with no body has an event left that takes no bytes. */
        if (parser->event != REQUEST_HEAD) {
            return REQUEST_NEEDS_INPUT;
        }
        input->bytes = "";
    }
    parser->body = body;
    request_event event;
    do {
        event = read_piece(parser, input);
    } while (event == REQUEST_NEEDS_INPUT && input->length > 0);
    return event;
}

const http_head *request_parser_head(const request_parser *parser) {
    return &parser->head;
}

void request_parser_problem(const request_parser *parser, problem *error) {
    problem_set(error, parser->failure, "cannot read the request: %s", parser->reason);
}

bool request_parser_is_midway(const request_parser *parser) {
    return parser->midway;
}
