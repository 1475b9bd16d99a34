#include "tools/import/list.h"

#include "tools/import/report.h"

#include <unistd.h>

enum {
    FIRST_CAPACITY = 16
};

void *list_grow(void *elements, uint32_t *capacity, uint64_t needed, size_t element_bytes) {
    uint64_t doubled = 2 * (uint64_t)*capacity + FIRST_CAPACITY;
    uint64_t wanted = needed > doubled || doubled > UINT32_MAX ? needed : doubled;
    void *grown = wanted <= UINT32_MAX ? reallocarray(elements, wanted, element_bytes) : NULL;
    if (!grown) {
        complain("the file is too large for this machine's memory; split it, or simplify it");
        _exit(EXIT_FAILURE);
    }
    *capacity = (uint32_t)wanted;
    return grown;
}
