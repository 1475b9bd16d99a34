/* Whether the daemon fills each role that a proxy asks it about, and how long a stop must wait for
 * that proxy. Safe on any thread.
 *
 * A proxy sends requests to the preferred daemons while it has a witness, and otherwise to all.
 * Daemons notice the start and the end of an outage up to two seconds apart, and no set may move
 * meanwhile, since a handover needs the database. So a daemon stops being a witness well before it
 * stops being preferred, and becomes one again well after. */
#ifndef SERVER_HTTP_READINESS_H
#define SERVER_HTTP_READINESS_H

#include "proto/http/route.h"
#include "server/base/clock.h"

#include <stdatomic.h>

enum {
    /* Those two seconds, and time for the proxy's checks. */
    READINESS_SETTLE_MS = 3500,
    /* Every proxy asks about every role within half of this. */
    READINESS_NOTICE_MS = 1000,
    /* A proxy that has not asked for this long has gone. */
    READINESS_ABSENCE_MS = 2000,
};

/* Set `is_cut_off`, and zero the rest. */
typedef struct readiness {
    const atomic_bool *is_cut_off;
    _Atomic int64_t preferred_until_ms; /* even if it is cut off */
    _Atomic int64_t witness_from_ms;
    _Atomic int64_t proxied_until_ms;
    _Atomic int64_t noticed_ms; /* when proxies will know of the stop; 0 until one is told */
} readiness;

static inline int64_t readiness_now_ms(void) {
    return clock_steady_ns() / NS_PER_MS;
}

/* For a proxy's check. NULL if the daemon fills the role, and otherwise the reason. */
const char *readiness_check(readiness *self, proxy_role role, bool is_stopping, int64_t now_ms);
bool readiness_is_proxied(const readiness *self, int64_t now_ms);
/* Whether a proxy may still send requests, because it does not know of the stop. */
bool readiness_awaits_proxy(const readiness *self, int64_t now_ms);

#endif
