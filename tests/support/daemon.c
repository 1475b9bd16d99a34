#include "tests/support/daemon.h"

#include "tests/support/fatal.h"
#include "tests/support/kept.h"
#include "tests/support/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_STRINGS = 1024,
    POLL_MICROSECONDS = 1000,
    EXIT_NOT_STARTED = 127,
};

typedef struct string_list {
    const char *strings[MAX_STRINGS];
    size_t count;
} string_list;

static void append_all(string_list *list, const char *const *strings) {
    for (; strings && *strings; strings++) {
        if (list->count + 1 == MAX_STRINGS) {
            fatal("a child has too many flags or variables");
        }
        list->strings[list->count++] = *strings;
    }
}

/* Adds NAME=VALUE unless the list has that name. */
static void append_variable(string_list *list, const char *variable) {
    size_t name_bytes = strcspn(variable, "=") + 1;
    for (size_t i = 0; i < list->count; i++) {
        if (strncmp(list->strings[i], variable, name_bytes) == 0) {
            return;
        }
    }
    append_all(list, LIST(variable));
}

static void build_environment(string_list *list, const char *const *given) {
    append_all(list, given);
    append_variable(list, "AABBD_LISTEN=127.0.0.1:0");
    append_variable(list, "AABBD_THREADS=2");
    for (char **variable = environ; *variable; variable++) {
        if (strncmp(*variable, "AABBD_", strlen("AABBD_")) != 0 &&
            !strcasestr(*variable, "_proxy=")) {
            append_variable(list, *variable);
        }
    }
}

static const char *new_output_file(void) {
    static int count;
    return scratch_file(kept_printf("output-%d.log", ++count), aabb_text_of(""));
}

static bool redirect(int descriptor, const char *path, int mode) {
    int file = open(path, mode | O_CLOEXEC);
    return file >= 0 && dup2(file, descriptor) == descriptor;
}

/* Output goes to files, where a pipe that no one reads would in time block the child. It works in
 * the scratch folder, so that relative paths leave nothing behind. */
static pid_t spawn(const char *program, const char *const *flags, const char *const *environment,
                   const char *output_path, const char *errors_path) {
    string_list arguments = {0};
    append_all(&arguments, LIST(program));
    append_all(&arguments, flags);
    string_list variables = {0};
    build_environment(&variables, environment);
    const char *folder = scratch_path("");

    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
            redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
            redirect(STDOUT_FILENO, output_path, O_WRONLY | O_APPEND) &&
            redirect(STDERR_FILENO, errors_path, O_WRONLY | O_APPEND) && chdir(folder) == 0) {
            execve(program, (char *const *)arguments.strings, (char *const *)variables.strings);
        }
        _exit(EXIT_NOT_STARTED);
    }
    if (pid < 0) {
        fatal("cannot start %s: %s", program, strerror(errno));
    }
    return pid;
}

/* As a shell gives it: 128 plus the signal, if one ended the child. */
static int await_status(pid_t pid) {
    int status = 0;
    if (waitpid(pid, &status, 0) != pid) {
        fatal("cannot wait for a child: %s", strerror(errno));
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static const char *binary_path(void) {
    const char *given = getenv("AABBD");
    char *path = realpath(given ? given : "build/aabbd", NULL);
    if (!path) {
        fatal("set AABBD to the path of the binary");
    }
    return keep(path);
}

const char *daemon_log(const test_daemon *server) {
    return file_content(server->log_path);
}

static void fail_with_log(const test_daemon *server, const char *reason) {
    fatal("the daemon %s. Its log:\n%s", reason, daemon_log(server));
}

static bool read_address(test_daemon *server, const char *log, size_t index) {
    static const char marker[] = "listening on ";
    const char *found = strstr(log, marker);
    for (; found && index > 0; index--) {
        found = strstr(found + 1, marker);
    }
    if (!found || !strchr(found, '\n')) {
        return false;
    }
    found += strlen(marker);
    const char *url = kept_copy((aabb_text){found, strcspn(found, "\n")});
    if (strncmp(url, "unix:", strlen("unix:")) == 0) {
        const char *path = url + strlen("unix:");
        server->socket_path = *path == '/' ? path : scratch_path(path);
        server->address = "localhost";
        server->port = 0;
    } else {
        server->socket_path = NULL;
        server->address = url + strlen("http://");
        server->port = (int)strtol(strrchr(url, ':') + 1, NULL, 10);
    }
    return true;
}

void daemon_launch(test_daemon *server) {
    server->log_path = new_output_file();
    server->pid = spawn(binary_path(), server->flags, server->environment, server->log_path,
                        server->log_path);
}

static void await_listener(test_daemon *server, size_t index) {
    while (!read_address(server, daemon_log(server), index)) {
        if (waitpid(server->pid, NULL, WNOHANG) != 0) {
            fail_with_log(server, "ended before it listened");
        }
        usleep(POLL_MICROSECONDS);
    }
}

void daemon_await_log(const test_daemon *server, const char *text) {
    while (!strstr(daemon_log(server), text)) {
        usleep(POLL_MICROSECONDS);
    }
}

void daemon_await_listening(test_daemon *server) {
    await_listener(server, 0);
}

test_daemon *daemon_at_listener(const test_daemon *server, size_t index) {
    test_daemon *view = keep(malloc(sizeof *view));
    *view = *server;
    await_listener(view, index);
    return view;
}

FILE *daemon_launch_piped(test_daemon *server) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        fatal("cannot make a pipe: %s", strerror(errno));
    }
    server->log_path = new_output_file();
    server->pid = spawn(binary_path(), server->flags, server->environment, server->log_path,
                        kept_printf("/dev/fd/%d", ends[1]));
    close(ends[1]);
    return fdopen(ends[0], "r");
}

