#include "server/cli/access_options.h"

#include "server/base/budget.h"
#include "server/base/log.h"

#include <ctype.h>
#include <stdio.h>

static void remove_suffix(char *text, const char *suffix) {
    size_t length = strlen(text);
    if (length > strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0) {
        text[length - strlen(suffix)] = '\0';
    }
}

/* Browsers send lower case, no slash and no default port. */
static bool tidy_origin(char *origin) {
    for (char *at = origin; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    remove_suffix(origin, "/");
    if (strncmp(origin, "http://", strlen("http://")) == 0) {
        remove_suffix(origin, ":80");
    } else if (strncmp(origin, "https://", strlen("https://")) == 0) {
        remove_suffix(origin, ":443");
    }
    int end = 0;
    sscanf(origin, "%*[a-z0-9+.-]://%*[][a-z0-9_.:-]%n", &end);
    if (origin[end] == '\0' ? end > 0 : strcmp(origin, "*") == 0) {
        return true;
    }
    log_line(LOG_ERROR,
             "--allow-origin is \"%s\"; write a site with no path, such as "
             "https://example.com or http://localhost:3000, or * for all",
             origin);
    return false;
}

static bool read_first_tokens(access_options *self) {
    problem error;
    token_table *table = token_sources_read(&self->sources, &error);
    if (!table) {
        log_line(LOG_ERROR, "%s", error.detail);
        return false;
    }
    if (token_table_count(table) == 0) {
        log_line(LOG_WARN, "--tokens-file holds no token, so nobody is admitted until it does");
    }
    self->policy.tokens = current_tokens_new(table);
    if (!self->policy.tokens) {
        log_line(LOG_ERROR, "cannot start: there is not enough memory");
    }
    return self->policy.tokens != NULL;
}

static bool check_all_are_loopback(const address_list *addresses) {
    for (const address *at = addresses->item; at < addresses->item + addresses->count; at++) {
        if (!address_is_loopback(at)) {
            log_line(
                LOG_ERROR,
                "anyone who can reach %s could read and write. Set a token with AABBD_TOKEN or "
                "--token-file, or accept that with --no-auth (AABBD_NO_AUTH=1)",
                address_format(at).text);
            return false;
        }
    }
    return true;
}

bool access_options_init(access_options *self, options *chosen, const address_list *addresses) {
    access_policy *policy = &self->policy;
    *policy =
        (access_policy){.origins = chosen->origins.item, .origin_count = chosen->origins.count};
    token_sources_init(&self->sources, chosen);
    for (size_t i = 0; i < chosen->origins.count; i++) {
        if (!tidy_origin(chosen->origins.item[i])) {
            return false;
        }
    }
    if (token_sources_exist(&self->sources)) {
        return read_first_tokens(self);
    }
    return chosen->no_auth || check_all_are_loopback(addresses);
}

void access_options_free(access_options *self) {
    current_tokens_free(self->policy.tokens);
    token_sources_free(&self->sources);
}

/* A token must be revocable however full the memory is. The files' size is bounded. */
void access_options_reload(access_options *self) {
    if (!self->policy.tokens) {
        log_announce("SIGHUP: there is no token file to read again");
        return;
    }
    problem error;
    budget_purpose before = budget_spend_on(BUDGET_UNLIMITED);
    token_table *table = token_sources_read(&self->sources, &error);
    budget_spend_on(before);
    if (!table) {
        log_line(LOG_ERROR, "SIGHUP: the old tokens stay in force: %s", error.detail);
        return;
    }
    size_t count = token_table_count(table);
    current_tokens_replace(self->policy.tokens, table);
    log_announce("SIGHUP: read the tokens again; %zu %s in force", count,
                 count == 1 ? "is" : "are");
}
