/* The shipped proxy finds its daemons through a name server that the test runs. The configuration
 * differs in one line, which names that server and shortens HAProxy's default periods. */
#include "tests/cluster/proxy.h"

#include <arpa/inet.h>
#include <arpa/nameser.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SILENCE = -1,
    /* Several rounds of attempts for each name. */
    MANY_QUERIES = 100,
    POLL_MICROSECONDS = 10000,
};

/* The name dN.test has the address 127.0.0.hosts[N]. */
static atomic_int hosts[PROXIED_COUNT] = {1, 2, 3};
static atomic_int reply_code, query_count;
static int name_server;

static test_daemon *servers[PROXIED_COUNT], *proxy;

/* Turns the query into its reply, and returns the length of that. */
static size_t answer(unsigned char *message, int code) {
    const char *name = (const char *)message + NS_HFIXEDSZ;
    size_t length = NS_HFIXEDSZ + strlen(name) + 1 + NS_QFIXEDSZ;
    HEADER header;
    memcpy(&header, message, sizeof header);
    header.qr = 1;
    header.rcode = (unsigned)code & 0xF;
    header.ancount = htons(code == ns_r_noerror);
    header.arcount = 0;
    memcpy(message, &header, sizeof header);

    unsigned char host = (unsigned char)hosts[name[2] - '0'];
    /* A pointer to the question's name, the type, the class, the time to live and the address. */
    const unsigned char record[] = {
        NS_CMPRSFLGS, NS_HFIXEDSZ, 0, ns_t_a, 0,   ns_c_in, 0, 0, 0, 1, 0,
        NS_INADDRSZ,  127,         0, 0,      host};
    memcpy(message + length, record, sizeof record);
    return length + (code == ns_r_noerror ? sizeof record : 0);
}

static void *serve_names(void *unused) {
    unsigned char message[NS_PACKETSZ];
    struct sockaddr_in peer;
    socklen_t length = sizeof peer;
    while (recvfrom(name_server, message, sizeof message, 0, (struct sockaddr *)&peer, &length) >
           0) {
        int code = reply_code;
        if (code != SILENCE) {
            sendto(name_server, message, answer(message, code), 0, (struct sockaddr *)&peer,
                   length);
        }
        query_count++;
    }
    return unused;
}

/* Returns its port. */
static int start_name_server(void) {
    struct sockaddr_in at = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof at;
    pthread_t thread;
    name_server = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    ck_assert(bind(name_server, (struct sockaddr *)&at, length) == 0 &&
              getsockname(name_server, (struct sockaddr *)&at, &length) == 0 &&
              pthread_create(&thread, NULL, serve_names, NULL) == 0 && pthread_detach(thread) == 0);
    return ntohs(at.sin_port);
}

static void configure_proxy(int port) {
    static const char replaced[] = "    parse-resolv-conf\n";
    const char *shipped = file_content("deploy/cluster/haproxy.cfg");
    const char *line = strstr(shipped, replaced);
    ck_assert_ptr_nonnull(line);
    const char *text =
        kept_printf("%.*snameserver test 127.0.0.1:%d\n"
                    "timeout resolve 20ms\ntimeout retry 20ms\n"
                    "hold nx 1ms\nhold other 1ms\nhold refused 1ms\nhold timeout 1ms\n%s",
                    (int)(line - shipped), shipped, port, line + strlen(replaced));
    setenv("PROXY_CONFIGURATION", scratch_file("haproxy.cfg", aabb_text_of(text)), true);
}

static test_daemon *start_daemon(int host, int port) {
    return daemon_start(LIST("--memory", "--listen", kept_printf("127.0.0.%d:%d", host, port)),
                        NULL);
}

/* Each daemon gets one of these sets. */
static void await_every_daemon(void) {
    const char *const *sets = LIST("m0", "m3", "m1");
    for (int i = 0; i < PROXIED_COUNT; i++) {
        proxy_await_checks(servers[i], 1);
        while (proxy_route(proxy, servers, sets[i]) != i) {
            usleep(POLL_MICROSECONDS);
        }
    }
}

static void start_cluster(void) {
    test_daemon named[PROXIED_COUNT];
    for (int i = 0; i < PROXIED_COUNT; i++) {
        servers[i] = start_daemon(hosts[i], 0);
        named[i] = (test_daemon){.address = kept_printf("d%d.test:%d", i, servers[i]->port)};
    }
    configure_proxy(start_name_server());
    proxy = proxy_start((test_daemon *[]){&named[0], &named[1], &named[2]});
    await_every_daemon();
}

static const int failures[] = {SILENCE, ns_r_nxdomain, ns_r_refused, ns_r_servfail};

START_TEST(daemons_stay_up_while_names_fail) {
    reply_code = failures[_i];
    for (int goal = query_count + MANY_QUERIES; query_count < goal;) {
        usleep(POLL_MICROSECONDS);
    }
    ck_assert_msg(!strstr(daemon_log(proxy), "going DOWN"), "%.2000s", daemon_log(proxy));
    await_every_daemon();
}
END_TEST

/* As containers may when they start again. Each keeps its port, which the other does not answer. */
START_TEST(daemons_that_swap_addresses_are_found) {
    for (int i = 0; i < 2; i++) {
        daemon_kill(servers[i]);
        hosts[i] = 2 - i;
        servers[i] = start_daemon(hosts[i], servers[i]->port);
    }
    await_every_daemon();
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("cluster DNS", &tests);
    tcase_add_checked_fixture(tests, start_cluster, NULL);
    tcase_add_loop_test(tests, daemons_stay_up_while_names_fail, 0,
                        sizeof failures / sizeof *failures);
    tcase_add_test(tests, daemons_that_swap_addresses_are_found);
    return suite;
}
