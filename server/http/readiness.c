#include "server/http/readiness.h"

static const char *check_database(readiness *self, proxy_role role, int64_t now_ms) {
    if (*self->is_cut_off) {
        self->witness_from_ms = now_ms + READINESS_SETTLE_MS;
        bool fills =
            role == ROLE_FALLBACK || (role == ROLE_PREFERRED && now_ms < self->preferred_until_ms);
        return fills ? NULL : "the daemon is cut off from its database";
    }
    self->preferred_until_ms = now_ms + READINESS_SETTLE_MS;
    bool fills = role != ROLE_WITNESS || now_ms >= self->witness_from_ms;
    return fills ? NULL : "the daemon has only just found its database again";
}

const char *readiness_check(readiness *self, proxy_role role, bool is_stopping, int64_t now_ms) {
    self->proxied_until_ms = now_ms + READINESS_ABSENCE_MS;
    if (!is_stopping) {
        return check_database(self, role, now_ms);
    }
    int64_t untold = 0;
    atomic_compare_exchange_strong(&self->noticed_ms, &untold, now_ms + READINESS_NOTICE_MS);
    return "the daemon is stopping";
}

bool readiness_is_proxied(const readiness *self, int64_t now_ms) {
    return now_ms < self->proxied_until_ms;
}

bool readiness_awaits_proxy(const readiness *self, int64_t now_ms) {
    int64_t noticed_ms = self->noticed_ms;
    return noticed_ms != 0 ? now_ms < noticed_ms : readiness_is_proxied(self, now_ms);
}
