#include "proto/json/pointer.h"

#include "proto/base/limits.h"

#include <stdio.h>

static void begin(problem *error) {
    if (!error->has_pointer) {
        error->has_pointer = true;
        error->pointer[0] = '\0';
    }
}

bool json_pointer_add_name(problem *error, const char *name) {
    begin(error);
    char *step = error->pointer + strlen(error->pointer);
    size_t bytes = 1;
    for (const char *c = name; *c; c++) {
        bytes += *c == '~' || *c == '/' ? 2 : 1;
    }
    if (bytes >= (size_t)(error->pointer + sizeof error->pointer - step)) {
        return false;
    }
    *step++ = '/';
    for (const char *c = name; *c; c++) {
        if (*c == '~' || *c == '/') {
            *step++ = '~';
            *step++ = *c == '~' ? '0' : '1';
        } else {
            *step++ = *c;
        }
    }
    *step = '\0';
    return true;
}

bool json_pointer_add_index(problem *error, size_t index) {
    char digits[24];
    snprintf(digits, sizeof digits, "%zu", index);
    return json_pointer_add_name(error, digits);
}

typedef struct step {
    const char *name; /* NULL in an array */
    size_t index;
} step;

/* Fills `steps` and returns the end of them, or NULL if the node is not there. */
static step *find_path(const cJSON *from, const cJSON *node, step *steps) {
    if (from == node) {
        return steps;
    }
    size_t index = 0;
    for (const cJSON *child = from->child; child; child = child->next) {
        *steps = (step){child->string, index++};
        step *end = find_path(child, node, steps + 1);
        if (end) {
            return end;
        }
    }
    return NULL;
}

bool json_pointer_add_path(problem *error, const cJSON *from, const cJSON *node) {
    begin(error);
    step steps[LIMIT_JSON_DEPTH];
    const step *end = find_path(from, node, steps);
    bool fits = end != NULL;
    for (const step *at = steps; fits && at != end; at++) {
        fits = at->name ? json_pointer_add_name(error, at->name)
                        : json_pointer_add_index(error, at->index);
    }
    return fits;
}

void json_pointer_add_fault(problem *error, const cJSON *from, const cJSON *node, size_t row) {
    if (json_pointer_add_path(error, from, node) && row != NO_ROW) {
        json_pointer_add_index(error, row);
    }
}
