#include "tests/bench/tick/forms.h"

#include "proto/json/write.h"
#include "proto/packed/frame.h"
#include "tests/support/fatal.h"

#include <stdlib.h>

/* The vectors of one column, which are members of larger structures. */
typedef struct vec_column {
    const char *name;
    const aabb_vec *first;
    size_t stride_bytes, count;
} vec_column;

static const aabb_vec *vec_at(vec_column column, size_t row) {
    return (const aabb_vec *)((const char *)column.first + row * column.stride_bytes);
}

static uint32_t id_number(aabb_text id) {
    uint32_t number = 0;
    for (size_t i = 0; i < id.length; i++) {
        number = 10 * number + (uint32_t)(id.bytes[i] - '0');
    }
    return number;
}

static void write_steps(buffer *out, const tick_work *work) {
    buffer_append(out, TEXT("{\"ops\":[{\"op\":\"move\""));
    traffic_write_nudges(out, work->nudges, TICK_MOVES);
    for (size_t i = 0; i < TICK_SEGMENTS; i++) {
        buffer_append(out, TEXT("},{\"op\":\"segment\""));
        traffic_write_segment(out, &work->segments[i]);
    }
    buffer_append(out, TEXT("}]}"));
}

/* Where the next `count` numbers that are appended to `data` will be. */
static void write_slice(buffer *out, const char *type, size_t count, buffer *data) {
    packed_pad(data, 0, 0);
    buffer_printf(out, "{\"type\":\"%s\",\"offset\":%zu,\"count\":%zu}", type, data->length, count);
}

/* These three put the columns in `data`, or if that is NULL, in the JSON. */

static void write_ids(buffer *out, const nudge *nudges, buffer *data) {
    json_write_name(out, "id");
    if (data) {
        write_slice(out, "u32", TICK_MOVES, data);
        for (size_t row = 0; row < TICK_MOVES; row++) {
            uint32_t id = id_number(nudges[row].id);
            buffer_append(data, (aabb_text){(const char *)&id, sizeof id});
        }
        return;
    }
    buffer_append_char(out, '[');
    for (size_t row = 0; row < TICK_MOVES; row++) {
        json_write_comma(out);
        buffer_append(out, nudges[row].id);
    }
    buffer_append_char(out, ']');
}

static void write_vecs(buffer *out, vec_column column, buffer *data) {
    json_write_name(out, column.name);
    if (data) {
        write_slice(out, "f64", 3 * column.count, data);
        for (size_t row = 0; row < column.count; row++) {
            buffer_append(data, (aabb_text){(const char *)vec_at(column, row), sizeof(double[3])});
        }
        return;
    }
    buffer_append_char(out, '[');
    for (size_t row = 0; row < column.count; row++) {
        json_write_comma(out);
        buffer_append_char(out, '[');
        for (int axis = 0; axis < 3; axis++) {
            json_write_comma(out);
            json_write_number(out, vec_at(column, row)->axis[axis]);
        }
        buffer_append_char(out, ']');
    }
    buffer_append_char(out, ']');
}

static void write_rows(buffer *out, const tick_work *work, buffer *data) {
    const aabb_segment *first = work->segments;
    buffer_append(out, TEXT("{\"ops\":[{\"op\":\"move\",\"each\":{"));
    write_ids(out, work->nudges, data);
    write_vecs(out, (vec_column){"by", &work->nudges->by, sizeof(nudge), TICK_MOVES}, data);
    buffer_append(out, TEXT("}},{\"op\":\"segment\",\"each\":{"));
    write_vecs(out, (vec_column){"from", &first->from, sizeof *first, TICK_SEGMENTS}, data);
    write_vecs(out, (vec_column){"to", &first->to, sizeof *first, TICK_SEGMENTS}, data);
    buffer_append_char(out, '}');
    if (data) {
        buffer_append(out, TEXT(",\"fields\":[\"id_number\",\"t\",\"point\",\"normal\"]"));
    }
    buffer_append(out, TEXT("}]}"));
}

static void write_json_rows(buffer *out, const tick_work *work) {
    write_rows(out, work, NULL);
}

static void write_packed_rows(buffer *out, const tick_work *work) {
    buffer data = {0};
    size_t start = out->length;
    packed_begin(out);
    write_rows(out, work, &data);
    packed_end(out, start, buffer_text(&data));
    buffer_free(&data);
}

/* What follows the first `marker`. */
static aabb_text after(aabb_text text, aabb_text marker) {
    const char *found = memmem(text.bytes, text.length, marker.bytes, marker.length);
    if (!found) {
        fatal("a reply has no %s", marker.bytes);
    }
    size_t skipped = (size_t)(found - text.bytes) + marker.length;
    return (aabb_text){text.bytes + skipped, text.length - skipped};
}

static size_t count_step_hits(aabb_text response) {
    size_t hits = 0;
    for (const char *at = response.bytes; (at = strstr(at, "\"id\"")); at++) {
        hits++;
    }
    return hits;
}

static size_t count_json_row_hits(aabb_text response) {
    size_t hits = 0;
    for (const char *at = after(response, TEXT("\"counts\":[")).bytes; *at && *at != ']'; at++) {
        hits += *at == '1';
    }
    return hits;
}

static size_t count_packed_row_hits(aabb_text response) {
    aabb_text column = after(response, TEXT("\"id_number\":"));
    return strtoul(after(column, TEXT("\"count\":")).bytes, NULL, 10);
}

const tick_form tick_forms[FORM_COUNT] = {
    {"steps", BODY_JSON, write_steps, count_step_hits},
    {"rows", BODY_JSON, write_json_rows, count_json_row_hits},
    {"packed", BODY_PACKED, write_packed_rows, count_packed_row_hits},
};
