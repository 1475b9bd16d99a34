/* What the command line and the environment have chosen. */
#ifndef SERVER_CLI_OPTIONS_H
#define SERVER_CLI_OPTIONS_H

#include "server/net/server_state.h"

typedef struct string_list {
    char **item;
    size_t count;
} string_list;

/* Plain strings are borrowed from the arguments or the environment. */
typedef struct options {
    bool help, version, healthcheck, check;
    string_list listen;
    const char *backup, *salvage;
    /* Exactly one of these is set. */
    const char *data;
    bool memory;
    const char *postgres;
    uint64_t postgres_connections;
    uint64_t max_memory_bytes; /* 0 if it was not given, like the engine's loop_count */
    const char *token_file, *read_token_file, *tokens_file;
    bool no_auth;
    string_list origins;
    string_list loads;
    const char *log_level;
    engine_settings engine;
    net_settings net;
} options;

#endif
