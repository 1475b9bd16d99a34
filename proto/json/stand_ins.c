#include "proto/json/stand_ins.h"

#include "proto/base/buffer.h"
#include "proto/json/digits.h"

#include <math.h>

bool stand_ins_start(stand_ins *self, aabb_text text) {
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

void stand_ins_free(stand_ins *self) {
    arena_free(&self->memory);
}

static void cover(stand_ins *self, const char *first, aabb_text stand_in) {
    memcpy(self->copy + (first - self->text), stand_in.bytes, stand_in.length);
}

static void add_meaning(stand_ins *self, double number) {
    null_meaning *added = self->failed ? NULL : arena_alloc(&self->memory, sizeof *added);
    if (!added) {
        self->failed = true;
        return;
    }
    *added = (null_meaning){.number = number};
    *self->end = added;
    self->end = &added->next;
}

void stand_ins_cover_nul(stand_ins *self, const char *escape) {
    cover(self, escape, TEXT(JSON_NUL));
}

/* A number with no room for its stand-in, or no double to its name, stays for cJSON to read. */
void stand_ins_cover_number(stand_ins *self, const char *first, const char *end) {
    const aabb_text null = TEXT("null");
    double number = end >= first + null.length ? digits_read(first, end) : NAN;
    if (!isnan(number)) {
        memset(self->copy + (first - self->text), ' ', (size_t)(end - first));
        cover(self, first, null);
        add_meaning(self, number);
    }
}

void stand_ins_note_null(stand_ins *self) {
    add_meaning(self, NAN);
}

void stand_ins_restore(stand_ins *self, cJSON *tree) {
    for (cJSON *value = tree; value && self->first; value = value->next) {
        if (value->type == cJSON_NULL) {
            value->valuedouble = self->first->number;
            value->type = isnan(value->valuedouble) ? cJSON_NULL : cJSON_Number;
            self->first = self->first->next;
        } else if (value->child) {
            stand_ins_restore(self, value->child);
        }
    }
}
