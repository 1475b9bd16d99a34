#include "tests/bench/cluster/writers.h"

#include "tests/support/fatal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

uint64_t number_in(const char *json, const char *name) {
    char start[32];
    snprintf(start, sizeof start, "\"%s\":", name);
    const char *member = strstr(json, start);
    if (!member) {
        fatal("there is no %s in %s", name, json);
    }
    return strtoull(member + strlen(start), NULL, 10);
}

static void send_put(const client_group *members, size_t member) {
    const writers *self = members->context;
    char line[128];
    char body[128];
    snprintf(line, sizeof line, "PUT /v1/sets/%s-%zu/boxes/%zu", self->prefix,
             member % self->set_count, member);
    snprintf(body, sizeof body, "{\"center\":[%zu,0,%zu],\"size\":[1,1,1]}", member,
             members->sent % 100);
    http_client_send(members->clients[member], line, aabb_text_of(body));
}

/* Sends that to each set, through a daemon that writes it, and adds up their revisions. */
static uint64_t ask_each_set(const writers *self, const char *method) {
    uint64_t sum = 0;
    for (size_t set = 0; set < self->set_count; set++) {
        char line[128];
        snprintf(line, sizeof line, "%s /v1/sets/%s-%zu", method, self->prefix, set);
        sum += revision_in(http_client_call(self->members.clients[set], line, TEXT("")));
    }
    return sum;
}

void writers_begin(writers *self, const char *prefix, arrangement plan,
                   test_daemon *const *daemons) {
    *self = (writers){.members = {.send = send_put, .context = self}, .set_count = plan.set_count};
    snprintf(self->prefix, sizeof self->prefix, "%s", prefix);
    for (size_t i = 0; i < plan.writer_count; i++) {
        client_group_connect(&self->members, daemons[i % plan.daemon_count]->port);
    }
    self->first_revisions = ask_each_set(self, "PUT");
}

void writers_end(writers *self, size_t other_writes) {
    uint64_t revisions = ask_each_set(self, "DELETE") - self->first_revisions;
    size_t writes = self->members.sent + other_writes;
    if (revisions != writes) {
        fatal("%zu writes to %s made %" PRIu64 " revisions", writes, self->prefix, revisions);
    }
    client_group_close(&self->members);
}
