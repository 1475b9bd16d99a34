/* Where sets outlive the process. A store keeps, for each set, its options and a log of records: a
 * whole one, which is a snapshot, and then one for each later revision. What a record's
 * bytes mean is the business of effects.h.
 *
 * A store checksums its records, and reports damage rather than return less than it was
 * given. It serves one thread at a time, and its calls block. */
#ifndef SERVER_STORE_STORE_H
#define SERVER_STORE_STORE_H

#include "proto/base/body_form.h"
#include "proto/base/limits.h"
#include "proto/call/set_info.h"

/* A macro's value as a string literal, for SQL. */
#define STORE_QUOTED(macro) STORE_QUOTED_AS_IS(macro)
#define STORE_QUOTED_AS_IS(text) #text

typedef struct stored_set {
    uint64_t id; /* from store_new_id; a set that is dropped and made again gets another */
    aabb_text name;
    set_options options;
    uint64_t revision;
    /* From store_new_id, for a shared store alone: it tells this revision from another of the same
     * number, which a failover can leave. For a set that is not durable it changes with the holder
     * instead, and a checkpoint under an earlier one is garbage. */
    uint64_t mark;
    /* When it is read: the least number that its next revision may have, or 0. It is above every
     * number that the set may have given out and lost, as by a restore from a backup. */
    uint64_t next_revision;
} stored_set;

/* A record too large for one write is sent ahead as a run of parts, which mean nothing until the
 * record that names them is committed. */
typedef struct stored_record {
    bool whole;          /* it replaces the content, which makes all earlier records garbage */
    uint64_t run;        /* from store_new_id; 0 if there are no parts */
    uint32_t part_count; /* numbered from 0 */
    aabb_text bytes;     /* what follows the parts; may be empty */
} stored_record;

/* The reply to a write that had an Idempotency-Key. */
typedef struct stored_reply {
    aabb_text key;
    uint64_t fingerprint; /* of the request */
    aabb_text body;       /* empty once it has been given up for room */
    aabb_text set;        /* the name of the set that was written; empty if that is not known */
    uint64_t revision;    /* of the write; 0 if that is not known */
    int64_t keep_ms;      /* how much longer it must be kept, whatever the wall clock does */
    body_form form;       /* of the body, which may have any bytes */
} stored_reply;

typedef enum store_verb {
    STORE_NOTHING,
    STORE_CREATE,    /* `set`; `record`, taken as whole, is its content at set.revision */
    STORE_CONFIGURE, /* set.options */
    STORE_DROP,
    STORE_APPEND,     /* `record` takes the set from set.revision - 1 - skipped to set.revision */
    STORE_SNAPSHOT,   /* a whole `record` for set.revision, which is stored already. If the set is
                         gone or has a later whole record, this one is garbage, and no failure. */
    STORE_CHECKPOINT, /* a whole `record` of a set that is not durable, at set.revision, in place
                         of its last. If the set is gone or has a later revision, this one is
                         garbage, and no failure. */
    STORE_HANDOVER,   /* for a shared store alone: a checkpoint at exactly set.revision, with which
                         the holder gives the set up. Garbage too if the set's mark has changed. */
    STORE_PART,       /* record.bytes is part number record.part_count of record.run */
} store_verb;

/* What a shared store says of one append or creation, in a commit that has succeeded. */
typedef struct store_receipt {
    /* The append was left out with its reply, and the rest of the commit went on: it did not follow
     * what is stored, another daemon is writing the set, or its key has been used. */
    bool has_conflict;
    /* No other daemon had a copy of the set, at some moment after the commit could be seen. */
    bool is_only_copy;
} store_receipt;

/* What only a shared store needs of a write. Other stores ignore it. */
typedef struct shared_write {
    set_figures figures;    /* of the set as a creation, an append or a handover leaves it */
    uint64_t previous_mark; /* of the revision that an append follows */
    uint64_t copy_id;       /* of this daemon's copy of a durable set that it creates */
    bool has_lock;          /* this daemon has the set's write lock, and has looked up the key */
    aabb_text keys;         /* for the next holder, in a handover */
    store_receipt *receipt; /* optional; without it, a conflict fails the whole commit */
} shared_write;

