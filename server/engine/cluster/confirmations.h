/* Holds an answer back until no other daemon could give an earlier one.
 *
 * Before a task that has read or written a revision is finished, that revision is announced to the
 * daemons that have a copy of the set, and each confirms that it will catch up before it next
 * answers. Reads take part as well as writes, or two of them could see a write and then miss it. A
 * revision is confirmed once, and needs nothing if the store has said that there is no other copy.
 *
 * A daemon that does not confirm in time is expelled, so that it delays no later answer. Safe on
 * any thread; none of it waits. */
#ifndef SERVER_ENGINE_CLUSTER_CONFIRMATIONS_H
#define SERVER_ENGINE_CLUSTER_CONFIRMATIONS_H

#include "server/engine/cluster/freshness.h"
#include "server/store/daemons.h"

typedef struct confirmations confirmations;

/* `state` tells it when the process was frozen, and must outlive it. NULL, with the problem. */
confirmations *confirmations_new(const freshness *state, problem *error);
/* No task may be held back. Accepts NULL. */
void confirmations_free(confirmations *self);

/* As a placement's finish. */
void confirmations_finish(confirmations *self, task *request);
/* A periodic job, whose context is the confirmations. It ends the waits that have lasted too long.
 */
void confirmations_tick(void *context);

/* The rest is for the one thread that passes messages. */

/* It can be read whenever there is something to send, and after confirmations_wake. */
int confirmations_wake_fd(const confirmations *self);
void confirmations_wake(const confirmations *self);
/* Appends what is to be sent to two arrays of daemon_message. The notices must go first. */
void confirmations_take_messages(confirmations *self, buffer *notices, buffer *announcements);
/* A message_visitor for daemons_announce, whose context is the confirmations. */
void confirmations_note_receiver(void *context, const daemon_message *sent);
/* Those announcements have gone out, and all their receivers have been noted. */
void confirmations_note_sent(confirmations *self);
/* Messages may have been lost, so everything is to be announced again. */
void confirmations_start_over(confirmations *self);
void confirmations_receive(confirmations *self, const daemon_message *confirmation);
/* That daemon has stopped, so nothing waits for it any longer. */
void confirmations_note_departure(confirmations *self, uint64_t daemon_id);

#endif
