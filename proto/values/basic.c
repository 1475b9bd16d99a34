#include "proto/values/basic.h"

#include "proto/base/names.h"
#include "proto/json/write.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool decode_bool(decoder *in, const cJSON *value, bool *flag) {
    if (!value) {
        return true;
    }
    *flag = value->type == cJSON_True;
    return *flag || value->type == cJSON_False || decoder_expected(in, value, "true or false");
}

static bool is_finite(const cJSON *value) {
    return value->type == cJSON_Number && isfinite(value->valuedouble);
}

static bool is_whole(const cJSON *value) {
    return is_finite(value) && trunc(value->valuedouble) == value->valuedouble;
}

bool decode_number(decoder *in, const cJSON *value, double *number) {
    if (!value) {
        return true;
    }
    *number = value->valuedouble;
    return is_finite(value) || decoder_expected(in, value, "a number");
}

bool decode_distance(decoder *in, const cJSON *value, double *distance) {
    if (!value) {
        return true;
    }
    *distance = value->valuedouble;
    return (is_finite(value) && *distance >= 0) ||
           decoder_expected(in, value, "a number that is not negative");
}

bool decode_whole(decoder *in, const cJSON *value, int64_t least, int64_t most, int64_t *number) {
    if (!value) {
        return true;
    }
    if (is_whole(value) && value->valuedouble >= (double)least &&
        value->valuedouble <= (double)most) {
        *number = (int64_t)value->valuedouble;
        return true;
    }
    char wanted[80];
    snprintf(wanted, sizeof wanted, "a whole number from %" PRId64 " to %" PRId64, least, most);
    return decoder_expected(in, value, wanted);
}

bool decode_count(decoder *in, const cJSON *value, uint32_t least, uint32_t most,
                  problem_kind excess, uint32_t *count) {
    int64_t number = 0;
    if (!value) {
        return true;
    }
    if (decode_whole(in, value, least, most, &number)) {
        *count = (uint32_t)number;
        return true;
    }
    if (is_whole(value) && value->valuedouble > most) {
        in->error->kind = excess;
    }
    return false;
}

bool decode_bits(decoder *in, const cJSON *value, uint32_t *bits) {
    if (!value) {
        return true;
    }
    if (!is_whole(value) || value->valuedouble < INT32_MIN || value->valuedouble > UINT32_MAX) {
        return decoder_expected(in, value, "32 bits, as a whole number");
    }
    *bits = (uint32_t)(int64_t)value->valuedouble;
    return true;
}

bool decode_word(decoder *in, const cJSON *value, const char *const *words, int *index) {
    if (!value) {
        return true;
    }
    for (int i = 0; value->type == cJSON_String && words[i]; i++) {
        if (name_matches(value->valuestring, words[i])) {
            *index = i;
            return true;
        }
    }
    name_list choices = {{0}};
    for (int i = 0; words[i]; i++) {
        name_list_add(&choices, words[i]);
    }
    return decoder_expected_one_of(in, value, &choices);
}

static bool decode_id_text(decoder *in, const cJSON *value, aabb_text *id) {
    if (value->type == cJSON_String) {
        *id = aabb_text_of(value->valuestring);
        return true;
    }
    if (!is_whole(value) || fabs(value->valuedouble) >= JSON_EXACT_LIMIT) {
        return decoder_expected(in, value, "a string, or a whole number below 2^53 in magnitude");
    }
    char digits[DIGITS_MAX_BYTES];
    char *end = json_print_number(digits, value->valuedouble == 0 ? 0 : value->valuedouble);
    return decoder_copy(in, (aabb_text){digits, (size_t)(end - digits)}, id);
}

static bool check_id(decoder *in, const cJSON *value, aabb_text id) {
    if (names_check_id(id, in->error)) {
        return true;
    }
    if (value->type == cJSON_String && strstr(value->valuestring, JSON_NUL)) {
        problem_set(in->error, PROBLEM_BAD_VALUE,
                    "an id cannot hold the control character \\u0000");
    }
    return decoder_blame(in, value);
}

bool decode_id(decoder *in, const cJSON *value, aabb_text *id) {
    return !value || (decode_id_text(in, value, id) && check_id(in, value, *id));
}

bool decode_id_prefix(decoder *in, const cJSON *value, aabb_text *prefix) {
    if (!value) {
        return true;
    }
    return decode_id_text(in, value, prefix) &&
           (prefix->length == 0 || aabb_text_equals(*prefix, TEXT(".")) ||
            aabb_text_equals(*prefix, TEXT("..")) || check_id(in, value, *prefix));
}

bool decode_set_name(decoder *in, const cJSON *value, aabb_text *name) {
    if (!value) {
        return true;
    }
    if (value->type != cJSON_String) {
        return decoder_expected(in, value, "the name of a set");
    }
    *name = aabb_text_of(value->valuestring);
    return names_check_set(*name, in->error) || decoder_blame(in, value);
}

bool decode_id_reference(decoder *in, const cJSON *value, reference *id) {
    id->source = value;
    return decode_id(in, value, &id->name);
}

bool decode_list(decoder *in, const cJSON *value, const list_type *type, list *decoded) {
    if (!value) {
        return true;
    }
    if (value->type != cJSON_Array) {
        return decoder_expected(in, value, "an array");
    }
    size_t count = (size_t)cJSON_GetArraySize(value);
    if (type->max_count > 0 && count > type->max_count) {
        problem_set(in->error, PROBLEM_TOO_LARGE, "\"%.64s\" has %zu elements; the limit is %zu",
                    value->string, count, type->max_count);
        return decoder_blame(in, value);
    }
    char *element = decoder_alloc(in, count * type->element_bytes);
    if (!element) {
        return false;
    }
    *decoded = (list){element, count};
    for (const cJSON *child = value->child; child; child = child->next) {
        if (!type->decode(in, child, element)) {
            return false;
        }
        element += type->element_bytes;
    }
    return true;
}

static bool id_reference_element(decoder *in, const cJSON *value, void *element) {
    return decode_id_reference(in, value, element);
}

bool decode_id_references(decoder *in, const cJSON *value, list *ids) {
    return decode_list(in, value, &(list_type){sizeof(reference), id_reference_element, 0}, ids);
}

static bool set_reference_element(decoder *in, const cJSON *value, void *element) {
    reference *set = element;
    set->source = value;
    return decode_set_name(in, value, &set->name);
}

bool decode_set_references(decoder *in, const cJSON *value, size_t max_count, list *names) {
    const list_type type = {sizeof(reference), set_reference_element, max_count};
    return decode_list(in, value, &type, names);
}

static bool id_element(decoder *in, const cJSON *value, void *element) {
    return decode_id(in, value, element);
}

bool decode_ids(decoder *in, const cJSON *value, size_t max_count, list *ids) {
    return decode_list(in, value, &(list_type){sizeof(aabb_text), id_element, max_count}, ids);
}

/* A reference starts with its name, so this orders those too. */
static int compare_names(const void *a, const void *b) {
    return aabb_text_compare(*(const aabb_text *)a, *(const aabb_text *)b);
}

void list_sort_unique(list *names, size_t element_bytes) {
    if (names->count < 2) {
        return;
    }
    qsort(names->elements, names->count, element_bytes, compare_names);
    char *first = names->elements;
    char *kept = first;
    for (size_t i = 1; i < names->count; i++) {
        const char *next = first + i * element_bytes;
        if (compare_names(kept, next) != 0) {
            kept += element_bytes;
            memmove(kept, next, element_bytes);
        }
    }
    names->count = (size_t)(kept - first) / element_bytes + 1;
}
