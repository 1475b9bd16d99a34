/* The hosts that a URL lists, so that each can be tried by itself. Safe on any thread. */
#ifndef SERVER_STORE_POSTGRES_HOSTS_H
#define SERVER_STORE_POSTGRES_HOSTS_H

#include <stddef.h>

/* What is empty stays as the URL has it. */
typedef struct pg_host {
    char name[256], port[256];
} pg_host;

/* At least 1. A list in `hostaddr` or in the environment is left to libpq, and counts as one. */
size_t pg_host_count(const char *url);
pg_host pg_host_at(const char *url, size_t index);

#endif
