#include "proto/data/pattern.h"

#include "proto/base/buffer.h"
#include "proto/data/scanner.h"

static aabb_text without_negative_zero(aabb_text value) {
    return aabb_text_equals(value, TEXT("-0")) ? TEXT("0") : value;
}

static bool is_met(const data_condition *condition, aabb_text value) {
    const aabb_text *wanted = condition->values.elements;
    value = without_negative_zero(value);
    for (size_t i = 0; i < condition->values.count; i++) {
        if (aabb_text_equals(value, without_negative_zero(wanted[i]))) {
            return true;
        }
    }
    return false;
}

bool data_pattern_matches(const data_pattern *pattern, aabb_text data) {
    aabb_text values[LIMIT_WHERE_MEMBERS];
    for (size_t i = 0; i < pattern->count; i++) {
        values[i] = TEXT("null");
    }
    data_member member;
    for (data_scanner scanner = data_scanner_of(data); data_scanner_next(&scanner, &member);) {
        for (size_t i = 0; i < pattern->count; i++) {
            if (aabb_text_equals(member.name, pattern->condition[i].name)) {
                values[i] = member.value;
            }
        }
    }
    size_t met = 0;
    while (met < pattern->count && is_met(&pattern->condition[met], values[met])) {
        met++;
    }
    return met == pattern->count;
}
