/* Sets that are not durable, and the leases under which daemons hold them. */
#ifndef TESTS_CLUSTER_MATCHES_H
#define TESTS_CLUSTER_MATCHES_H

#include "tests/api/events.h"
#include "tests/cluster/cluster.h"

/* create_set for a set with "durable":false. */
uint64_t create_match(const test_daemon *server, const char *set);
/* Gives a set options, which must be accepted. */
void configure(const test_daemon *server, const char *set, const char *options);

/* The id of the daemon that the database names as the set's holder, or "". */
const char *holder_of(const char *set);
/* Ages the lease of the set's holder, which must be silent, until another daemon has ended it. */
void end_lease_of_holder(const char *set);

/* A watch of all of the set "s", whose snapshot has been read. */
event_stream watch_match(const test_daemon *server);
/* The watch must end with `unavailable`, and with no change before that. It is closed. */
void expect_watch_to_end(event_stream *watch);

#endif
