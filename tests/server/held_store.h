/* An embedded store whose commits a test can hold open. There is one at a time, and one thread
 * controls it. */
#ifndef TESTS_SERVER_HELD_STORE_H
#define TESTS_SERVER_HELD_STORE_H

#include "server/store/store.h"

/* Opens it in the test's scratch folder. */
store *held_store_open(void);

/* Makes the next commit that begins wait, before it has written anything. */
void held_store_hold_next(void);
/* Returns once that commit is waiting. */
void held_store_await_commit(void);
/* Lets it go on. */
void held_store_release(void);
/* Makes it fail instead, as on a full disk. */
void held_store_fail(void);

#endif
