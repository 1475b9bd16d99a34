/* Describes plain C values, so that a codec can read and write them and the OpenAPI document can
 * tell of them, while the code that uses the values knows of neither.
 *
 * Descriptions are static and never change, so any thread may use them. */
#ifndef PROTO_SCHEMA_TYPE_H
#define PROTO_SCHEMA_TYPE_H

#include "proto/base/arena.h"
#include "proto/base/array.h"
#include "proto/base/problem.h"

/* Where in a request a value came from. Only the codec that read the request can look inside, which
 * it does to give a problem its pointer. It lives in the request's arena. A value that was sent
 * always has one, so NULL also says that it was not. */
typedef struct origin origin;

/* Each kind names the C type that holds it. Decoded text and arrays live in the request's arena. */
typedef enum value_kind {
    VALUE_OBJECT,   /* a struct, laid out by `members` */
    VALUE_BOOLEAN,  /* bool */
    VALUE_NUMBER,   /* double: finite in a request, and in a reply NaN for none */
    VALUE_INTEGER,  /* int64_t */
    VALUE_REVISION, /* int64_t: an integer that may travel as its decimal string */
    VALUE_BITS,     /* uint32_t, which a request may give as a negative number */
    VALUE_TEXT,     /* aabb_text */
    VALUE_DATA,     /* aabb_text: the user's own JSON, compact, or empty for none */
    VALUE_VECTOR,   /* aabb_vec, with NaN for none; `members` are its form as an object */
    VALUE_ARRAY,    /* array, of `element` */
    VALUE_WORD,     /* int: the index of one of `words` */
    VALUE_NOTHING,  /* none: whatever a request gives is ignored, and a reply has null */

    /* In requests only. */
    VALUE_ID,       /* aabb_text, which may be given as a whole number */
    VALUE_TRUE,     /* none: a request must give true or 1 */
    VALUE_WORD_SET, /* word_set, from an array of `element` */
    VALUE_MATRIX,   /* aabb_matrix; `members` are its form as an object */
    VALUE_HULL,     /* aabb_box, from an array of `element`, which is a vector */
    VALUE_PATTERN,  /* a pointer to a data_pattern, from an object of the user's own names */
    VALUE_VARIANT,  /* a pointer to the struct of the case that one of `words` names */
    VALUE_COLUMNS,  /* a pointer to input_columns, for members of the object that has this one */

    /* In replies only. */
    VALUE_SEQUENCE, /* sequence, of `element` */
    VALUE_MAP,      /* array, of map_entry, whose values are of `element` */
    VALUE_FAILURE,  /* step_failure */
    VALUE_CELLS,    /* cell_pieces, of `element` */

    VALUE_KIND_COUNT
} value_kind;

typedef struct value_type value_type;
typedef struct members members;

typedef enum member_presence {
    PRESENCE_OPTIONAL, /* null is the same as leaving it out */
    PRESENCE_REQUIRED,
    PRESENCE_NULLABLE, /* it must be named, but null gives the default, such as an empty list */
} member_presence;

/* Whether a request may give a member as a column, with a cell for each row. */
typedef enum column_use {
    COLUMN_NEVER,
    COLUMN_OF_VALUES,
    COLUMN_WITH_NULLS, /* a cell that is null leaves its row the default */
} column_use;

/* One line of an object's table, which ends with {0}. A line with no name includes a group: another
 * object, whose members count as this one's own. */
typedef struct member {
    const value_type *type;
    aabb_text name;       /* in snake case, and terminated */
    size_t offset, bytes; /* of its field */
    member_presence presence;
    column_use column;
    /* In a reply, the bit that says whether an optional member is there. A struct that has such
     * members starts with an `unsigned` of those bits. */
    unsigned when;
    unsigned tags; /* for rules that go by a kind of member and not by name */
    const char *doc;
} member;

/* These macros start a line, as in
 *
 *     {OPTIONAL("limit", pairs_request, limit, limit_type), .doc = "The most pairs."}
 *
 * The first three have no field: they are of the whole struct, or of a table that only describes.
 */
