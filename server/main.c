#include "server/base/budget.h"
#include "server/base/log.h"
#include "server/cli/access_options.h"
#include "server/cli/capacity.h"
#include "server/cli/command_line.h"
#include "server/cli/healthcheck.h"
#include "server/cli/preload.h"
#include "server/cli/reloader.h"
#include "server/cli/store_command.h"
#include "server/net/acceptor.h"
#include "server/store/embedded.h"
#include "server/store/shared.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2
};

/* Static, since a signal's handler removes their files. */
static listeners sockets;

static void exit_successfully(int signal_number) {
    (void)signal_number;
    listeners_remove_files(&sockets);
    _exit(EXIT_SUCCESS);
}

/* As a container's first process, the daemon gets no signal that it does not handle. Ending at once
 * is safe, since a store is made to survive that. The acceptor takes over when it starts. */
static void on_stop_signals(void (*handler)(int signal_number)) {
    signal(SIGTERM, handler);
    signal(SIGINT, handler);
}

static store *open_store(const options *chosen, problem *error) {
    if (chosen->postgres) {
        return shared_store_open(chosen->postgres, chosen->postgres_connections, error);
    }
    return chosen->data ? embedded_store_open(chosen->data, error) : NULL;
}

static engine *start_engine(const options *chosen) {
    problem error;
    store *source = open_store(chosen, &error);
    engine *sets = source || chosen->memory ? engine_new(&chosen->engine, source, &error) : NULL;
    if (!sets) {
        log_line(LOG_ERROR, "cannot start%s%s: %s", chosen->data ? " with --data " : "",
                 chosen->data ? chosen->data : "", error.detail);
        return NULL;
    }
    for (size_t i = 0; i < chosen->loads.count; i++) {
        if (!preload(sets, chosen->loads.item[i])) {
            engine_free(sets);
            return NULL;
        }
    }
    return sets;
}

static bool start_server(server_state *shared, const options *chosen) {
    shared->engine = start_engine(chosen);
    if (!shared->engine) {
        return false;
    }
    metrics_sources sources = {
        .engine = engine_get_stats(shared->engine),
        .connection_count = &shared->connection_count,
        .max_connections = chosen->net.max_connections,
        .max_memory_bytes = chosen->max_memory_bytes,
    };
    shared->metrics = metrics_new(chosen->engine.loop_count, sources);
    if (!shared->metrics) {
        log_line(LOG_ERROR, "cannot start: there is not enough memory");
    }
    return shared->metrics != NULL;
}

/* The addresses are claimed first, so that a taken one is reported before any long load. */
static bool serve(options *chosen, const access_policy *access, const address_list *at) {
    if (!listeners_open(&sockets, at)) {
        return false;
    }
    server_state shared = {
        .engine_settings = &chosen->engine,
        .access = access,
        .settings = chosen->net,
    };
    bool served = start_server(&shared, chosen) && acceptor_serve(&shared, &sockets);
    on_stop_signals(SIG_IGN); /* the acceptor leaves them fatal, and a stop is under way */
    listeners_close(&sockets);
    metrics_free(shared.metrics);
    engine_free(shared.engine);
    return served;
}

static int status_of(bool succeeded) {
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool refuse_for_threads(void) {
    log_line(LOG_ERROR, "cannot start: no more threads are to be had");
    return false;
}

static bool serve_with_reloader(options *chosen, access_options *access, const address_list *at) {
    capacity_claim_files(chosen);
    budget_install(chosen->max_memory_bytes);
    reloader tokens;
    if (!reloader_start(&tokens, access)) {
        return refuse_for_threads();
    }
    bool served = serve(chosen, &access->policy, at);
    reloader_stop(&tokens);
    return served;
}

static int run_daemon(options *chosen, const address_list *at) {
    on_stop_signals(exit_successfully);
    reloader_block_signal();
    if (!log_start_queue()) {
        return status_of(refuse_for_threads());
    }
    access_options access;
    bool configured =
        access_options_init(&access, chosen, at) && capacity_fit(chosen, cgroup_read_limits(""));
    int status = configured ? status_of(serve_with_reloader(chosen, &access, at)) : EXIT_USAGE;
    access_options_free(&access);
    log_flush();
    return status;
}

static bool parse_addresses(const string_list *texts, address_list *out) {
    for (size_t i = 0; i < texts->count; i++) {
        const char *fault = address_list_add(out, texts->item[i]);
        if (fault) {
            log_line(LOG_ERROR, "--listen is \"%s\": %s", texts->item[i], fault);
            return false;
        }
    }
    return true;
}

static int run(options *chosen) {
    if (chosen->help) {
        command_line_print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (chosen->version) {
        puts("aabbd " AABB_VERSION);
        return EXIT_SUCCESS;
    }
    if (!log_set_level(chosen->log_level)) {
        log_line(LOG_ERROR, "--log-level is \"%s\", not debug, info, warn or error",
                 chosen->log_level);
        return EXIT_USAGE;
    }
    if (store_command_is_chosen(chosen)) {
        return status_of(store_command_run(chosen));
    }
    address_list at = {0};
    if (!parse_addresses(&chosen->listen, &at)) {
        return EXIT_USAGE;
    }
    return chosen->healthcheck ? status_of(healthcheck(&at)) : run_daemon(chosen, &at);
}

int main(int argc, char **argv) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then a full disk */
    options chosen;
    int status = command_line_parse(&chosen, argc, argv) ? run(&chosen) : EXIT_USAGE;
    command_line_free(&chosen);
    return status;
}
