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

#endif
