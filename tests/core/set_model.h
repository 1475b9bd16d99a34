/* A plain model of a set's content, over a fixed list of ids, to compare the real thing with.
 *
 * Every expect_ function fails the running test. */
#ifndef TESTS_CORE_SET_MODEL_H
#define TESTS_CORE_SET_MODEL_H

#include "tests/support/random.h"

#include <aabb/draft.h>

enum {
    MODEL_IDS = 1200
};

typedef enum id_style {
    IDS_DECIMAL,
    IDS_ANY_BYTES,
    IDS_LONG_PREFIX,   /* up to 256 bytes, differing only near the end */
    IDS_FOLDERS,       /* a short difference, a long common part, and a difference again */
    IDS_ZEROS_AND_FFS, /* like the padding of a short id, and of a node's unused slots */
    IDS_NESTED,        /* many are prefixes of others */
    ID_STYLES,
} id_style;

/* Distinct ids in ascending order. */
typedef struct id_list {
    aabb_text id[MODEL_IDS];
    char bytes[MODEL_IDS][AABB_ID_MAX_BYTES];
} id_list;

/* The list lasts until the next call. */
const id_list *id_list_of(id_style style, rng *random);

/* A value: copy it to remember a state. Zero all but `ids` for an empty set. */
typedef struct set_model {
    const id_list *ids;
    struct model_item {
        uint32_t put;   /* decides all but the box; 0 for an absent id */
        uint32_t write; /* decides the box, and is new with each put or move */
    } item[MODEL_IDS];
} set_model;

/* Each changes the model and does the same to the draft or load, whose status it returns. */
aabb_status model_put(set_model *model, aabb_draft *draft, size_t index);
aabb_status model_add(set_model *model, aabb_load *load, size_t index);
/* Random puts, moves and deletes, until one runs out of memory. */
aabb_status model_edit(set_model *model, aabb_draft *draft, rng *random, unsigned edits);
/* Replaces or upserts with about `count` random items, in no order. */
aabb_status model_load(set_model *model, aabb_draft *draft, rng *random, unsigned count,
                       bool replace);

/* Commits a draft of random edits. */
void model_commit(set_model *model, aabb_set *set, rng *random, unsigned edits);
/* A set at revision 1 that holds the first `count` ids, as the model then does. */
aabb_set *model_set_new(set_model *model, const id_list *ids, size_t count);

void expect_content(const aabb_version *version, const set_model *model);
void expect_diff(const aabb_version *before, const set_model *model_before,
                 const aabb_version *after, const set_model *model_after);

#endif
