#include "server/cli/command_line.h"

#include "server/cli/flags.h"
#include "server/cli/quantity.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>

enum {
    MAX_NAME_BYTES = 48,
    MAX_FLAGS = 64,
};

/* Where a value came from. A later one overrides an earlier. */
typedef enum origin {
    FROM_DEFAULT,
    FROM_ENVIRONMENT,
    FROM_ARGUMENT,
} origin;

typedef struct variable_name {
    char text[MAX_NAME_BYTES];
} variable_name;

__attribute__((format(printf, 1, 2))) static bool complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("aabbd: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("; see aabbd --help\n", stderr);
    va_end(arguments);
    return false;
}

static void *member_of(options *parsed, const flag *which) {
    return (char *)parsed + which->offset;
}

static bool parse_switch(const char *text, bool *out) {
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *out = i % 2;
            return true;
        }
    }
    return false;
}

static bool append(string_list *strings, const char *text, size_t length) {
    char **grown = realloc(strings->item, (strings->count + 1) * sizeof *grown);
    if (grown) {
        strings->item = grown;
        grown[strings->count] = strndup(text, length);
    }
    return (grown && grown[strings->count++]) || complain("out of memory");
}

/* A database URL that has gone to the wrong place must not be shown with its password. */
static const char *quotable(const char *text) {
    return strchr(text, '@') || strcasestr(text, "password") ? "(not shown)" : text;
}

/* `source` is the flag or variable, as the user wrote it. */
static bool assign(options *parsed, const flag *which, const char *source, const char *value) {
    void *member = member_of(parsed, which);
    unsigned long long most = which->most;
    switch (which->kind) {
    case FLAG_SWITCH:
        return parse_switch(value, member) ||
               complain("%s is \"%s\", not 1 or 0", source, quotable(value));
    case FLAG_STRING:
        *(const char **)member = value;
        return *value || complain("%s is empty", source);
    case FLAG_LIST:
        return append(member, value, strlen(value));
    case FLAG_COUNT:
        return quantity_parse_count(aabb_text_of(value), most, member) ||
               complain("%s is \"%s\", not a number from 1 to %llu", source, quotable(value), most);
    case FLAG_SIZE:
        return quantity_parse_size(aabb_text_of(value), most, member) ||
               complain("%s is \"%s\", not a whole size such as 512M, up to %lluG", source,
                        quotable(value), most / GIB);
    case FLAG_DURATION:
        return quantity_parse_duration(aabb_text_of(value), most, member) ||
               complain("%s is \"%s\", not a time such as 500ms or 30s, up to a day", source,
                        quotable(value));
    }
    return false;
}

static const flag *flag_named(aabb_text name) {
    for (size_t i = 0; i < flag_count; i++) {
        if (aabb_text_equals(name, aabb_text_of(flags[i].name))) {
            return &flags[i];
        }
    }
    return NULL;
}

static bool read_arguments(options *parsed, int argc, char **argv, origin *origins) {
    for (int i = 1; i < argc; i++) {
        const char *word = strcmp(argv[i], "-h") == 0 ? "--help" : argv[i];
        size_t length = strcspn(word, "=");
        const flag *which =
            strncmp(word, "--", 2) == 0 ? flag_named((aabb_text){word + 2, length - 2}) : NULL;
        if (!which) {
            return complain("unknown argument %.*s", (int)length,
                            *word == '-' ? word : quotable(word));
        }
        char source[MAX_NAME_BYTES];
        snprintf(source, sizeof source, "--%s", which->name);
        const char *value = word[length] ? word + length + 1 : which->argument ? argv[++i] : "1";
        if (!value) {
            return complain("%s needs a value, %s", source, which->argument);
        }
        if (!assign(parsed, which, source, value)) {
            return false;
        }
        origins[which - flags] = FROM_ARGUMENT;
    }
    return true;
}

static bool append_each(string_list *strings, const char *commas) {
    for (size_t length; *commas; commas += length + (commas[length] == ',')) {
        commas += strspn(commas, " ");
        length = strcspn(commas, ",");
        if (length > 0 && !append(strings, commas, length)) {
            return false;
        }
    }
    return true;
}

/* The flags that work on a store and exit. */
static const char *const store_commands[] = {"backup", "check", "salvage", NULL};

static bool is_among(const flag *which, const char *const *names) {
    while (*names && strcmp(*names, which->name) != 0) {
        names++;
    }
    return *names != NULL;
}

/* AABBD_VERSION is what deployment files call the version that they want, and a lingering
 * AABBD_BACKUP would keep a daemon from serving. */
static bool has_variable(const flag *which) {
    return !is_among(which, (const char *[]){"version", "help", NULL}) &&
           !is_among(which, store_commands);
}

