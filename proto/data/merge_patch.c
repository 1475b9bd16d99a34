/* An object may have thousands of members, so those of the target and the patch are matched by
 * sorting them together. */
#include "proto/data/merge_patch.h"

#include "proto/data/scanner.h"

#include <stdlib.h>

/* A member of either object, and what is written in its place. With neither value, nothing is. */
typedef struct merged_member {
    aabb_text name;
    aabb_text old, patch; /* each is empty if there is none */
    size_t place;
} merged_member;

typedef struct merged_object {
    merged_member *members; /* the target's, and then the patch's */
    size_t count;
} merged_object;

static size_t count_members(aabb_text data) {
    size_t count = 0;
    data_member member;
    for (data_scanner scanner = data_scanner_of(data); data_scanner_next(&scanner, &member);) {
        count++;
    }
    return count;
}

static void add_members(merged_object *self, aabb_text data, bool is_patch) {
    data_member member;
    for (data_scanner scanner = data_scanner_of(data); data_scanner_next(&scanner, &member);) {
        merged_member *added = &self->members[self->count];
        *added = (merged_member){member.name, .place = self->count};
        *(is_patch ? &added->patch : &added->old) = member.value;
        self->count++;
    }
}

static int compare_places(const void *a, const void *b) {
    const size_t first = ((const merged_member *)a)->place;
    const size_t second = ((const merged_member *)b)->place;
    return (first > second) - (first < second);
}

static int compare_names(const void *a, const void *b) {
    const int order =
        aabb_text_compare(((const merged_member *)a)->name, ((const merged_member *)b)->name);
    return order != 0 ? order : compare_places(a, b);
}

/* Gives the first of some members with one name the last of their values, and empties the rest. */
static void join_namesakes(merged_member *first, const merged_member *end) {
    for (merged_member *other = first + 1; other != end; other++) {
        if (other->patch.length > 0) {
            first->patch = other->patch;
        } else {
            first->old = other->old;
        }
        other->old = other->patch = (aabb_text){0};
    }
}

static void match_members(const merged_object *self) {
    const merged_member *end = self->members + self->count;
    qsort(self->members, self->count, sizeof *self->members, compare_names);
    for (merged_member *first = self->members, *next = first; first != end; first = next) {
        while (next != end && aabb_text_equals(next->name, first->name)) {
            next++;
        }
        if (next[-1].patch.length > 0) {
            join_namesakes(first, next);
        }
    }
    qsort(self->members, self->count, sizeof *self->members, compare_places);
}

static bool is_written(const merged_member *member) {
    return member->patch.length > 0 ? !aabb_text_equals(member->patch, TEXT("null"))
                                    : member->old.length > 0;
}

static void write_members(const merged_object *self, arena *memory, buffer *out) {
    aabb_text separator = {0};
    for (const merged_member *each = self->members; each != self->members + self->count; each++) {
        if (!is_written(each)) {
            continue;
        }
        buffer_append(out, separator);
        buffer_append(out, each->name);
        buffer_append_char(out, ':');
        if (each->patch.length > 0) {
            merge_patch_apply(each->old, each->patch, memory, out);
        } else {
            buffer_append(out, each->old);
        }
        separator = TEXT(",");
    }
}

void merge_patch_apply(aabb_text target, aabb_text patch, arena *memory, buffer *out) {
    if (!data_is_object(patch)) {
        buffer_append(out, patch);
        return;
    }
    const size_t count = count_members(target) + count_members(patch);
    merged_object merged = {.members = arena_alloc(memory, count * sizeof *merged.members)};
    if (!merged.members) {
        out->failed = true;
        return;
    }
    add_members(&merged, target, false);
    add_members(&merged, patch, true);
    match_members(&merged);
    buffer_append_char(out, '{');
    write_members(&merged, memory, out);
    buffer_append_char(out, '}');
}
