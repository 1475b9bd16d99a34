#include "proto/json/placeholders.h"

#include "proto/base/buffer.h"
#include "proto/base/digits.h"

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

static void add_null(placeholders *self, double number) {
    null_value *added = self->failed ? NULL : arena_alloc(&self->memory, sizeof *added);
    if (!added) {
        self->failed = true;
        return;
    }
    *added = (null_value){.number = number};
    *self->end = added;
    self->end = &added->next;
}

void placeholders_replace_nul(placeholders *self, const char *escape) {
    replace(self, escape, TEXT(JSON_NUL));
}

/* A number with no room for its placeholder, or no double to its name, stays for cJSON to read. */
void placeholders_replace_number(placeholders *self, const char *first, const char *end) {
    const aabb_text null = TEXT("null");
    double number = end >= first + null.length ? digits_read(first, end) : NAN;
    if (!isnan(number)) {
        memset(self->copy + (first - self->text), ' ', (size_t)(end - first));
        replace(self, first, null);
        add_null(self, number);
    }
}

void placeholders_note_null(placeholders *self) {
    add_null(self, NAN);
}

void placeholders_restore(placeholders *self, cJSON *tree) {
    for (cJSON *value = tree; value && self->first; value = value->next) {
        if (value->type == cJSON_NULL) {
            value->valuedouble = self->first->number;
            value->type = isnan(value->valuedouble) ? cJSON_NULL : cJSON_Number;
            self->first = self->first->next;
        } else if (value->child) {
            placeholders_restore(self, value->child);
        }
    }
}
