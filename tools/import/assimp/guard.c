#include "tools/import/assimp/guard.h"

#include "core/memory/heap.h"
#include "tools/import/printable.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SECONDS_MIN = 20,
    FILE_BYTES_PER_SECOND = 100 * 1000,
    MEMORY_MIN_MIB = 2048,
    MEMORY_PER_FILE_BYTE = 500,
    SIGNAL_COUNT = 7,
};

static const int signals[SIGNAL_COUNT] = {SIGSEGV, SIGBUS,  SIGABRT, SIGFPE,
                                          SIGILL,  SIGTRAP, SIGXCPU};
static struct sigaction former_actions[SIGNAL_COUNT];
static struct rlimit former_time, former_memory;
static stack_t former_stack;
static char handler_stack[1 << 16]; /* for when the program's own has overflowed */
static char shown_path[1024];

static void say(const char *text) {
    if (write(STDERR_FILENO, text, strlen(text)) < 0) {
        _exit(EXIT_FAILURE);
    }
}

/* The heap may be corrupt or locked, so this only writes. */
static void give_up(int signal_number) {
    say(isatty(STDERR_FILENO) ? "\r\033[Kaabb-import: cannot read " : "aabb-import: cannot read ");
    say(shown_path);
    say(signal_number == SIGXCPU ? ": assimp takes too long over it" : ": assimp crashes on it");
    say("; export it again, or as glTF\n");
    _exit(EXIT_FAILURE);
}

static void lower_limit(int resource, rlim_t most, struct rlimit *former) {
    getrlimit(resource, former);
    if (most < former->rlim_cur) {
        setrlimit(resource, &(struct rlimit){most, former->rlim_max});
    }
}

void guard_begin(const source_file *file) {
    snprintf(shown_path, sizeof shown_path, "%s", file->path);
    make_printable(shown_path);
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, &former_stack);
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(signals[i], &(struct sigaction){.sa_handler = give_up, .sa_flags = SA_ONSTACK},
                  &former_actions[i]);
    }
    rlim_t bytes = file->content.length;
    lower_limit(RLIMIT_CPU, SECONDS_MIN + bytes / FILE_BYTES_PER_SECOND, &former_time);
    /* AddressSanitizer, under which the heap uses no pages, has already mapped terabytes. */
    rlim_t memory = ((rlim_t)MEMORY_MIN_MIB << 20) + bytes * MEMORY_PER_FILE_BYTE;
    lower_limit(RLIMIT_DATA, AABB_HEAP_USES_PAGES ? memory : RLIM_INFINITY, &former_memory);
}

void guard_end(void) {
    setrlimit(RLIMIT_DATA, &former_memory);
    setrlimit(RLIMIT_CPU, &former_time);
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(signals[i], &former_actions[i], NULL);
    }
    sigaltstack(&former_stack, NULL);
}
