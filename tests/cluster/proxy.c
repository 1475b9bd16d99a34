#include "tests/cluster/proxy.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FIRST_PORT = 26000,
    PORT_COUNT = 6000,
    ROLE_COUNT = 3,
    POLL_MICROSECONDS = 20000,
};

const char *lasting_address(void) {
    static int tried;
    for (;;) {
        int port = FIRST_PORT + (getpid() * 8 + tried++) % PORT_COUNT;
        struct sockaddr_in at = {.sin_family = AF_INET,
                                 .sin_port = htons((uint16_t)port),
                                 .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
        int probe = socket(AF_INET, SOCK_STREAM, 0);
        bool is_free = bind(probe, (struct sockaddr *)&at, sizeof at) == 0;
        close(probe);
        if (is_free) {
            return kept_printf("127.0.0.1:%d", port);
        }
    }
}

test_daemon *cluster_join_lasting(void) {
    const char **flags = keep(calloc(3, sizeof *flags));
    flags[0] = "--listen";
    flags[1] = lasting_address();
    return cluster_join(flags);
}

void proxy_launch(test_daemon *proxy, test_daemon *const servers[PROXIED_COUNT]) {
    const char *script = keep(realpath("tests/cluster/proxy.sh", NULL));
    const test_daemon *started =
        shell_start(kept_printf("exec sh '%s' . %s %s %s %s", script, proxy->address,
                                servers[0]->address, servers[1]->address, servers[2]->address));
    proxy->pid = started->pid;
    proxy->log_path = started->log_path;
}

void proxy_await_ready(const test_daemon *proxy) {
    for (reply got = {0}; got.status != 200; usleep(POLL_MICROSECONDS)) {
        client_try(proxy, (request){.line = "GET /readyz"}, &got);
        ck_assert_msg(waitpid(proxy->pid, NULL, WNOHANG) == 0, "%.2000s", daemon_log(proxy));
    }
}

test_daemon *proxy_start(test_daemon *const servers[PROXIED_COUNT]) {
    test_daemon *proxy = keep(malloc(sizeof *proxy));
    *proxy = (test_daemon){.address = lasting_address(), .certificate = scratch_path("proxy.pem")};
    proxy_launch(proxy, servers);
    proxy_await_ready(proxy);
    return proxy;
}

static double requests_to(test_daemon *server, const char *op) {
    test_daemon *before = served;
    served = server;
    double count = metric(kept_printf("aabbd_requests_total{op=\"%s\"}", op));
    served = before;
    return count;
}

int proxy_route(const test_daemon *proxy, test_daemon *const servers[PROXIED_COUNT],
                const char *set) {
    double before[PROXIED_COUNT];
    for (int i = 0; i < PROXIED_COUNT; i++) {
        before[i] = requests_to(servers[i], "get_set");
    }
    reply got = client_call(proxy, kept_printf("GET /v1/sets/%s", set), NULL);
    for (int i = 0; i < PROXIED_COUNT; i++) {
        if (requests_to(servers[i], "get_set") > before[i]) {
            return i;
        }
    }
    ck_abort_msg("no daemon was asked for %s: %.500s", set, got.body);
    return 0;
}

void proxy_await_checks(test_daemon *server, int count) {
    double goal = requests_to(server, "readyz") + ROLE_COUNT * count;
    while (requests_to(server, "readyz") < goal) {
        usleep(POLL_MICROSECONDS);
    }
}

const char *proxy_curl(const test_daemon *proxy, const char *path) {
    return kept_printf("curl -sS --cacert '%s' 'https://%s%s'", proxy->certificate, proxy->address,
                       path);
}