void daemon_await_listening_piped(test_daemon *server, FILE *errors) {
    for (char line[BUFSIZ] = ""; !read_address(server, line, 0);) {
        if (!fgets(line, sizeof line, errors)) {
            fatal("the daemon ended before it listened: %s", line);
        }
    }
}

void daemon_restart(test_daemon *server) {
    daemon_launch(server);
    daemon_await_listening(server);
}

test_daemon *daemon_start(const char *const *flags, const char *const *environment) {
    static const char *const default_flags[] = {"--memory", NULL};
    test_daemon *server = keep(malloc(sizeof *server));
    *server = (test_daemon){.flags = flags ? flags : default_flags, .environment = environment};
    daemon_restart(server);
    return server;
}

static void send_signal(const test_daemon *server, int number) {
    if (server->pid <= 0 || kill(server->pid, number) != 0) {
        fatal("the daemon is not running");
    }
}

const char *daemon_reload(const test_daemon *server) {
    size_t known_bytes = strlen(daemon_log(server));
    send_signal(server, SIGHUP);
    for (;; usleep(POLL_MICROSECONDS)) {
        const char *line = strstr(daemon_log(server) + known_bytes, "SIGHUP");
        if (line && strchr(line, '\n')) {
            return kept_copy((aabb_text){line, strcspn(line, "\n")});
        }
        if (waitpid(server->pid, NULL, WNOHANG) != 0) {
            fail_with_log(server, "ended on SIGHUP");
        }
    }
}

#ifdef __SANITIZE_THREAD__
/* The thread sanitizer puts a signal off until its thread next wakes, which for one that comes just
 * as the daemon first goes to sleep is never. */
static void repeat_unheard_stop(const test_daemon *server) {
    enum {
        POLLS_BEFORE_REPEAT = 2000
    };
    siginfo_t ended = {0};
    for (int polls = 1;
         waitid(P_PID, (id_t)server->pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         ended.si_pid == 0;
         polls++) {
        usleep(POLL_MICROSECONDS);
        if (polls % POLLS_BEFORE_REPEAT == 0 && !strstr(daemon_log(server), "stopping on")) {
            kill(server->pid, SIGTERM);
        }
    }
}
#endif

void daemon_await_exit(test_daemon *server) {
    int status = await_status(server->pid);
    server->pid = 0;
    if (status != 0) {
        fail_with_log(server, kept_printf("ended with status %d", status));
    }
}

void daemon_stop(test_daemon *server) {
    send_signal(server, SIGTERM);
#ifdef __SANITIZE_THREAD__
    repeat_unheard_stop(server);
#endif
    daemon_await_exit(server);
}

void daemon_kill(test_daemon *server) {
    send_signal(server, SIGKILL);
    int status = await_status(server->pid);
    server->pid = 0;
    if (status != 128 + SIGKILL) {
        fail_with_log(server, "had already ended");
    }
}

static finished_run run(const char *program, const char *const *flags,
                        const char *const *environment) {
    const char *output_path = new_output_file();
    const char *errors_path = new_output_file();
    int status = await_status(spawn(program, flags, environment, output_path, errors_path));
    return (finished_run){status, file_content(output_path), file_content(errors_path)};
}

finished_run daemon_run(const char *const *flags, const char *const *environment) {
    return run(binary_path(), flags, environment);
}

finished_run shell_run(const char *command) {
    return run("/bin/sh", LIST("-c", command), NULL);
}

test_daemon *shell_start(const char *command) {
    test_daemon *server = keep(malloc(sizeof *server));
    *server = (test_daemon){.log_path = new_output_file()};
    server->pid = spawn("/bin/sh", LIST("-c", command), NULL, server->log_path, server->log_path);
    return server;
}
