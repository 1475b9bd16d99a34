/* The store that several daemons share, on PostgreSQL. Beyond store.h, it gives them a write lock
 * for each set, knows which of them have a copy of each, and gives a set that is not durable one
 * holder. daemons.h has their leases and messages. Safe on any thread, a session on one at a time.
 *
 * Every call blocks, but gives up after a few seconds without progress. */
#ifndef SERVER_STORE_SHARED_H
#define SERVER_STORE_SHARED_H

#include "server/store/store.h"

/* Creates or migrates the schema if need be. The URL is borrowed, and never quoted. NULL, with a
 * problem for the operator to read. Its `is_shared` is true, and such a store is what the rest here
 * takes. */
store *shared_store_open(const char *url, size_t max_sessions, problem *error);
/* Opens it as it is at this moment, in any format up to this version's, and creates and changes
 * nothing. Only `each_set`, `read`, `each_reply` and `close` are of use. Fails if the database has
 * no store. */
store *shared_store_open_read_only(const char *url, problem *error);

/* Whether a later version has migrated the store since it was opened. Every call then fails, and
 * no set in memory may be served. It does not block. */
bool shared_is_too_new(store *base);

/* Does what store.h says of `tidy`, which for this store does nothing. It also ends the sessions of
 * daemons that have gone silent, and closes spare connections. One thread at a time. */
bool shared_tidy(store *base);

/* A view of the store for a second committer, whose commits do not wait for a standby. It has only
 * `commit`, `discard` and `tidy`, and lasts as long as the store. */
store *shared_unreplicated(store *base);

/* set->revision is the one that the figures are of. */
typedef bool shared_listed_visitor(void *context, const stored_set *set, set_figures figures,
                                   problem *error);

typedef struct shared_lister {
    shared_listed_visitor *visit;
    void (*make_room)(void *context); /* optional; for a set whose records must be read */
    void *context;
} shared_lister;

/* Visits the sets whose names have the prefix, by name, while it holds no session. It reads records
 * only the first time that it meets a durable set that format 1 wrote last. If that set is damaged
 * or too large for memory, it is logged, and listed with no boxes. */
bool shared_list(store *base, aabb_text prefix, const shared_lister *lister, problem *error);
/* For the holder of sets that are not durable: has them listed with these figures, at their
 * `revision`. It passes over a set whose mark has changed or whose row is locked, and says so in
 * `passed_over`, which is NULL or has `count` places. A crash of the database may undo it. */
bool shared_store_figures(store *base, const stored_set *sets, const set_figures *figures,
                          size_t count, bool *passed_over, problem *error);

typedef struct shared_session shared_session;

/* Sessions for writing never use up the connections, so the holder of one may wait for a session
 * for reading. NULL, with the problem. */
shared_session *shared_begin(store *base, bool for_writing, problem *error);
/* Lets go of its lock, if it has one. */
void shared_end(shared_session *session);

/* What a look does about a set that is not durable. */
typedef enum shared_claim {
    CLAIM_NOTHING,
    CLAIM_TAKE,    /* this daemon becomes its holder, unless one with a lease has it */
    CLAIM_ASK,     /* the same, but such a holder is asked to hand it over */
    CLAIM_PASS_ON, /* this daemon has no copy, so if it is the holder, whoever asked becomes that */
} shared_claim;

/* A set's name as a plain value. */
typedef struct set_name {
    size_t length;
    char bytes[LIMIT_SET_NAME_BYTES];
} set_name;

static inline set_name set_name_of(aabb_text text) {
    set_name name = {.length = text.length};
    memcpy(name.bytes, text.bytes, text.length);
    return name;
}

static inline aabb_text set_name_text(const set_name *name) {
    return (aabb_text){name->bytes, name->length};
}

/* A set as one daemon has it in memory. */
typedef struct shared_copy {
    set_name name;
    uint64_t id;     /* from store_new_id; a set that is loaded again is another copy */
    uint64_t set_id; /* 0 until it has been loaded */
    uint64_t revision, mark;
} shared_copy;

/* What the store has under a name. */
typedef struct stored_state {
    bool exists;
    stored_set set; /* but for its name */
    bool has_figures;
    set_figures figures; /* of set.revision */
    uint64_t set_count; /* of all sets, if this one does not exist and the session is for writing */

    /* Of a durable set. */
    uint64_t base_revision; /* of its last whole record */
    bool has_diverged;      /* it is the known set, but without that revision as it is known */
    bool is_only_copy;      /* no other daemon has one */

    /* Of a set that is not durable. */
    bool is_held_here;
    bool is_wanted;      /* by another daemon */
    bool is_handed_over; /* its record has exactly set.revision, which no holder has gone past */
    /* That record is from before a failover or a restore, which may have lost a later holder. */
    bool may_be_superseded;
} stored_state;

/* Looks at the set of the copy's name. If that is durable, the copy is first put on record, so that
 * every write that the look does not show will be announced to this daemon.
 *
 * A session for writing first waits for the write lock on that name, and has it until it ends. A
 * commit that has lost the lock fails, since its revision does not follow. */
bool shared_look(shared_session *session, const shared_copy *known, shared_claim claim,
                 stored_state *state, problem *error);
/* For the holder of a set that `is_handed_over`, before it first serves it. Until then the handover
 * outlasts this daemon. Appends what the last holder gave as its `keys`. */
bool shared_accept_handover(shared_session *session, const stored_set *set, buffer *keys,
                            problem *error);
/* The records after that revision, up to set->revision; or from the last whole one if those are no
 * longer kept, as for revision 0. */
bool shared_read(shared_session *session, const stored_set *set, uint64_t after,
                 store_piece_visitor *visit, void *context, problem *error);
/* Visits the reply under that key, if there is one, once it is as safe as a commit's. */
bool shared_find_reply(shared_session *session, aabb_text key, store_reply_visitor *visit,
                       void *context, problem *error);

/* Is given the place of a copy in the list, with `exists`, `set` and `is_wanted` of its state. */
typedef void shared_state_visitor(void *context, size_t place, const stored_state *state);

/* A look at many copies at once, which claims nothing. */
bool shared_look_at_all(store *base, const shared_copy *copies, size_t count,
                        shared_state_visitor *visit, void *context, problem *error);
/* Takes copies off the record. Only their names and ids count. */
bool shared_forget(store *base, const shared_copy *copies, size_t count, problem *error);

#endif
