#include "tests/bench/common/arguments.h"

#include "proto/base/decimal.h"
#include "tests/support/fatal.h"

size_t argument_count(const char *text, size_t least, size_t most) {
    uint64_t count;
    if (!decimal_parse(aabb_text_of(text), &count) || count < least || count > most) {
        fatal("\"%s\" is not a number from %zu to %zu", text, least, most);
    }
    return count;
}