#define MAYBE(text, of_type) .name = {text, sizeof(text) - 1}, .type = &(of_type)
#define ALWAYS(text, of_type) MAYBE(text, of_type), .presence = PRESENCE_REQUIRED
#define INCLUDE(group) .name = {NULL, 0}, .type = &(group)

#define FIELD(owner, field)                                                                        \
    .offset = offsetof(owner, field), .bytes = sizeof(((owner *)NULL)->field)
#define OPTIONAL(text, owner, field, of_type) MAYBE(text, of_type), FIELD(owner, field)
#define REQUIRED(text, owner, field, of_type) ALWAYS(text, of_type), FIELD(owner, field)
#define NULLABLE(...) OPTIONAL(__VA_ARGS__), .presence = PRESENCE_NULLABLE
#define GROUP(owner, field, group) INCLUDE(group), FIELD(owner, field)

/* A table that is written where it is used. */
#define MEMBERS(...) ((const member[]){__VA_ARGS__, {0}})

typedef struct word_list {
    size_t count;
    const char *const *fixed;
    /* In place of `fixed`, for the names of another table. NULL for one that is not on offer. */
    const char *(*at)(size_t index);
} word_list;

#define COUNT_OF(table) (sizeof(table) / sizeof *(table))
#define WORDS(table) .words = {.count = COUNT_OF(table), .fixed = (table)}

static inline const char *word_at(const word_list *words, size_t index) {
    return words->fixed ? words->fixed[index] : words->at(index);
}

/* Bit i stands for word i. */
typedef struct word_set {
    unsigned chosen;
    unsigned offered; /* set by the defaults: a request may choose no others */
} word_set;

/* Encodes `count` values that lie `stride_bytes` apart as a piece of a reply's column, and appends
 * them to it. Safe on any thread. */
typedef void cell_writer(buffer *piece, const value_type *type, const void *first,
                         size_t stride_bytes, size_t count);

/* A column of a reply, as the pieces that a sink's cell_writer has filled. */
typedef struct cell_pieces {
    const buffer *first;
    size_t stride_bytes, count;
} cell_pieces;

/* Appends them all, less the first `skip_bytes` of the first that is not empty. */
void cell_pieces_join(const cell_pieces *pieces, size_t skip_bytes, buffer *out);

#define CELLS_OF(type) ((const value_type){.kind = VALUE_CELLS, .element = &(type)})

/* Takes the values of a reply and encodes them. Its owner embeds it as the first member of a larger
 * struct. One thread at a time. */
typedef struct value_sink {
    /* Borrows the value for the call. False only if a sequence in it failed; a lack of memory shows
     * in the buffer that is written. */
    bool (*put)(struct value_sink *self, const value_type *type, const void *value);
    /* Takes back the value that was put last. Only the sink of a sequence's elements has it. */
    void (*retract)(struct value_sink *self);
    cell_writer *write_cells;
} value_sink;

static inline bool sink_put(value_sink *sink, const value_type *type, const void *value) {
    return sink->put(sink, type, value);
}

/* A list whose elements are made one at a time, as it is written, so that it needs no memory and
 * can stop at a limit. */
typedef struct sequence {
    /* Called once. Puts each element, or sets the problem and returns false. */
    bool (*produce)(const void *source, value_sink *elements);
    const void *source;
} sequence;

typedef struct map_entry {
    aabb_text key;
    array value;
} map_entry;

#define NO_ROW SIZE_MAX

/* The part of a request that a problem is about. */
typedef struct fault_place {
    const origin *value; /* NULL if none is known */
    size_t row;          /* if the value is a column; otherwise NO_ROW */
} fault_place;

/* The problem of one step of a batch, in a reply that goes on without it. Its place is given in
 * stages, since searching the whole request for each of many would take n squared. */
typedef struct step_failure {
    problem *error;
    const origin *steps; /* the array */
    size_t index;
    const origin *step;
    fault_place fault; /* the step, or a part of it */
} step_failure;

