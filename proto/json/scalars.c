#include "proto/json/scalars.h"

#include "proto/base/decimal.h"
#include "proto/base/name_list.h"
#include "proto/base/revision_text.h"
#include "proto/schema/numbers.h"
#include "proto/schema/vector.h"

#include <assert.h>
#include <limits.h>

bool decode_boolean(decoder *in, const cJSON *json, const value_type *type, void *value) {
    bool *flag = value;
    (void)type;
    *flag = json->type == cJSON_True;
    return *flag || json->type == cJSON_False || decoder_expected(in, json, "true or false");
}

bool decode_true(decoder *in, const cJSON *json, const value_type *type, void *value) {
    (void)type, (void)value;
    return json->type == cJSON_True || (json->type == cJSON_Number && json->valuedouble == 1) ||
           decoder_expected(in, json, "true or 1");
}

static inline bool check_number(decoder *in, const cJSON *json, const value_type *type) {
    return (json->type == cJSON_Number &&
            number_range_has(number_range_of(type), json->valuedouble)) ||
           decoder_expected(in, json, number_range_describe(type).text);
}

bool decode_number(decoder *in, const cJSON *json, const value_type *type, void *value) {
    *(double *)value = json->valuedouble;
    return check_number(in, json, type);
}

static bool is_whole(const cJSON *json) {
    return json->type == cJSON_Number && isfinite(json->valuedouble) &&
           trunc(json->valuedouble) == json->valuedouble;
}

bool decode_integer(decoder *in, const cJSON *json, const value_type *type, void *value) {
    assert(type_is_bounded(type) && type->most < JSON_EXACT_LIMIT);
    if (check_number(in, json, type)) {
        *(int64_t *)value = (int64_t)json->valuedouble;
        return true;
    }
    if (type->excess && is_whole(json) && json->valuedouble > type->most) {
        in->error->kind = type->excess;
    }
    return false;
}

bool decode_revision(decoder *in, const cJSON *json, const value_type *type, void *value) {
    const bool is_string = json->type == cJSON_String;
    const aabb_text text = is_string                    ? aabb_text_of(json->valuestring)
                           : json->type == cJSON_Number ? json_number_spelling(json)
                                                        : TEXT("");
    if (!revision_text_check_unrounded(text, in->error)) {
        return decoder_point_at(in, json);
    }
    if (!is_string) {
        return decode_integer(in, json, type, value);
    }
    uint64_t revision;
    if (!decimal_parse(text, &revision) || revision > LIMIT_WHOLE) {
        return decoder_expected(in, json, "a whole number below 2^53, or a string of its digits");
    }
    *(int64_t *)value = (int64_t)revision;
    return true;
}

bool decode_bits(decoder *in, const cJSON *json, const value_type *type, void *value) {
    if (!check_number(in, json, type)) {
        return false;
    }
    *(uint32_t *)value = number_to_bits(json->valuedouble);
    return true;
}

bool decode_text(decoder *in, const cJSON *json, const value_type *type, void *value) {
    aabb_text *text = value;
    if (json->type != cJSON_String) {
        return decoder_expected(in, json, type->expected);
    }
    *text = aabb_text_of(json->valuestring);
    return true;
}

bool decode_id(decoder *in, const cJSON *json, const value_type *type, void *value) {
    aabb_text *id = value;
    if (json->type != cJSON_String) {
        char digits[DIGITS_MAX_BYTES];
        return check_number(in, json, type) &&
               decoder_copy(in, number_to_id(json->valuedouble, digits), id);
    }
    *id = aabb_text_of(json->valuestring);
    if (memchr(id->bytes, JSON_NUL[0], id->length)) {
        problem_set(in->error, PROBLEM_BAD_VALUE,
                    "an id cannot hold the control character \\u0000");
        return decoder_point_at(in, json);
    }
    return !in->column || decoder_copy(in, *id, id);
}

/* NULL if it is not on offer. Without `within`, all the list's words are. */
static const char *offered_word(const word_list *words, const word_set *within, size_t index) {
    return !within || within->offered >> index & 1 ? word_at(words, index) : NULL;
}

static bool refuse_word(decoder *in, const cJSON *json, const word_list *words,
                        const word_set *within) {
    name_list choices = {{0}};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = offered_word(words, within, i);
        if (word) {
            name_list_add(&choices, word);
        }
    }
    char wanted[sizeof choices + 16];
    snprintf(wanted, sizeof wanted, "one of (%s)", choices.text);
    return decoder_expected(in, json, wanted);
}

static bool find_word(decoder *in, const cJSON *json, const word_list *words,
                      const word_set *within, int *index) {
    for (size_t i = 0; json->type == cJSON_String && i < words->count; i++) {
        const char *word = offered_word(words, within, i);
        if (word && name_is_spelling_of(json->valuestring, word)) {
            *index = (int)i;
            return true;
        }
    }
    return refuse_word(in, json, words, within);
}

bool decode_word(decoder *in, const cJSON *json, const value_type *type, void *value) {
    int *index = value;
    if (!type->by_index || json->type != cJSON_Number) {
        return find_word(in, json, &type->words, NULL, index);
    }
    const value_type indexes = {.kind = VALUE_INTEGER, .most = (double)type->words.count - 1};
    int64_t number = 0;
    bool decoded = decode_integer(in, json, &indexes, &number);
    *index = (int)number;
    return decoded;
}

bool decode_word_set(decoder *in, const cJSON *json, const value_type *type, void *value) {
    word_set *words = value;
    assert(type->element->words.count <= sizeof words->chosen * CHAR_BIT);
    if (!json_stands_for_array(json)) {
        return decoder_expected(in, json, "an array of names");
    }
    words->chosen = 0;
    for (const cJSON *name = json->child; name; name = name->next) {
        int index = 0;
        if (!find_word(in, name, &type->element->words, words, &index)) {
            return false;
        }
        words->chosen |= 1U << index;
    }
    return true;
}

/* decode_number for coordinate_type, which is most of what a request holds. */
static bool decode_coordinate(decoder *in, const cJSON *json, double *coordinate) {
    *coordinate = json->valuedouble;
    return (json->type == cJSON_Number && fabs(*coordinate) <= AABB_COORDINATE_MAX) ||
           decoder_expected(in, json, coordinate_type.expected);
}

bool decode_triple(decoder *in, const cJSON *json, const value_type *type, void *value) {
    aabb_vec *vec = value;
    (void)type;
    const cJSON *x = json->child;
    const cJSON *y = x ? x->next : NULL;
    const cJSON *z = y ? y->next : NULL;
    if (!z || z->next) {
        return decoder_expected(in, json, "a vector, [x,y,z] or {\"x\",\"y\",\"z\"}");
    }
    return decode_coordinate(in, x, &vec->x) && decode_coordinate(in, y, &vec->y) &&
           decode_coordinate(in, z, &vec->z);
}

bool decode_text_form(decoder *in, const cJSON *json, const value_type *type, void *value) {
    return type->read_text(aabb_text_of(json->valuestring), value, in->error) ||
           decoder_point_at(in, json);
}

bool decode_elements(decoder *in, const cJSON *json, const value_type *type, void *value) {
    aabb_matrix *matrix = value;
    (void)type;
    if (json->type != cJSON_Array || cJSON_GetArraySize(json) != COUNT_OF(matrix->cell)) {
        return decoder_expected(in, json, "an array of 16 numbers, column by column");
    }
    double *cell = matrix->cell;
    for (const cJSON *number = json->child; number; number = number->next) {
        if (!decode_coordinate(in, number, cell++)) {
            return false;
        }
    }
    return true;
}
