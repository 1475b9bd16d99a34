/* Which members one object of a request has, for the rules between them. A codec fills it in.
 *
 * A function here that refuses something sets the problem, notes where the fault lies, and returns
 * false. One thread at a time. */
#ifndef PROTO_SCHEMA_MEMBERS_H
#define PROTO_SCHEMA_MEMBERS_H

#include "proto/schema/columns.h"

enum {
    /* In the table of one object, with its groups. */
    MEMBERS_MAX = 64,
    /* The first rank of a type's `other_members`, which so come after all the rest. */
    RANK_OF_OTHERS = MEMBERS_MAX,
};

/* Reads values for a rule. The codec embeds it as the first member of a larger struct. */
typedef struct value_source {
    /* False with the problem, which has its pointer. */
    bool (*read)(struct value_source *self, const origin *sent, const value_type *type,
                 void *value);
} value_source;

typedef struct sent_member {
    const member *line;
    const char *spelling; /* the client's */
    const origin *value;
    unsigned rank; /* of its line, among those of the table and its groups */
    bool is_null;
    input_column *column; /* if it came as one; its field then keeps its default */
} sent_member;

struct members {
    const origin *object;
    value_source *source;
    arena *memory; /* the request's */
    problem *error;
    const origin *each; /* the value that holds its columns, if it has any */
    input_columns *columns;

    /* After a refusal: the value at fault and the name that it lacks, either of which may be NULL.
     */
    const origin *fault;
    const char *missing;

    size_t count;
    sent_member sent[MEMBERS_MAX]; /* by rank */
};

/* With none sent yet. It leaves `sent` alone, which is too large to clear for every object. */
static inline void members_start(members *self, const origin *object, value_source *source,
                                 arena *memory, problem *error) {
    self->object = object;
    self->source = source;
    self->memory = memory;
    self->error = error;
    self->each = NULL;
    self->columns = NULL;
    self->fault = NULL;
    self->missing = NULL;
    self->count = 0;
}

/* NULL if the request does not name it, even as null. */
static inline const sent_member *members_named(const members *in, const char *name) {
    for (const sent_member *each = in->sent; each != in->sent + in->count; each++) {
        if (names_are_equal(each->line->name.bytes, name)) {
            return each;
        }
    }
    return NULL;
}

/* NULL if it is absent or null. */
static inline const origin *members_given(const members *in, const char *name) {
    const sent_member *sent = members_named(in, name);
    return sent && !sent->is_null ? sent->value : NULL;
}

/* Whether it names any of its type's `other_members`. */
static inline bool members_have_others(const members *in) {
    return in->count > 0 && in->sent[in->count - 1].rank >= RANK_OF_OTHERS;
}

/* Reads a member into `value`, which is left alone if it is absent or null. Not for a column. */
bool members_read(members *in, const char *name, void *value);

/* The argument of the functions below that take several names. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

bool members_any_given(const members *in, const char *const *names);

/* All of them must be given. */
bool members_require(members *in, const char *const *names);
/* That line of a table must be as its `presence` says. */
bool members_check_presence(members *in, const member *line);
/* Exactly one must be given. Its index goes in `chosen`, unless that is NULL. */
bool members_choose(members *in, const char *const *names, int *chosen);
/* None may be given, since they do not go with `rival`, which names the reason. */
bool members_forbid(members *in, const char *const *names, const char *rival);
bool members_forbid_tagged(members *in, unsigned tags, const char *rival);

/* For a rule on the value of that member, which is given. `check` is like a type's, and sees `part`
 * of the struct: now, or if the member is a column, later, as each row has it. */
bool members_check_value(members *in, const char *name, const void *part,
                         bool (*check)(const void *part, problem *error));

/* For a problem that is already set: the fault is that member, or with NULL the whole object. */
bool members_point_at(members *in, const char *name);
/* Sets a bad_value, and points at it in the same way. */
bool members_refuse(members *in, const char *name, const char *detail);

#endif
