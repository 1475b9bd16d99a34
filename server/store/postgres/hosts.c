#include "server/store/postgres/hosts.h"

#include <libpq-fe.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const char *value_of(const PQconninfoOption *option, const char *keyword) {
    while (option && option->keyword && strcmp(option->keyword, keyword) != 0) {
        option++;
    }
    return option && option->val ? option->val : "";
}

static size_t count_items(const char *list) {
    size_t count = 1;
    for (; *list != '\0'; list++) {
        count += *list == ',';
    }
    return count;
}

/* If the ports do not match the hosts, libpq gets them all and says so. */
static size_t count_hosts(const PQconninfoOption *options) {
    size_t host_count = count_items(value_of(options, "host"));
    size_t port_count = count_items(value_of(options, "port"));
    bool ports_match = port_count == 1 || port_count == host_count;
    return ports_match && *value_of(options, "hostaddr") == '\0' ? host_count : 1;
}

static void copy_item(const char *list, size_t index, char *item, size_t item_bytes) {
    for (; index > 0 && *list != '\0'; list++) {
        index -= *list == ',';
    }
    snprintf(item, item_bytes, "%.*s", (int)strcspn(list, ","), list);
}

size_t pg_host_count(const char *url) {
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    size_t count = count_hosts(options);
    PQconninfoFree(options);
    return count;
}

/* A single port is for all the hosts, and an empty one in a list is the default. */
pg_host pg_host_at(const char *url, size_t index) {
    pg_host host = {0};
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    const char *ports = value_of(options, "port");
    if (count_hosts(options) > 1) {
        copy_item(value_of(options, "host"), index, host.name, sizeof host.name);
        copy_item(ports, index, host.port, sizeof host.port);
        if (host.port[0] == '\0' && count_items(ports) > 1) {
            snprintf(host.port, sizeof host.port, "5432");
        }
    }
    PQconninfoFree(options);
    return host;
}