static variable_name variable_of(const flag *which) {
    variable_name name;
    snprintf(name.text, sizeof name.text, "AABBD_%s", which->name);
    for (char *at = name.text; *at; at++) {
        *at = (char)(*at == '-' ? '_' : toupper(*at));
    }
    return name;
}

static bool read_variable(options *parsed, const flag *which, origin *from) {
    variable_name name = variable_of(which);
    const char *variable = name.text;
    const char *value = has_variable(which) ? getenv(variable) : NULL;
    if (!value || !value[which->kind == FLAG_LIST ? strspn(value, ", ") : 0]) {
        return !which->fallback || assign(parsed, which, variable, which->fallback);
    }
    *from = FROM_ENVIRONMENT;
    return which->kind == FLAG_LIST ? append_each(member_of(parsed, which), value)
                                    : assign(parsed, which, variable, value);
}

static bool is_set(options *parsed, const flag *which) {
    const void *member = member_of(parsed, which);
    return which->kind == FLAG_SWITCH ? *(const bool *)member
                                      : *(const char *const *)member != NULL;
}

static void unset(options *parsed, const flag *which) {
    memset(member_of(parsed, which), 0,
           which->kind == FLAG_SWITCH ? sizeof(bool) : sizeof(const char *));
}

static bool complain_of_conflict(const flag *a, const flag *b, origin from) {
    return from == FROM_ARGUMENT ? complain("--%s and --%s conflict: choose one", a->name, b->name)
                                 : complain("%s and %s conflict: unset one, or choose with a flag",
                                            variable_of(a).text, variable_of(b).text);
}

/* Of the flags that say where sets are kept, leaves set only the one with the strongest origin. */
static bool choose_store(options *parsed, const origin *origins) {
    static const char *const names[] = {"data", "memory", "postgres"};
    const flag *chosen = flag_named(aabb_text_of(names[0]));
    const flag *tied = NULL;
    for (size_t i = 1; i < sizeof names / sizeof *names; i++) {
        const flag *other = flag_named(aabb_text_of(names[i]));
        if (!is_set(parsed, other) || origins[other - flags] < origins[chosen - flags]) {
            unset(parsed, other);
        } else {
            tied = origins[other - flags] == origins[chosen - flags] ? chosen : NULL;
            unset(parsed, chosen);
            chosen = other;
        }
    }
    return !tied || complain_of_conflict(tied, chosen, origins[chosen - flags]);
}

static bool check_store_command(options *parsed) {
    const flag *chosen = NULL;
    for (const flag *each = flags; each < flags + flag_count; each++) {
        if (is_among(each, store_commands) && is_set(parsed, each)) {
            if (chosen) {
                return complain_of_conflict(chosen, each, FROM_ARGUMENT);
            }
            chosen = each;
        }
    }
    if (parsed->backup && !parsed->data) {
        return complain("--backup copies the store in --data alone");
    }
    return !chosen || !parsed->memory ||
           complain("--%s needs a store, in --data or --postgres", chosen->name);
}

bool command_line_parse(options *out, int argc, char **argv) {
    *out = (options){0};
    origin origins[MAX_FLAGS] = {FROM_DEFAULT};
    bool sound = read_arguments(out, argc, argv, origins);
    for (size_t i = 0; sound && i < flag_count; i++) {
        sound = origins[i] == FROM_ARGUMENT || read_variable(out, &flags[i], &origins[i]);
    }
    return sound && choose_store(out, origins) && check_store_command(out);
}

void command_line_free(options *parsed) {
    for (size_t i = 0; i < flag_count; i++) {
        if (flags[i].kind == FLAG_LIST) {
            string_list *strings = member_of(parsed, &flags[i]);
            while (strings->count > 0) {
                free(strings->item[--strings->count]);
            }
            free(strings->item);
        }
    }
}

void command_line_print_help(FILE *to) {
    fputs("Usage: aabbd [FLAG]...\n"
          "Serve spatial queries on named sets of 3D boxes, over HTTP and JSON.\n\n",
          to);
    for (const flag *each = flags; each < flags + flag_count; each++) {
        char usage[MAX_NAME_BYTES];
        snprintf(usage, sizeof usage, "--%s %s", each->name, each->argument ? each->argument : "");
        fprintf(to, "  %-24s %s", usage, each->help);
        if (each->fallback) {
            fprintf(to, " (default: %s)", each->fallback);
        }
        fputs(each->kind == FLAG_LIST ? "; repeatable\n" : "\n", to);
    }
    fputs(
        "\nEach flag has a twin in the environment: --max-sets is AABBD_MAX_SETS, a switch takes\n"
        "1 or 0, and commas separate repeats. The flag wins. --backup, --check, --salvage,\n"
        "--version and --help have none.\n",
        to);
}
