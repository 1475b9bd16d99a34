#include "tools/import/ids.h"

#include "tools/import/printable.h"

#include <assert.h>
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    NAME_MAX_BYTES = 144,
    STEM_BYTES = NAME_MAX_BYTES + sizeof "~h0123456789abcdef",
};

static_assert(ID_PREFIX_MAX_BYTES + STEM_BYTES + 3 * sizeof "/t4294967295" <= AABB_ID_MAX_BYTES,
              "the longest id must fit");

/* A name as ids spell it. */
typedef struct stem {
    char text[STEM_BYTES];
    uint32_t uses;
} stem;

/* FNV-1a. Users keep these ids, so it may never change. */
static uint64_t hash_of(aabb_text text) {
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < text.length; i++) {
        hash = (hash ^ (uint8_t)text.bytes[i]) * UINT64_C(0x100000001B3);
    }
    return hash;
}

static void spell(aabb_text name, char *to) {
    bool is_dots = name.length <= 2 && memcmp(name.bytes, "..", name.length) == 0;
    size_t used = 0;
    for (size_t at = 0; at < name.length;) {
        const char *next = name.bytes + at;
        size_t length = printable_bytes((aabb_text){next, name.length - at});
        bool escaped = length == 0 || is_dots || strchr("~/%", *next);
        if (used + (escaped ? strlen("%XX") : length) > NAME_MAX_BYTES) {
            sprintf(to + used, "~h%016" PRIx64, hash_of(name));
            return;
        }
        used += (size_t)(escaped ? sprintf(to + used, "%%%02X", (uint8_t)*next)
                                 : sprintf(to + used, "%.*s", (int)length, next));
        at += escaped ? 1 : length;
    }
}

static int compare_stems(const void *a, const void *b) {
    return strcmp(((const stem *)a)->text, ((const stem *)b)->text);
}

static stem *stem_for(id_register *seen, aabb_text name) {
    stem *fresh = calloc(1, sizeof *fresh);
    if (!fresh) {
        return NULL;
    }
    spell(name.length > 0 ? name : aabb_text_of("unnamed"), fresh->text);
    stem **kept = tsearch(fresh, &seen->tree, compare_stems);
    if (!kept || *kept != fresh) {
        free(fresh);
    }
    return kept ? *kept : NULL;
}

bool id_for_node(id_register *seen, const char *prefix, aabb_text name, box_id *id) {
    stem *named = stem_for(seen, name);
    if (!named) {
        return false;
    }
    if (++named->uses == 1) {
        snprintf(id->text, sizeof id->text, "%s%s", prefix, named->text);
    } else {
        snprintf(id->text, sizeof id->text, "%s%s~%" PRIu32, prefix, named->text, named->uses);
    }
    return true;
}

void id_add_part(box_id *id, char letter, uint32_t number) {
    size_t used = strlen(id->text);
    snprintf(id->text + used, sizeof id->text - used, "/%c%" PRIu32, letter, number);
}

box_id id_for_cell(const char *prefix, const int64_t cell[3]) {
    box_id id;
    snprintf(id.text, sizeof id.text, "%s%" PRId64 ",%" PRId64 ",%" PRId64, prefix, cell[0],
             cell[1], cell[2]);
    return id;
}

void id_register_free(id_register *seen) {
    tdestroy(seen->tree, free);
    seen->tree = NULL;
}