/* An object in which one member, the tag, says what the others may be. */
typedef struct variant {
    const char *tag;
    /* A case's table is these two groups, of one struct. */
    const value_type *(*body)(size_t index);
    const value_type *(*options)(size_t index);
    /* Makes that struct, with its defaults. NULL without memory. */
    void *(*start)(size_t index, const origin *where, arena *memory);

    const char *case_suffix; /* a case's schema is named by its word and then this */
    unsigned refused_tags;   /* of the body's members that the options' rule refuses */
} variant;

/* What an op does with a set that its request names. */
typedef enum set_use {
    SET_USE_NONE,
    SET_USE_SEARCH,
    SET_USE_COPY,
} set_use;

/* One place where a request names a set. */
typedef struct set_mention {
    const struct set_mention *next;
    aabb_text name;
    set_use use;
} set_mention;

struct value_type {
    value_kind kind;
    set_use set_use; /* of a text that keeps its origin, if it names a set */
    size_t bytes;    /* of its C value, if the kind does not say */

    /* The bounds of a number or of the length of a text, or `most` for the count of an array; none
     * if both are 0. Those of a text are only described: its `check` enforces them. */
    double least, most;
    problem_kind excess;  /* for an integer above `most`, if that is not bad_value */
    const char *expected; /* what a number or a text must be, for messages */
    word_list words;
    bool by_index; /* a word may also be given as its index */
    const value_type *element;
    const variant *variant;

    const member *members;
    /* A table of the members that only its other forms have, as engines write them. They have no
     * fields and no groups, and are ignored unless the rule reads them. A request that sends none
     * pays nothing for them. */
    const member *other_members;
    /* Of a vector or an object: reads its form as one string, which is terminated, or fails as
     * `check` does. */
    bool (*read_text)(aabb_text text, void *value, problem *error);
    const void *defaults; /* the struct before any member is read; NULL for zeros */
    /* Runs once the table's members are read: refuses what does not go together, and completes the
     * struct. Fails as in members.h. */
    bool (*rule)(members *in, void *value);
    /* Of a group: with none of its members sent, nothing is missing and no rule has work to do. */
    bool is_optional;

    /* For any other kind: false, with the problem, if the value that was read will not do. */
    bool (*check)(const void *value, problem *error);
    size_t origin_offset;               /* where the value keeps its own origin; 0 if it does not */
    bool (*is_null)(const void *value); /* of an object in a reply, if it can be */
    /* In a reply, each member has a `when` of its own, so writing can end with the last bit. */
    bool is_sparse;

    /* Of a vector or an object that a packed column can hold: a table of its doubles, in order. */
    const member *numbers;
    /* What those must also pass, in a request. It is like `check`, and optional. */
    bool (*check_numbers)(const void *value, problem *error);

    /* The rest is for the OpenAPI document alone. */
    const char *name; /* which clients' types are called by; NULL to describe it where it is used */
    const char *reduced_name; /* of a group, without the members that a variant refuses */
    const char *doc;
    const char *pattern;
    const member *rows_members; /* of an op's reply: what it has besides, for rows */
    /* What it is described as, in place of its kind and members. The main form is first. */
    const value_type *const *forms;
    const value_type *const *other_forms; /* as engines write it; they may overlap `forms` */
    const char *schema; /* or, if nothing else fits, JSON Schema keywords, with ' for " */
};

#define FORMS(...) ((const value_type *const[]){__VA_ARGS__, NULL})

static inline bool type_is_bounded(const value_type *type) {
    return type->least != 0 || type->most != 0;
}

size_t type_bytes(const value_type *type);
/* How many numbers a value takes in a packed column; 0 if that cannot hold it. */
size_t type_number_count(const value_type *type);
/* Gives a value of the type its defaults. */
void type_set_defaults(const value_type *type, void *value);

/* Names are so short that calling strcmp would cost more than comparing them. */
static inline bool names_are_equal(const char *a, const char *b) {
    for (; *a == *b; a++, b++) {
        if (*a == '\0') {
            return true;
        }
    }
    return false;
}

/* The line of that name in a table or its groups, or NULL. Adds the lines that come before it to
 * `rank`. */
const member *table_find(const member *table, const char *name, unsigned *rank);

static inline bool type_has_member(const value_type *type, const char *name) {
    return table_find(type->members, name, &(unsigned){0}) != NULL;
}

#endif
