#include "proto/json/placeholders.h"

#include "proto/base/json_number.h"

#include <limits.h>

void placeholders_start(placeholders *self, aabb_text text) {
    self->text = text;
    self->copy_length = text.length;
    self->first = NULL;
    self->end = &self->first;
    self->failed = false;
    self->memory = arena_over(self->first_block, sizeof self->first_block);
}

void placeholders_free(placeholders *self) {
    arena_free(&self->memory);
}

static bool is_escape(const replaced_part *part) {
    return part->text.bytes[0] == '\\';
}

static aabb_text placeholder_for(const replaced_part *part) {
    return is_escape(part) ? TEXT(JSON_NUL) : TEXT("null");
}

/* NULL without memory. */
static inline replaced_part *add(placeholders *self, aabb_text text) {
    replaced_part *part = self->failed ? NULL : arena_alloc(&self->memory, sizeof *part);
    self->failed = !part;
    if (part) {
        *part = (replaced_part){.text = text};
        *self->end = part;
        self->end = &part->next;
        self->copy_length = self->copy_length - text.length + placeholder_for(part).length;
    }
    return part;
}

void placeholders_replace_nul(placeholders *self, const char *escape) {
    add(self, (aabb_text){escape, strlen("\\u0000")});
}

/* A number with no double to its name stays for cJSON to read. */
void placeholders_replace_number(placeholders *self, const char *first, const char *end) {
    double number;
    replaced_part *part = json_read_number(first, end, &number)
                              ? add(self, (aabb_text){first, (size_t)(end - first)})
                              : NULL;
    if (part) {
        part->number = number;
    }
}

/* So does a column too short to hold a null or an escape, since its tree is as small. */
void placeholders_replace_column(placeholders *self, unparsed_array column) {
    replaced_part *part = column.text.length >= strlen("null") ? add(self, column.text) : NULL;
    if (part) {
        part->cell_count = column.count;
    }
}

/* It stands for itself, so that every null of the tree has a part. */
void placeholders_note_null(placeholders *self, const char *null) {
    add(self, (aabb_text){null, strlen("null")});
}

static char *append(char *to, aabb_text text) {
    return (char *)memcpy(to, text.bytes, text.length) + text.length;
}

bool placeholders_copy(placeholders *self, aabb_text *copy) {
    char *to = self->failed ? NULL : arena_alloc(&self->memory, self->copy_length);
    if (!to) {
        return false;
    }
    *copy = (aabb_text){to, self->copy_length};
    const char *from = self->text.bytes;
    for (const replaced_part *part = self->first; part; part = part->next) {
        to = append(to, (aabb_text){from, (size_t)(part->text.bytes - from)});
        /* A copy whose length is a constant needs no call. */
        to = is_escape(part) ? append(to, TEXT(JSON_NUL)) : append(to, TEXT("null"));
        from = part->text.bytes + part->text.length;
    }
    append(to, (aabb_text){from, (size_t)(self->text.bytes + self->text.length - from)});
    return true;
}

static void restore(cJSON *null, const replaced_part *part) {
    if (part->text.bytes[0] == '[') {
        null->type = cJSON_Raw;
        null->valuestring = (char *)part->text.bytes;
        null->valuedouble = (double)part->text.length;
        null->valueint = part->cell_count < INT_MAX ? (int)part->cell_count : INT_MAX;
    } else if (part->text.bytes[0] != 'n') {
        null->type = cJSON_Number;
        null->valuestring = (char *)part->text.bytes;
        null->valuedouble = part->number;
    }
}

/* Returns the first part that is left for the values after these. */
static const replaced_part *restore_values(cJSON *first, const replaced_part *part) {
    for (cJSON *value = first; value && part; value = value->next) {
        if (value->type == cJSON_NULL) {
            while (is_escape(part)) {
                part = part->next;
            }
            restore(value, part);
            part = part->next;
        } else if (value->child) {
            part = restore_values(value->child, part);
        }
    }
    return part;
}

void placeholders_restore(const placeholders *self, cJSON *tree) {
    restore_values(tree, self->first);
}

size_t placeholders_offset_in_text(const placeholders *self, size_t offset_in_copy) {
    size_t offset = offset_in_copy;
    for (const replaced_part *part = self->first; part; part = part->next) {
        const size_t placeholder_length = placeholder_for(part).length;
        if (offset < (size_t)(part->text.bytes - self->text.bytes) + placeholder_length) {
            break;
        }
        offset = offset - placeholder_length + part->text.length;
    }
    return offset;
}
