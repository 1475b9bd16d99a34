/* libpq's errors quote hosts, ports, users and databases. A slip in a URL can move its password
 * into one of those, so such a URL never reaches a connection. */
#include "server/store/postgres/internal.h"

static bool is_ambiguous(const char *url) {
    const char *authority = strstr(url, "://");
    const char *at = authority ? strrchr(authority, '@') : NULL;
    return at && at != authority + 3 + strcspn(authority + 3, "@/?");
}

static bool may_hide_password(const PQconninfoOption *option) {
    const char *value = option->val;
    if (!value || strstr(option->keyword, "password")) {
        return false;
    }
    return strcmp(option->keyword, "port") == 0 ? value[strspn(value, "0123456789,")] != '\0'
                                                : strcasestr(value, "password=") != NULL;
}

bool postgres_check_url(const char *url, problem *error) {
    if (is_ambiguous(url)) {
        return problem_set(error, PROBLEM_BAD_VALUE,
                           "the URL is ambiguous: in a password or a parameter, write @ as %%40, "
                           "/ as %%2F and ? as %%3F");
    }
    PQconninfoOption *parsed = PQconninfoParse(url, NULL);
    bool is_sound = parsed != NULL;
    for (const PQconninfoOption *option = parsed; is_sound && option->keyword; option++) {
        is_sound = !may_hide_password(option);
    }
    PQconninfoFree(parsed);
    return is_sound ||
           problem_set(error, PROBLEM_BAD_VALUE,
                       "the URL is not like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
                       "with %% written as %%25 and only parameters that libpq knows");
}
