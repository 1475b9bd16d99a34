#include "tests/cluster/proxy.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FIRST_PORT = 26000,
    PORT_COUNT = 6000,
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

test_daemon *proxy_start(test_daemon *const servers[PROXIED_COUNT]) {
    const char *script = keep(realpath("tests/cluster/proxy.sh", NULL));
    const char *address = lasting_address();
    test_daemon *proxy =
        shell_start(kept_printf("exec sh '%s' . %s %s %s %s", script, address, servers[0]->address,
                                servers[1]->address, servers[2]->address));
    proxy->address = address;
    proxy->certificate = scratch_path("proxy.pem");
    for (reply got = {0}; got.status != 200; usleep(POLL_MICROSECONDS)) {
        client_try(proxy, (request){.line = "GET /readyz"}, &got);
        ck_assert_msg(!strstr(daemon_log(proxy), "[ALERT]"), "%.2000s", daemon_log(proxy));
    }
    return proxy;
}
