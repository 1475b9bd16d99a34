#include "proto/json/pattern.h"

#include "proto/base/limits.h"
#include "proto/data/pattern.h"
#include "proto/json/data.h"

static size_t count_values(const cJSON *child) {
    return json_stands_for_array(child) ? (size_t)cJSON_GetArraySize(child) : 1;
}

static bool check_limit(decoder *in, const cJSON *json, size_t count, const char *what, int limit) {
    if (count <= (size_t)limit) {
        return true;
    }
    problem_set(in->error, PROBLEM_TOO_LARGE, "\"%.64s\" has %zu %s; the limit is %d", json->string,
                count, what, limit);
    return decoder_point_at(in, json);
}

static bool check_size(decoder *in, const cJSON *json) {
    size_t member_count = 0;
    size_t value_count = 0;
    for (const cJSON *child = json->child; child; child = child->next) {
        member_count++;
        value_count += count_values(child);
    }
    return check_limit(in, json, member_count, "members", LIMIT_WHERE_MEMBERS) &&
           check_limit(in, json, value_count, "values in all", LIMIT_WHERE_VALUES);
}

static bool decode_condition(decoder *in, const cJSON *child, data_condition *condition) {
    const size_t count = count_values(child);
    aabb_text *values = decoder_alloc(in, count * sizeof *values);
    if (!values) {
        return false;
    }
    condition->values = (array){values, count};
    const cJSON *value = child->type == cJSON_Array ? child->child : child;
    for (size_t i = 0; i < count; i++, value = value->next) {
        if (value->type == cJSON_Array || value->type == cJSON_Object) {
            return decoder_expected(in, value,
                                    "a string, a number, a boolean, null or one list of those");
        }
        if (!data_print(in, value, SIZE_MAX, &values[i])) {
            return false;
        }
        values[i] = aabb_text_equals(values[i], TEXT("-0")) ? TEXT("0") : values[i];
    }
    return data_print_name(in, child, &condition->name);
}

/* In place of any with its name. */
static void add_condition(data_pattern *pattern, const data_condition *added) {
    size_t index = 0;
    while (index < pattern->count &&
           !aabb_text_equals(pattern->condition[index].name, added->name)) {
        index++;
    }
    pattern->condition[index] = *added;
    pattern->count += index == pattern->count;
}

bool decode_pattern(decoder *in, const cJSON *json, const value_type *type, void *value) {
    (void)type;
    if (!json_stands_for_object(json)) {
        return decoder_expected(in, json, "an object");
    }
    const size_t bytes =
        sizeof(data_pattern) + (size_t)cJSON_GetArraySize(json) * sizeof(data_condition);
    data_pattern *pattern = check_size(in, json) ? decoder_alloc(in, bytes) : NULL;
    if (!pattern) {
        return false;
    }
    pattern->count = 0;
    for (const cJSON *child = json->child; child; child = child->next) {
        data_condition condition = {0};
        if (!decode_condition(in, child, &condition)) {
            return false;
        }
        add_condition(pattern, &condition);
    }
    *(const data_pattern **)value = pattern;
    return true;
}
