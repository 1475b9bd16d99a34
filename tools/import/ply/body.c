#include "tools/import/ply/body.h"

#include "proto/base/json_number.h"
#include "tools/import/report.h"

#include <math.h>

static bool refuse_end(const ply_body *body) {
    return complain(
        "%s is cut short: it has %u of its %u \"%.*s\" elements; copy or export it again",
        body->in.path, body->record, body->element->count, WORD_ARGS(body->element->name));
}

bool ply_body_refuse(const ply_body *body, double value, const char *expected) {
    number_text shown = number_to_text(value);
    const char *text = isfinite(value) ? shown.text : "a value";
    if (body->format == PLY_TEXT) {
        return lines_complain(&body->in, "%s is not %s; export the file again", text, expected);
    }
    return complain("%s, %.*s %u: %s is not %s; export the file again", body->in.path,
                    WORD_ARGS(body->element->name), body->record, text, expected);
}

bool ply_body_start_record(ply_body *body, const ply_element *element, uint32_t record) {
    body->element = element;
    body->record = record;
    return body->format != PLY_TEXT || lines_next(&body->in) || refuse_end(body);
}

static double decode(const char *bytes, ply_type type, bool is_big_endian) {
    uint64_t bits = 0;
    for (unsigned i = 0; i < type.bytes; i++) {
        bits = bits << 8 | (uint8_t)bytes[is_big_endian ? i : type.bytes - 1 - i];
    }
    if (type.kind == PLY_UNSIGNED) {
        return (double)bits;
    }
    if (type.kind == PLY_SIGNED) {
        uint64_t sign = UINT64_C(1) << (8 * type.bytes - 1);
        return (double)(int64_t)((bits ^ sign) - sign);
    }
    if (type.bytes == sizeof(float)) {
        float single;
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        return single;
    }
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static bool skip_bytes(ply_body *body, uint64_t bytes) {
    if (bytes > body->in.rest.length) {
        return refuse_end(body);
    }
    body->in.rest = text_after(body->in.rest, bytes);
    return true;
}

bool ply_body_take(ply_body *body, ply_type type, double *value) {
    if (body->format == PLY_TEXT) {
        aabb_text word = take_word(&body->in.line);
        return lines_word_to_number(&body->in, word, value) ||
               lines_refuse_number(&body->in, "the header asks for a number", word);
    }
    const char *bytes = body->in.rest.bytes;
    if (!skip_bytes(body, type.bytes)) {
        return false;
    }
    *value = decode(bytes, type, body->format == PLY_BIG_ENDIAN);
    return true;
}

bool ply_body_take_length(ply_body *body, const ply_property *property, uint32_t *length) {
    double value = 1;
    if (property->length_type.bytes > 0 && !ply_body_take(body, property->length_type, &value)) {
        return false;
    }
    if (!(value >= 0 && value <= UINT32_MAX && value == (uint32_t)value)) {
        return ply_body_refuse(body, value, "the length of a list");
    }
    *length = (uint32_t)value;
    return true;
}

/* Some programs declare properties that they leave off the end of each line. */
bool ply_body_skip(ply_body *body, const ply_property *property) {
    line_reader *in = &body->in;
    if (body->format == PLY_TEXT && in->line.length == 0) {
        return in->ending.length > 0 || refuse_end(body);
    }
    uint32_t length = 0;
    if (!ply_body_take_length(body, property, &length)) {
        return false;
    }
    if (body->format != PLY_TEXT) {
        return skip_bytes(body, (uint64_t)length * property->type.bytes);
    }
    for (; length > 0 && in->line.length > 0; length--) {
        take_word(&in->line);
    }
    return true;
}

/* Padding or a remark may follow the records. */
bool ply_body_finish(ply_body *body) {
    line_reader *in = &body->in;
    bool has_more = text_is_binary(in->rest);
    while (!has_more && lines_next(in)) {
        aabb_text word = take_word(&in->line);
        double number;
        has_more = lines_word_to_number(in, word, &number) || word_is(word, "ply");
    }
    return !has_more ||
           complain("%s has more data than its header states, as when files are joined "
                    "or a binary one is saved as text; export it again",
                    in->path);
}
