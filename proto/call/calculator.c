#include "proto/call/calculator.h"

#include "proto/calculator/formula.h"
#include "proto/json/decode.h"
#include "proto/json/encode.h"

const calculator_op *calculator_op_named(aabb_text name) {
    for (size_t i = 0; i < FORMULA_COUNT; i++) {
        if (aabb_text_equals(name, aabb_text_of(formulas[i].name))) {
            return &formulas[i];
        }
    }
    return NULL;
}

bool calculator_run(const calculator_op *how, aabb_text body, json_style style, arena *memory,
                    buffer *out, problem *error) {
    operands with = operands_none();
    if (!json_decode_body(body, how->request, &with, memory, error)) {
        return false;
    }
    const answer result = how->evaluate(&with);
    json_encode(out, how->reply, &result, style);
    return !out->failed || problem_no_memory(error);
}
