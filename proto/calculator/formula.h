/* The calculator's formulas: core's box functions by name, with no set. `edit` applies those that
 * give a box. Safe on any thread. */
#ifndef PROTO_CALCULATOR_FORMULA_H
#define PROTO_CALCULATOR_FORMULA_H

#include "proto/calculator/answers.h"
#include "proto/calculator/operands.h"

typedef struct formula {
    const char *name;
    const value_type *request; /* of operands */
    const value_type *reply;   /* of answer */
    answer (*evaluate)(const operands *with);
    const char *summary;
    /* JSON with ' for ": the members of a request but `box`, which is the cube from 0 to 2, and
     * the `result` of its reply. */
    const char *example_operands, *example_result;
} formula;

enum {
    FORMULA_COUNT = 19 /* a constant, since `edit` describes its words by it */
};

extern const formula formulas[FORMULA_COUNT];

#endif
