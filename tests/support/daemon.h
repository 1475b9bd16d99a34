/* Runs the real binary, whose path is in $AABBD, as a child that dies with the test or the
 * benchmark. Any failure is fatal, and what is returned lives until the process ends. Start
 * children from one thread, which must outlive them. */
#ifndef TESTS_SUPPORT_DAEMON_H
#define TESTS_SUPPORT_DAEMON_H

#include <aabb/base.h>

#include <stdio.h>
#include <sys/types.h>

/* A list of strings that ends in NULL. */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* An environment in which the daemon chooses its number of threads, as it does for a user. */
#define DEFAULT_THREADS LIST("AABBD_THREADS=")

typedef struct test_daemon {
    pid_t pid;
    int port;
    const char *address;     /* HOST:PORT, as it was logged first; "localhost" for a Unix socket */
    const char *socket_path; /* NULL unless that is a Unix socket */
    const char *certificate; /* a file to trust, if it speaks TLS */
    const char *log_path;
    const char *const *flags;
    const char *const *environment;
} test_daemon;

/* Returns once it listens. NULL flags mean --memory. Either list may be NULL, and both must last
 * for as long as a restart may come. The environment is the test's own with these NAME=VALUE for
 * its AABBD_ variables, over the defaults of two threads and a free port on 127.0.0.1. */
test_daemon *daemon_start(const char *const *flags, const char *const *environment);
/* Sends SIGTERM, then daemon_await_exit. */
void daemon_stop(test_daemon *server);
/* Requires exit status 0, so that a sanitizer's report or a leak fails the test. */
void daemon_await_exit(test_daemon *server);
/* Sends SIGKILL and waits. */
void daemon_kill(test_daemon *server);
/* Starts a stopped or killed daemon as before, with a new log and perhaps on a new port. */
void daemon_restart(test_daemon *server);
/* The two halves of that, for starting several at once. */
void daemon_launch(test_daemon *server);
void daemon_await_listening(test_daemon *server);
/* The same daemon as its clients see it at another --listen, counted from 0. */
test_daemon *daemon_at_listener(const test_daemon *server, size_t index);
/* Like daemon_launch, but its stderr is a pipe, whose other end it returns. */
FILE *daemon_launch_piped(test_daemon *server);
/* Reads that pipe up to the line with the address. */
void daemon_await_listening_piped(test_daemon *server, FILE *errors);
/* Sends SIGHUP, waits for the line that answers it, and returns that. */
const char *daemon_reload(const test_daemon *server);
/* What it has written to stdout and stderr so far. */
const char *daemon_log(const test_daemon *server);
/* Waits until that has the text. */
void daemon_await_log(const test_daemon *server, const char *text);

typedef struct finished_run {
    int status;
    const char *output; /* stdout */
    const char *errors; /* stderr */
} finished_run;

/* For runs that end by themselves: --help, --healthcheck, a refused start. */
finished_run daemon_run(const char *const *flags, const char *const *environment);
/* Runs a command line with sh in the scratch folder, with no proxy in its environment. */
finished_run shell_run(const char *command);
/* Likewise, but returns at once. For another server, which the command must `exec`. */
test_daemon *shell_start(const char *command);

#endif
