/* Numbers as readers decode them: in double, whether they are coordinates or indices. */
#ifndef TOOLS_IMPORT_NUMBERS_H
#define TOOLS_IMPORT_NUMBERS_H

#include "tools/import/list.h"

#include <stdbool.h>

typedef LIST(double) number_list;

/* Whether it is one of 0, 1 and so on, below `count`. */
static inline bool is_index(double number, uint32_t count) {
    return number >= 0 && number < count && number == (uint32_t)number;
}

#endif
