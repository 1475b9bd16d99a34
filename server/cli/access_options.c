#include "server/cli/access_options.h"

#include "server/base/log.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static aabb_text trimmed(aabb_text text) {
    size_t mark = strlen(BYTE_ORDER_MARK);
    size_t start = text.length >= mark && memcmp(text.bytes, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
    while (start < text.length && isspace((unsigned char)text.bytes[start])) {
        start++;
    }
    while (text.length > start && isspace((unsigned char)text.bytes[text.length - 1])) {
        text.length--;
    }
    return (aabb_text){text.bytes + start, text.length - start};
}

/* NULL if a client could send it in a header. */
static const char *fault_of_token(aabb_text token) {
    if (token.length == 0) {
        return "is empty";
    }
    if (memchr(token.bytes, '\0', token.length)) {
        return "looks like UTF-16 or binary; save it as UTF-8 text";
    }
    for (size_t i = 0; i < token.length; i++) {
        if (iscntrl((unsigned char)token.bytes[i])) {
            return "has several lines or a control character";
        }
    }
    return NULL;
}

static bool take_token(aabb_text saved, const char *source, aabb_text *token) {
    *token = trimmed(saved);
    const char *fault =
        saved.length > ACCESS_MAX_TOKEN_BYTES ? "is longer than 4 KiB" : fault_of_token(*token);
    if (fault) {
        log_line(LOG_ERROR, "the token in %s %s", source, fault);
    }
    return !fault;
}

/* Messages leave the path out, since a token may have been given for it by mistake. */
static bool read_token(const char *path, const char *flag_name, token_file *room,
                       aabb_text *token) {
    FILE *file = fopen(path, "rbe");
    size_t length = file ? fread(room->bytes, 1, sizeof room->bytes, file) : 0;
    bool readable = file && !ferror(file);
    if (!readable) {
        log_line(LOG_ERROR, "cannot read the file that %s names: %s", flag_name, strerror(errno));
    }
    if (file) {
        fclose(file);
    }
    return readable && take_token((aabb_text){room->bytes, length}, flag_name, token);
}

static bool find_token(const char *path, const char *flag_name, const char *variable,
                       token_file *room, aabb_text *token) {
    const char *value = getenv(variable);
    if (path && value) {
        log_line(LOG_WARN, "%s is ignored in favor of %s", variable, flag_name);
    }
    if (path) {
        return read_token(path, flag_name, room, token);
    }
    return !value || take_token(aabb_text_of(value), variable, token);
}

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

static bool find_tokens(access_options *self, const options *chosen) {
    access_policy *policy = &self->policy;
    if (!find_token(chosen->token_file, "--token-file", "AABBD_TOKEN", &self->write_file,
                    &policy->write_token) ||
        !find_token(chosen->read_token_file, "--read-token-file", "AABBD_READ_TOKEN",
                    &self->read_file, &policy->read_token)) {
        return false;
    }
    if (policy->read_token.length > 0 &&
        aabb_text_equals(policy->read_token, policy->write_token)) {
        log_line(LOG_ERROR, "the read token is the same as the write token");
        return false;
    }
    return true;
}

bool access_options_init(access_options *self, options *chosen, const address *at) {
    access_policy *policy = &self->policy;
    *policy =
        (access_policy){.origins = chosen->origins.item, .origin_count = chosen->origins.count};
    for (size_t i = 0; i < chosen->origins.count; i++) {
        if (!tidy_origin(chosen->origins.item[i])) {
            return false;
        }
    }
    if (!find_tokens(self, chosen)) {
        return false;
    }
    if (access_has_tokens(policy)) {
        return true;
    }
    policy->loopback_hosts_only = address_is_loopback(at);
    if (!policy->loopback_hosts_only && !chosen->no_auth) {
        log_line(LOG_ERROR,
                 "anyone who can reach %s could read and write. Set a token with AABBD_TOKEN or "
                 "--token-file, or accept that with --no-auth (AABBD_NO_AUTH=1)",
                 address_format(at).text);
        return false;
    }
    return true;
}
