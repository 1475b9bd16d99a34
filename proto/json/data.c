#include "proto/json/data.h"

#include "proto/json/write.h"

#include <aabb/version.h>

typedef struct printer {
    decoder *in;
    buffer *out;
    const cJSON *data;
    size_t max_bytes;
} printer;

static bool check_room(const printer *to, size_t extra_bytes) {
    if (to->out->failed) {
        return problem_no_memory(to->in->error);
    }
    if (to->out->length + extra_bytes <= to->max_bytes) {
        return true;
    }
    problem_set(to->in->error, PROBLEM_TOO_LARGE,
                "an item's data is over the limit of %d bytes as compact JSON",
                AABB_DATA_MAX_BYTES);
    return decoder_point_at(to->in, to->data);
}

static bool print_string(const printer *to, const char *string) {
    aabb_text text = aabb_text_of(string);
    if (!check_room(to, text.length)) {
        return false;
    }
    if (!memchr(text.bytes, JSON_NUL[0], text.length)) {
        json_write_string(to->out, text);
        return true;
    }
    char *unmasked = decoder_alloc(to->in, text.length);
    if (!unmasked) {
        return false;
    }
    size_t length = 0;
    for (const char *at = string; *at; length++) {
        bool is_nul = *at == JSON_NUL[0];
        unmasked[length] = (char)(is_nul ? '\0' : *at);
        at += is_nul ? strlen(JSON_NUL) : 1;
    }
    json_write_string(to->out, (aabb_text){unmasked, length});
    return true;
}

static bool print_number(const printer *to, const cJSON *value) {
    if (fabs(value->valuedouble) >= JSON_EXACT_LIMIT) {
        problem_set(to->in->error, PROBLEM_BAD_VALUE,
                    "a number in data of magnitude 2^53 or more would be rounded; send it as a "
                    "string");
        return decoder_point_at(to->in, value);
    }
    json_write_number(to->out, value->valuedouble);
    return true;
}

static bool print_value(const printer *to, const cJSON *value);

static bool print_children(const printer *to, const cJSON *parent, char opener, char closer) {
    buffer_append_char(to->out, opener);
    for (const cJSON *child = parent->child; child; child = child->next) {
        json_write_comma(to->out);
        if (child->string) {
            if (!print_string(to, child->string)) {
                return false;
            }
            buffer_append_char(to->out, ':');
        }
        if (!print_value(to, child) || !check_room(to, 0)) {
            return false;
        }
    }
    buffer_append_char(to->out, closer);
    return true;
}

static bool print_value(const printer *to, const cJSON *value) {
    switch (value->type) {
    case cJSON_Object:
        return print_children(to, value, '{', '}');
    case cJSON_Array:
        return print_children(to, value, '[', ']');
    case cJSON_String:
        return print_string(to, value->valuestring);
    case cJSON_Number:
        return print_number(to, value);
    case cJSON_NULL:
        buffer_append(to->out, TEXT("null"));
        return true;
    default:
        json_write_bool(to->out, value->type == cJSON_True);
        return true;
    }
}

static printer start_printing(decoder *in, const cJSON *json, size_t max_bytes) {
    in->scratch.length = 0;
    return (printer){in, &in->scratch, json, max_bytes};
}

bool data_print_name(decoder *in, const cJSON *json, aabb_text *printed) {
    const printer to = start_printing(in, json, SIZE_MAX);
    return print_string(&to, json->string) && check_room(&to, 0) &&
           decoder_copy(in, buffer_text(to.out), printed);
}

bool data_print(decoder *in, const cJSON *json, size_t max_bytes, aabb_text *printed) {
    const printer to = start_printing(in, json, max_bytes);
    return print_value(&to, json) && check_room(&to, 0) &&
           decoder_copy(in, buffer_text(to.out), printed);
}

bool decode_data(decoder *in, const cJSON *json, const value_type *type, void *value) {
    (void)type;
    return data_print(in, json, AABB_DATA_MAX_BYTES, value);
}
