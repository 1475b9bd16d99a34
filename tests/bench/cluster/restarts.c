/* Three daemons behind the shipped proxy are restarted in turn, while clients move and read a box
 * each. No request is tried again. A match is lost if its box is not where its moves have put it.
 */
#include "tests/bench/cluster/databases.h"
#include "tests/bench/cluster/measures.h"
#include "tests/bench/common/http_client.h"
#include "tests/bench/common/timing.h"
#include "tests/support/fatal.h"
#include "tests/support/kept.h"
#include "tests/support/scratch.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Long enough for the proxy to send a daemon that is back its sets again. */
#define SECONDS_BETWEEN_RESTARTS 2.0
#define PROXY_START_SECONDS 10.0
#define STEP "{\"moves\":[{\"id\":\"box\",\"by\":[1,0,0]}]}"

enum {
    DAEMON_COUNT = 3,
    MATCH_COUNT = 12,
    PLAYER_COUNT = MATCH_COUNT + 4, /* the others play in durable sets */
};

typedef struct cluster {
    const char *flags[DAEMON_COUNT][5];
    test_daemon *daemons[DAEMON_COUNT];
    test_daemon *proxy;
    int port; /* for clients */
} cluster;

typedef struct player {
    const char *move_line, *read_line;
    http_client *client;
    status_tally tally;
    size_t move_count, doubtful_count;
    const atomic_bool *goes_on;
    pthread_t thread;
} player;

/* A daemon keeps its address over a restart. No outgoing connection takes a port of 127.0.0.2
 * meanwhile. */
static void start_daemons(cluster *self) {
    const char *url = database_create("restarts");
    for (int i = 0; i < DAEMON_COUNT; i++) {
        memcpy((void *)self->flags[i],
               (const void *)LIST("--listen", "127.0.0.2:0", "--postgres", url),
               sizeof self->flags[i]);
        self->daemons[i] = daemon_start(self->flags[i], NULL);
        self->flags[i][1] = self->daemons[i]->address;
    }
}

/* A child inherits the socket. */
static int listen_on_free_port(int *port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0) {
        fatal("cannot listen on loopback");
    }
    *port = ntohs(address.sin_port);
    return listener;
}

static void await_proxy(const cluster *self) {
    status_tally ignored = {0};
    http_client *client = http_client_new_tallied(self->port, &ignored);
    double deadline = timing_wall_seconds() + PROXY_START_SECONDS;
    while (http_client_status(client) != STATUS_OK) {
        if (timing_wall_seconds() > deadline) {
            fatal("the proxy does not answer. Its log:\n%s", daemon_log(self->proxy));
        }
        timing_sleep_until(timing_wall_seconds() + 0.05);
        http_client_call(client, "GET /readyz", TEXT(""));
    }
    http_client_free(client);
}

/* The benchmark's client has no TLS, so a further listener wraps each of its connections. */
static void start_proxy(cluster *self, const char *script) {
    int tls_port;
    int listener = listen_on_free_port(&self->port);
    close(listen_on_free_port(&tls_port));
    const char *wrapper = scratch_file(
        "wrapper.cfg", aabb_text_of(kept_printf("defaults wrapper\n"
                                                "    timeout connect 2s\n"
                                                "    timeout client 60s\n"
                                                "    timeout server 60s\n"
                                                "listen plain\n"
                                                "    bind fd@%d\n"
                                                "    server proxy 127.0.0.1:%d ssl verify none\n",
                                                listener, tls_port)));
    self->proxy = shell_start(kept_printf(
        "exec sh '%s' . 127.0.0.1:%d %s %s %s -f '%s'", script, tls_port, self->daemons[0]->address,
        self->daemons[1]->address, self->daemons[2]->address, wrapper));
    close(listener);
    await_proxy(self);
}

static void *play(void *context) {
    player *self = context;
    while (*self->goes_on) {
        http_client_call(self->client, self->move_line, TEXT(STEP));
        bool has_moved = http_client_status(self->client) == STATUS_OK;
        self->move_count += has_moved;
        self->doubtful_count += !has_moved;
        http_client_call(self->client, self->read_line, TEXT(""));
    }
    return NULL;
}

static void join_game(player *self, int port, int number) {
    const char *path = kept_printf("/v1/sets/game-%d", number);
    self->move_line = kept_printf("POST %s/move", path);
    self->read_line = kept_printf("GET %s/boxes/box", path);
    http_client *host = http_client_new(port);
    http_client_call(host, kept_printf("PUT %s", path),
                     number < MATCH_COUNT ? TEXT("{\"durable\":false}") : TEXT("{}"));
    http_client_call(host, kept_printf("PUT %s/boxes/box", path),
                     TEXT("{\"min\":[0,0,0],\"max\":[1,1,1]}"));
    http_client_free(host);
    self->client = http_client_new_tallied(port, &self->tally);
    if (pthread_create(&self->thread, NULL, play, self) != 0) {
        fatal("cannot start a thread");
    }
}

static bool has_kept_its_moves(player *self) {
    static const char name[] = "\"min\":[";
    const char *min = strstr(http_client_call(self->client, self->read_line, TEXT("")), name);
    size_t x = min ? strtoul(min + strlen(name), NULL, 10) : 0;
    return min && x >= self->move_count && x <= self->move_count + self->doubtful_count;
}

static restart_losses count_losses(player *players) {
    restart_losses losses = {.match_count = MATCH_COUNT};
    status_tally all = {0};
    for (int i = 0; i < PLAYER_COUNT; i++) {
        pthread_join(players[i].thread, NULL);
        if (!has_kept_its_moves(&players[i])) {
            if (i >= MATCH_COUNT) {
                fatal("a durable set has lost moves");
            }
            losses.lost_count++;
        }
        http_client_free(players[i].client);
        for (int status = 0; status < STATUS_LIMIT; status++) {
            all.counts[status] += players[i].tally.counts[status];
            losses.request_count += players[i].tally.counts[status];
        }
    }
    losses.failed_count = losses.request_count - all.counts[STATUS_OK];
    printf("\n| requests during the rolling restarts | matches | lost |\n|---|---|---|\n"
           "| %s | %zu | %zu |\n",
           status_tally_text(&all), losses.match_count, losses.lost_count);
    return losses;
}

restart_losses measure_restarts(const setup *given) {
    static cluster servers;
    static player players[PLAYER_COUNT];
    static atomic_bool goes_on = true;
    start_daemons(&servers);
    start_proxy(&servers, given->proxy_script);
    for (int i = 0; i < PLAYER_COUNT; i++) {
        players[i].goes_on = &goes_on;
        join_game(&players[i], servers.port, i);
    }
    for (size_t i = 0; i < given->restart_count; i++) {
        daemon_stop(servers.daemons[i % DAEMON_COUNT]);
        daemon_restart(servers.daemons[i % DAEMON_COUNT]);
        timing_sleep_until(timing_wall_seconds() + SECONDS_BETWEEN_RESTARTS);
    }
    goes_on = false;
    restart_losses losses = count_losses(players);

    daemon_kill(servers.proxy);
    for (int i = 0; i < DAEMON_COUNT; i++) {
        daemon_kill(servers.daemons[i]);
    }
    return losses;
}
