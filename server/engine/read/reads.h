/* Answers the tasks that change nothing. Each function ends its task or passes it on. */
#ifndef SERVER_ENGINE_READ_READS_H
#define SERVER_ENGINE_READ_READS_H

#include "server/engine/task/thread_state.h"

/* A decoded task about one set. */
void reads_answer(engine_thread *thread, task *request);
/* For workers only. */
void reads_list_sets(engine_thread *thread, task *request);

/* Gives the task a hold on its set, which a shared store may have to supply. If it returns false,
 * the task is no longer the caller's: it has been finished, or will be dispatched again. */
bool reads_hold_set(engine_thread *thread, task *request);

#endif