/* Everything in it is borrowed. */
typedef struct store_write {
    struct store_write *next;
    store_verb verb;
    stored_set set;
    stored_record record;
    const stored_reply *reply; /* optional; replaces any under the same key */
    uint64_t skipped;          /* revision numbers that an append passes over */
    bool only_deletes;         /* so it is taken even when the store is nearly full */
    shared_write shared;
} store_write;

/* A part or the end of a record. */
typedef struct stored_piece {
    uint64_t revision;
    bool whole;
    bool may_be_pruned; /* a box that it deletes may have been taken out of the earlier pieces */
    aabb_text bytes;
    uint64_t mark; /* as in stored_set */
} stored_piece;

/* Visitors borrow what they are given. They return false, with the problem, to stop. */
typedef bool store_set_visitor(void *context, const stored_set *set, problem *error);
typedef bool store_piece_visitor(void *context, const stored_piece *piece, problem *error);
typedef bool store_reply_visitor(void *context, const stored_reply *reply, problem *error);

/* Is told of damage that reading goes past. `set` names the set that is lost to it, or is empty. */
typedef struct store_damage_listener {
    void (*visit)(void *context, aabb_text set, const problem *damage);
    void *context;
} store_damage_listener;

typedef struct store store;

typedef struct store_methods {
    /* The visitor may call `read`. */
    bool (*each_set)(store *self, store_set_visitor *visit, void *context, problem *error);
    /* The set's records in order, from its last whole one to set->revision. */
    bool (*read)(store *self, const stored_set *set, store_piece_visitor *visit, void *context,
                 problem *error);
    /* Those that are still to be kept, soonest to expire first. */
    bool (*each_reply)(store *self, store_reply_visitor *visit, void *context, problem *error);

    /* Applies a list of writes, all or none, and returns once they would survive a power cut. After
     * storage_full, unavailable or out_of_memory none was applied. After outcome_unknown all or
     * none were: the embedded store goes on as if none, unless it restarts before another commit.
     */
    bool (*commit)(store *self, const store_write *writes, problem *error);
    /* Says that no record will name this run. Cannot fail. */
    void (*discard)(store *self, uint64_t run);
    /* Called between commits. Removes a few milliseconds' worth of garbage and expired replies, and
     * gives space back. Costs next to nothing when there is none. Returns whether to call again at
     * once. */
    bool (*tidy)(store *self);
    void (*close)(store *self);
} store_methods;

struct store {
    const store_methods *methods;
    bool is_shared; /* for start-up alone, which chooses a placement by it; see shared.h */
    /* For start-up alone: the highest revision at which a set was dropped, or 0 if that is not
     * known. A new set must start above it, even if the clock has been set back. */
    uint64_t last_dropped_revision;
};

/* The rest is safe on any thread. */

/* The `tidy` of a store that does none between commits. */
bool store_tidy_nothing(store *self);

/* A random number from 1 to INT64_MAX. */
uint64_t store_new_id(void);

/* The time that deadlines and first revisions go by: this machine's, until a shared store sets it
 * to the database's. Steps of this machine's clock then no longer move it. */
int64_t store_clock_us(void);
/* The database's clock showed `read_us` at some moment since `asked_at_ns`, by clock_steady_ns. The
 * store's clock moves only if that proves it wrong, so a slow reply changes nothing. */
void store_clock_correct(int64_t read_us, int64_t asked_at_ns);

static inline int64_t store_clock_ms(void) {
    return store_clock_us() / 1000;
}

/* These go on with a CRC-32, which starts at 0. A number counts as its 8 little-endian bytes, and
 * bytes as their length and then themselves. */
uint32_t store_checksum_number(uint32_t sum, uint64_t number);
uint32_t store_checksum_bytes(uint32_t sum, aabb_text bytes);

/* A store takes any name, but the engine has room only for valid ones. False, with the problem. */
bool store_check_set_name(aabb_text name, problem *error);

/* These set the problem and return false. That of the first `is_damage`. */
__attribute__((format(printf, 2, 3))) bool store_damaged(problem *error, const char *format, ...);
bool store_too_new(problem *error, int64_t format, int known_format);

#endif
