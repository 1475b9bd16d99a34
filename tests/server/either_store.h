/* The embedded store, or the shared one if $TEST_POSTGRES has the URL of a database whose schema
 * aabbd may be dropped. tools/mk/cluster.mk lists the programs that are run both ways. */
#ifndef TESTS_SERVER_EITHER_STORE_H
#define TESTS_SERVER_EITHER_STORE_H

#include "server/store/store.h"

bool either_store_is_shared(void);
/* These fail the test if they cannot open it. A test starts with the first. */
store *either_store_open_empty(void);
store *either_store_open(void);

#endif
