/* The store that several daemons share, on PostgreSQL. Beyond store.h, it gives them a write lock
 * for each set, and lets them follow each other's writes. Safe on any thread, a session on one at a
 * time.
 *
 * Each daemon has its own copy of a set that is not durable, with its own revisions. So the mark of
 * a checkpoint is when a client last wrote to that copy, by store_clock_us, or 0 if none has. The
 * store keeps the checkpoint with the latest mark, and only among equals that of the latest
 * revision.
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

/* Does what store.h says of `tidy`, which for this store does nothing. Also sets the store's clock.
 */
bool shared_tidy(store *base);

/* A view of the store for a second committer, whose commits do not wait for a standby. It has only
 * `commit`, `discard` and `tidy`, and lasts as long as the store. */
store *shared_unreplicated(store *base);

/* set->revision is the one that the figures are of. */
typedef bool shared_listed_visitor(void *context, const stored_set *set, set_figures figures,
                                   problem *error);

/* Visits the sets whose names have the prefix, by name, while it holds no session. It reads records
 * only the first time that it meets a durable set that format 1 wrote last. If that set is damaged
 * or too large for memory, it is logged, and listed with no boxes. */
bool shared_list(store *base, aabb_text prefix, shared_listed_visitor *visit, void *context,
                 problem *error);
/* For the holder of sets that are not durable: has them listed with these figures, at their
 * `revision`. It passes over a set whose mark has changed or whose row is locked, and says so in
 * `passed_over`, which is NULL or has `count` places. A crash of the database may undo it. */
bool shared_store_figures(store *base, const stored_set *sets, const set_figures *figures,
                          size_t count, bool *passed_over, problem *error);

typedef struct shared_session shared_session;

/* Sessions for writing never use up the connections, so the holder of one may wait for a session
 * for reading. NULL, with the problem. */
shared_session *shared_begin(store *base, bool for_writing, problem *error);
/* Lets go of its lock, if it has one. If `written` is not NULL, tells every daemon that this set
 * has changed; a revision of 0 stands for any change but one to its boxes. */
void shared_end(shared_session *session, const stored_set *written);

/* What the store has under a name. */
typedef struct stored_state {
    bool exists;
    stored_set set;         /* but for its name */
    uint64_t base_revision; /* of its last whole record */
    bool has_diverged;      /* it has the `known` set, but without that revision as it is known */
    uint64_t set_count;     /* of all sets, if this one does not exist */
} stored_state;

/* `known` is the name, with what the caller has of it. A session for writing first waits for
 * the write lock on that name, and has it until it ends or has been idle for ten seconds. A commit
 * that has lost the lock fails, since its revision does not follow. Also sets the store's clock. */
bool shared_get_state(shared_session *session, const stored_set *known, stored_state *state,
                      problem *error);
/* The records after that revision, up to set->revision; or from the last whole one if those are no
 * longer kept, as for revision 0. */
bool shared_read(shared_session *session, const stored_set *set, uint64_t after,
                 store_piece_visitor *visit, void *context, problem *error);
/* Visits the reply under that key, if there is one, once it is as safe as a commit's. */
bool shared_find_reply(shared_session *session, aabb_text key, store_reply_visitor *visit,
                       void *context, problem *error);

typedef void shared_notification_visitor(void *context, aabb_text name, uint64_t revision);

/* A session that only hears what shared_end tells. NULL, with the problem. */
shared_session *shared_subscribe(store *base, problem *error);
/* Waits that long at most, and visits what has been told. False once the connection is lost. */
bool shared_listen(shared_session *session, int timeout_ms, shared_notification_visitor *visit,
                   void *context);
void shared_unsubscribe(shared_session *session);

#endif
