#include "proto/json/placeholders.h"

#include "proto/base/buffer.h"
#include "proto/base/digits.h"

#include <limits.h>
#include <math.h>

bool placeholders_start(placeholders *self, aabb_text text) {
    self->text = text.bytes;
    self->first = NULL;
    self->end = &self->first;
    self->failed = false;
    self->memory = arena_over(self->first_block, sizeof self->first_block);
    self->copy = arena_alloc(&self->memory, text.length);
    if (self->copy && text.length > 0) {
        memcpy(self->copy, text.bytes, text.length);
    }
    return self->copy != NULL;
}

void placeholders_free(placeholders *self) {
    arena_free(&self->memory);
}

static void replace(placeholders *self, const char *first, aabb_text placeholder) {
    memcpy(self->copy + (first - self->text), placeholder.bytes, placeholder.length);
}

static void *allocate(placeholders *self, size_t bytes) {
    void *block = self->failed ? NULL : arena_alloc(&self->memory, bytes);
    self->failed = !block;
    return block;
}

static void add_null(placeholders *self, double number, const unparsed_array *column) {
    null_value *added = allocate(self, sizeof *added);
    if (added) {
        *added = (null_value){.number = number, .column = column};
        *self->end = added;
        self->end = &added->next;
    }
}

static void replace_by_null(placeholders *self, aabb_text value) {
    memset(self->copy + (value.bytes - self->text), ' ', value.length);
    replace(self, value.bytes, TEXT("null"));
}

void placeholders_replace_nul(placeholders *self, const char *escape) {
    replace(self, escape, TEXT(JSON_NUL));
}

/* A number with no room for its placeholder, or no double to its name, stays for cJSON to read. */
void placeholders_replace_number(placeholders *self, const char *first, const char *end) {
    const aabb_text digits = {first, (size_t)(end - first)};
    double number;
    if (digits.length >= strlen("null") && digits_read(first, end, &number)) {
        replace_by_null(self, digits);
        add_null(self, number, NULL);
    }
}

/* So does a column with no room, which holds no placeholder either. */
void placeholders_replace_column(placeholders *self, unparsed_array column) {
    unparsed_array *kept =
        column.text.length >= strlen("null") ? allocate(self, sizeof *kept) : NULL;
    if (kept) {
        *kept = column;
        replace_by_null(self, column.text);
        add_null(self, NAN, kept);
    }
}

void placeholders_note_null(placeholders *self) {
    add_null(self, NAN, NULL);
}

static void restore(cJSON *null, const null_value *meant) {
    const unparsed_array *column = meant->column;
    if (column) {
        null->type = cJSON_Raw;
        null->valuestring = (char *)column->text.bytes;
        null->valuedouble = (double)column->text.length;
        null->valueint = column->count < INT_MAX ? (int)column->count : INT_MAX;
    } else if (!isnan(meant->number)) {
        null->type = cJSON_Number;
        null->valuedouble = meant->number;
    }
}

void placeholders_restore(placeholders *self, cJSON *tree) {
    for (cJSON *value = tree; value && self->first; value = value->next) {
        if (value->type == cJSON_NULL) {
            restore(value, self->first);
            self->first = self->first->next;
        } else if (value->child) {
            placeholders_restore(self, value->child);
        }
    }
}
