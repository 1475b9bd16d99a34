/* The one table of flags, from which parsing, the environment variables and the help all come. */
#ifndef SERVER_CLI_FLAGS_H
#define SERVER_CLI_FLAGS_H

#include <stddef.h>
#include <stdint.h>

typedef enum flag_kind {
    FLAG_SWITCH,   /* bool */
    FLAG_STRING,   /* const char * */
    FLAG_LIST,     /* string_list; repeatable */
    FLAG_COUNT,    /* uint64_t */
    FLAG_SIZE,     /* uint64_t, in bytes */
    FLAG_DURATION, /* uint64_t, in milliseconds */
} flag_kind;

typedef struct flag {
    const char *name;
    const char *argument; /* its name in the help; NULL for a switch */
    flag_kind kind;
    size_t offset;        /* in struct options */
    const char *fallback; /* as a user would write it; NULL for none */
    uint64_t most;        /* for a number; the least is 1 */
    const char *help;
} flag;

enum {
    FLAG_MAX_THREADS = 256
};

extern const flag flags[];
extern const size_t flag_count;

#endif
