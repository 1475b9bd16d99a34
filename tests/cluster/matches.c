#include "tests/cluster/matches.h"

#include <unistd.h>

enum {
    POLL_MICROSECONDS = 50000
};

void configure(const test_daemon *server, const char *set, const char *options) {
    assert_reply_has(client_call(server, kept_printf("PUT /v1/sets/%s", set), options), options);
}

uint64_t create_match(const test_daemon *server, const char *set) {
    configure(server, set, "{'durable':false}");
    return create_set(server, set);
}

const char *holder_of(const char *set) {
    return sql("SELECT holder FROM aabbd.catalog WHERE name = '%s'", set);
}

/* A renewal that was on its way may undo one ageing. */
void end_lease_of_holder(const char *set) {
    const char *holder = holder_of(set);
    ck_assert_str_ne(holder, "");
    while (*sql("UPDATE aabbd.daemons SET lease_until = now() - interval '1 s' WHERE id = %s"
                " RETURNING id",
                holder)) {
        usleep(POLL_MICROSECONDS);
    }
}

event_stream watch_match(const test_daemon *server) {
    event_stream watch =
        events_watch(server, "", "{'op':'within','sphere':{'center':[0,0,0],'radius':1000}}");
    ck_assert_msg(watch.head.status == 200, "%s", watch.head.body);
    ck_assert_str_eq(events_next(&watch).name, "snapshot");
    return watch;
}

void expect_watch_to_end(event_stream *watch) {
    event last = events_next(watch);
    if (event_is(last, "comment")) {
        last = events_next(watch);
    }
    ck_assert_str_eq(last.name, "end");
    assert_contains(last.data, "\"code\":\"unavailable\"");
    ck_assert_str_eq(events_next(watch).name, "closed");
    raw_close(watch->client);
}
