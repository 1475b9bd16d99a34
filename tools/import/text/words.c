#include "tools/import/text/words.h"

#include "proto/base/json_number.h"

bool word_to_number(aabb_text word, double *value) {
    if (word.length > 1 && word.bytes[0] == '+' && word.bytes[1] != '-') {
        word = text_after(word, 1);
    }
    const char *end = word.bytes + word.length;
    return word.length > 0 && json_read_number(word.bytes, end, value) == end;
}
