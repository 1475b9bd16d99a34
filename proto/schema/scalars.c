#include "proto/schema/scalars.h"

#include "proto/base/limits.h"
#include "proto/base/names.h"

#include <aabb/version.h>

const value_type null_type = {.kind = VALUE_NOTHING};
const value_type boolean_type = {.kind = VALUE_BOOLEAN};
const value_type text_type = {.kind = VALUE_TEXT};
const value_type number_type = {.kind = VALUE_NUMBER, .expected = "a number"};

const value_type problem_type = {
    .kind = VALUE_FAILURE,
    .name = "Problem",
    .doc = "An RFC 9457 document. Branch on `code`; the wording of `detail` may change.",
};

const value_type distance_type = {
    .kind = VALUE_NUMBER,
    .least = 0,
    .most = INFINITY,
    .expected = "a number that is not negative",
    .name = "Distance",
};

const value_type count_type = {
    .kind = VALUE_INTEGER, .least = 0, .most = INFINITY, .name = "Count"};
const value_type limit_type = {
    .kind = VALUE_INTEGER, .least = 1, .most = LIMIT_HITS, .name = "Limit"};

const value_type revision_type = {
    .kind = VALUE_REVISION,
    .least = 0,
    .most = LIMIT_WHOLE,
    .name = "Revision",
    .doc = "A state of a set. Each accepted write to its boxes or its clock adds one.",
};

static const value_type revision_text_form = {
    .kind = VALUE_TEXT,
    .name = "RevisionText",
    .doc = "A revision as its decimal string.",
    .pattern = "^[0-9]{1,16}$",
};

const value_type revision_input_type = {
    .kind = VALUE_REVISION,
    .most = LIMIT_WHOLE,
    .name = "RevisionInput",
    .doc = "A number as `%.14g` prints it, with an exponent, is refused as rounded.",
    .forms = FORMS(&revision_type),
    .other_forms = FORMS(&revision_text_form),
};

static const value_type bits_form = {.kind = VALUE_INTEGER, .least = INT32_MIN, .most = UINT32_MAX};

const value_type layers_type = {
    .kind = VALUE_BITS,
    .name = "Layers",
    .doc = "32 bits. A request may send them as a negative number, so -1 is every bit.",
    .forms = FORMS(&bits_form),
};

const value_type mask_type = {
    .kind = VALUE_BITS,
    .name = "Mask",
    .doc = "Consider only boxes whose `layers` share a bit with it.",
    .forms = FORMS(&layers_type),
};

static bool check_id(const void *id, problem *error) {
    return names_check_id(*(const aabb_text *)id, error);
}

static bool check_set_name(const void *name, problem *error) {
    return names_check_set(*(const aabb_text *)name, error);
}

bool id_prefix_check(const void *prefix, problem *error) {
    const aabb_text text = *(const aabb_text *)prefix;
    return text.length == 0 || aabb_text_equals(text, TEXT(".")) ||
           aabb_text_equals(text, TEXT("..")) || names_check_id(text, error);
}

const value_type id_prefix_type = {.kind = VALUE_ID, .check = id_prefix_check};

const value_type id_type = {
    .kind = VALUE_TEXT,
    .least = 1,
    .most = AABB_ID_MAX_BYTES,
    .name = "Id",
    .doc = "1 to 256 bytes of UTF-8 with no control character, other than `.` and `..`.",
};

static const value_type id_number_form = {
    .kind = VALUE_INTEGER, .least = -LIMIT_WHOLE, .most = LIMIT_WHOLE};

const value_type id_input_type = {
    .kind = VALUE_ID,
    .check = check_id,
    .name = "IdInput",
    .doc = "An integer stands for its decimal string.",
    .forms = FORMS(&id_type, &id_number_form),
};

const value_type set_name_type = {
    .kind = VALUE_TEXT,
    .name = "SetName",
    .pattern = "^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$",
};

const value_type id_reference_type = {
    .kind = VALUE_ID,
    .bytes = sizeof(reference),
    .check = check_id,
    .origin_offset = offsetof(reference, origin),
    .forms = FORMS(&id_input_type),
};

#define SET_REFERENCE                                                                              \
    .kind = VALUE_TEXT, .bytes = sizeof(reference), .expected = "the name of a set",               \
    .check = check_set_name, .origin_offset = offsetof(reference, origin),                         \
    .forms = FORMS(&set_name_type)

const value_type searched_set_type = {SET_REFERENCE, .set_use = SET_USE_SEARCH};
const value_type copied_set_type = {SET_REFERENCE, .set_use = SET_USE_COPY};

const value_type ids_type = {.kind = VALUE_ARRAY, .element = &id_input_type};
const value_type id_references_type = {.kind = VALUE_ARRAY, .element = &id_reference_type};
