#include "proto/data/pattern.h"

#include "proto/base/buffer.h"
#include "proto/data/lookup.h"

/* `rest` runs from a value to the end of the object that has it, so a comma or a brace follows. */
static inline bool starts_with_value(aabb_text rest, aabb_text wanted) {
    return rest.length > wanted.length &&
           (rest.bytes[wanted.length] == ',' || rest.bytes[wanted.length] == '}') &&
           memcmp(rest.bytes, wanted.bytes, wanted.length) == 0;
}

static bool is_met(const data_condition *condition, aabb_text data) {
    const char *value = data_lookup(data, condition->name);
    aabb_text rest = TEXT("null}");
    if (value) {
        rest = (aabb_text){value, (size_t)(data.bytes + data.length - value)};
    }
    if (starts_with_value(rest, TEXT("-0"))) {
        rest = TEXT("0}");
    }
    const aabb_text *wanted = condition->values.elements;
    for (size_t i = 0; i < condition->values.count; i++) {
        if (starts_with_value(rest, wanted[i])) {
            return true;
        }
    }
    return false;
}

bool data_pattern_matches(const data_pattern *pattern, aabb_text data) {
    size_t met = 0;
    while (met < pattern->count && is_met(&pattern->condition[met], data)) {
        met++;
    }
    return met == pattern->count;
}
