/* HAProxy with deploy/cluster/haproxy.cfg, on loopback. It dies with the test. */
#ifndef TESTS_CLUSTER_PROXY_H
#define TESTS_CLUSTER_PROXY_H

#include "tests/cluster/cluster.h"

enum {
    PROXIED_COUNT = 3
};

/* HOST:PORT on loopback, below the ports that the kernel hands out, so that it stays free while
 * its server is down. */
const char *lasting_address(void);
/* Like cluster_join, but the daemon keeps its address over a restart. */
test_daemon *cluster_join_lasting(void);

/* Returns once a daemon answers through it. Send it requests as if it were a daemon. */
test_daemon *proxy_start(test_daemon *const servers[PROXIED_COUNT]);
/* The two halves of that, for one that has been killed. It keeps its address. */
void proxy_launch(test_daemon *proxy, test_daemon *const servers[PROXIED_COUNT]);
void proxy_await_ready(const test_daemon *proxy);

/* Returns the index of the daemon to which it sends that set. No one else may describe a set
 * meanwhile. The name goes into the path as it is. */
int proxy_route(const test_daemon *proxy, test_daemon *const servers[PROXIED_COUNT],
                const char *set);
/* Returns once the daemon has been checked in every role that many more times. */
void proxy_await_checks(test_daemon *server, int count);
/* The start of a command line for curl, which trusts the proxy. */
const char *proxy_curl(const test_daemon *proxy, const char *path);

#endif
