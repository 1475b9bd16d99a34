#include "proto/http/route.h"

#include "proto/base/decimal.h"
#include "proto/base/limits.h"
#include "proto/base/names.h"
#include "proto/base/revision_text.h"
#include "proto/run/op.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    MAX_SEGMENTS = 5,
    QUOTED_BYTES = 200, /* of a target, in a message */
};

const route_row route_rows[ROUTE_KIND_COUNT] = {
    [ROUTE_NONE] = {.name = "none"},
    [ROUTE_PREFLIGHT] = {.name = "preflight", .open = true},
    [ROUTE_HEALTH] = {.name = "healthz", .path = "/healthz", .open = true},
    [ROUTE_READY] = {.name = "readyz", .path = "/readyz", .open = true},
    [ROUTE_METRICS] = {.name = "metrics",
                       .path = "/metrics",
                       .content_type = "text/plain; version=0.0.4; charset=utf-8"},
    [ROUTE_OPENAPI] = {.name = "openapi", .path = "/openapi.json", .open = true},
    [ROUTE_VIEWER] = {.name = "viewer", .path = "/", .open = true},
    [ROUTE_CALCULATOR] = {.name = "calculator"},
    [ROUTE_LIST_SETS] = {.name = "list_sets"},
    [ROUTE_STATS] = {.name = "stats"},
    [ROUTE_GET_SET] = {.name = "get_set"},
    [ROUTE_PUT_SET] = {.name = "put_set", .writes = true},
    [ROUTE_DELETE_SET] = {.name = "delete_set", .writes = true},
    [ROUTE_EXPORT] = {.name = "export"},
    [ROUTE_WATCH] = {.name = "watch"},
    [ROUTE_BULK_REPLACE] = {.name = "bulk_replace", .writes = true},
    [ROUTE_BULK_UPSERT] = {.name = "bulk_upsert", .writes = true},
    [ROUTE_GET_ITEM] = {.name = "get_item"},
    [ROUTE_PUT_ITEM] = {.name = "put_item", .writes = true},
    [ROUTE_DELETE_ITEM] = {.name = "delete_item", .writes = true},
};

size_t route_label_count(void) {
    return ROUTE_OP + op_kind_count();
}

const char *route_label_name(size_t label) {
    return label < ROUTE_OP ? route_rows[label].name : op_kind_name(op_kind_at(label - ROUTE_OP));
}

/* What each method does at one path. */
typedef struct resource {
    route_kind get, post, put, delete;
} resource;

typedef struct path {
    aabb_text after_slash; /* all the segments; NULL if there is not even that slash */
    aabb_text segment[MAX_SEGMENTS];
    size_t count;
} path;

/* Returns what precedes the first `separator`, and leaves in `rest` what follows it: NULL if there
 * is no separator. */
static aabb_text cut(aabb_text *rest, char separator) {
    aabb_text front = *rest;
    const char *at = front.length > 0 ? memchr(front.bytes, separator, front.length) : NULL;
    *rest = (aabb_text){0};
    if (at) {
        *rest = (aabb_text){at + 1, (size_t)(front.bytes + front.length - at - 1)};
        front.length = (size_t)(at - front.bytes);
    }
    return front;
}

/* Leaves no segments if one is empty or there are too many. */
static path split_path(aabb_text rest) {
    if (cut(&rest, '/').length > 0) {
        /* The absolute form, scheme://host/path, which proxies may send. */
        cut(&rest, '/');
        cut(&rest, '/');
    }
    path parts = {.after_slash = rest};
    while (rest.bytes) {
        aabb_text segment = cut(&rest, '/');
        if (segment.length == 0 || parts.count == MAX_SEGMENTS) {
            parts.count = 0;
            break;
        }
        parts.segment[parts.count++] = segment;
    }
    return parts;
}

static bool segment_is(const path *parts, size_t index, aabb_text word) {
    return index < parts->count && aabb_text_equals(parts->segment[index], word);
}

static resource resource_under_sets(const path *parts, route *found) {
    if (parts->count == 2) {
        return (resource){.get = ROUTE_LIST_SETS};
    }
    if (parts->count == 3) {
        return (resource){ROUTE_GET_SET, ROUTE_NONE, ROUTE_PUT_SET, ROUTE_DELETE_SET};
    }
    if (segment_is(parts, 3, TEXT("boxes"))) {
        return parts->count == 4
                   ? (resource){ROUTE_EXPORT, ROUTE_BULK_UPSERT, ROUTE_BULK_REPLACE, ROUTE_NONE}
                   : (resource){ROUTE_GET_ITEM, ROUTE_NONE, ROUTE_PUT_ITEM, ROUTE_DELETE_ITEM};
    }
    if (parts->count == 4 && segment_is(parts, 3, TEXT("watch"))) {
        return (resource){.post = ROUTE_WATCH};
    }
    found->op = parts->count == 4 ? op_kind_named(parts->segment[3]) : NULL;
    return (resource){.post = found->op ? ROUTE_OP : ROUTE_NONE};
}

static route_kind page_at(const path *parts) {
    for (route_kind kind = ROUTE_NONE; parts->after_slash.bytes && kind < ROUTE_CALCULATOR;
         kind++) {
        const char *page = route_rows[kind].path;
        if (page && aabb_text_equals(parts->after_slash, aabb_text_of(page + 1))) {
            return kind;
        }
    }
    return ROUTE_NONE;
}

static resource resource_at(const path *parts, route *found) {
    bool in_api = segment_is(parts, 0, TEXT("v1"));
    if (in_api && segment_is(parts, 1, TEXT("sets"))) {
        return resource_under_sets(parts, found);
    }
    if (in_api && segment_is(parts, 1, TEXT("stats")) && parts->count == 2) {
        return (resource){.get = ROUTE_STATS};
    }
    if (in_api && segment_is(parts, 1, TEXT("box")) && parts->count == 3) {
        found->calculator = calculator_op_named(parts->segment[2]);
        return (resource){.post = found->calculator ? ROUTE_CALCULATOR : ROUTE_NONE};
    }
    if (segment_is(parts, 0, TEXT("viewer")) && parts->count == 2 &&
        parts->segment[1].length <= sizeof found->id) {
        found->id_length = parts->segment[1].length;
        memcpy(found->id, parts->segment[1].bytes, found->id_length);
        return (resource){.get = ROUTE_VIEWER};
    }
    return (resource){.get = page_at(parts)};
}

static unsigned methods_of(resource at) {
    return (at.get ? METHOD_GET | METHOD_HEAD : 0) | (at.post ? METHOD_POST : 0) |
           (at.put ? METHOD_PUT : 0) | (at.delete ? METHOD_DELETE : 0);
}

static route_kind kind_for(resource at, http_method method) {
    switch (method) {
    case METHOD_GET:
    case METHOD_HEAD:
        return at.get;
    case METHOD_POST:
        return at.post;
    case METHOD_PUT:
        return at.put;
    case METHOD_DELETE:
        return at.delete;
    default:
        return ROUTE_NONE;
    }
}

/* Room for any part of a head, so that a name's own rule can report its true length. */
typedef struct decoded {
    char bytes[LIMIT_HEAD_BYTES];
    size_t length;
} decoded;

static bool percent_decode(aabb_text text, decoded *out, problem *error) {
    out->length = 0;
    for (size_t i = 0; i < text.length && out->length < sizeof out->bytes; i++) {
        char c = text.bytes[i];
        if (c == '%') {
            if (i + 2 >= text.length || !isxdigit((unsigned char)text.bytes[i + 1]) ||
                !isxdigit((unsigned char)text.bytes[i + 2])) {
                return problem_set(error, PROBLEM_BAD_REQUEST,
                                   "a %% in the path needs two hex digits; write %%25 for itself");
            }
            c = (char)strtol((char[]){text.bytes[i + 1], text.bytes[i + 2], 0}, NULL, 16);
            i += 2;
        }
        out->bytes[out->length++] = c;
    }
    return true;
}

static bool take_set(aabb_text name, route *found, problem *error) {
    if (!names_check_set(name, error)) {
        return false;
    }
    memcpy(found->set, name.bytes, name.length);
    found->set_length = name.length;
    return true;
}

static bool take_id(aabb_text id, route *found, problem *error) {
    if (!names_check_id(id, error)) {
        return false;
    }
    memcpy(found->id, id.bytes, id.length);
    found->id_length = id.length;
    return true;
}

static bool take_names(const path *parts, route *found, problem *error) {
    decoded name;
    if (found->kind < ROUTE_GET_SET) {
        return true;
    }
    if (!percent_decode(parts->segment[2], &name, error) ||
        !take_set((aabb_text){name.bytes, name.length}, found, error)) {
        return false;
    }
    return parts->count < MAX_SEGMENTS ||
           (percent_decode(parts->segment[4], &name, error) &&
            take_id((aabb_text){name.bytes, name.length}, found, error));
}

static aabb_text quoted(aabb_text text) {
    return (aabb_text){text.bytes ? text.bytes : "",
                       text.length < QUOTED_BYTES ? text.length : QUOTED_BYTES};
}

static bool take_once(aabb_text name, bool *is_given, problem *error) {
    if (*is_given) {
        return problem_set(error, PROBLEM_BAD_VALUE, "%.*s is given twice", TEXT_ARGS(name));
    }
    *is_given = true;
    return true;
}

/* A client may have escaped the plus sign of a rounded one. */
static bool refuse_revision(aabb_text name, aabb_text value, problem *error) {
    decoded plain;
    if (percent_decode(value, &plain, error) &&
        !revision_text_check_unrounded((aabb_text){plain.bytes, plain.length}, error)) {
        return problem_reword(error, "%.*s: %s", TEXT_ARGS(name), error->detail);
    }
    return problem_set(error, PROBLEM_BAD_VALUE, "%.*s is \"%.*s\", not a revision",
                       TEXT_ARGS(name), TEXT_ARGS(quoted(value)));
}

/* Godot reads every JSON number as a float, and prints a whole one with ".0". */
static bool take_revision(aabb_text name, aabb_text value, bool *is_given, uint64_t *revision,
                          problem *error) {
    aabb_text fraction = value;
    const aabb_text whole = cut(&fraction, '.');
    const bool is_whole = !fraction.bytes || aabb_text_equals(fraction, TEXT("0"));
    return take_once(name, is_given, error) &&
           ((is_whole && decimal_parse(whole, revision)) || refuse_revision(name, value, error));
}

/* For a parameter whose value is one of two words. */
static bool take_choice(aabb_text name, aabb_text value, const char *usual, const char *other,
                        bool *is_other, problem *error) {
    *is_other = aabb_text_equals(value, aabb_text_of(other));
    return *is_other || aabb_text_equals(value, aabb_text_of(usual)) ||
           problem_set(error, PROBLEM_BAD_VALUE, "%.*s must be %s or %s, not \"%.*s\"",
                       TEXT_ARGS(name), usual, other, TEXT_ARGS(quoted(value)));
}

/* A GET has no body to carry min_revision or at. */
static bool take_parameter(aabb_text value, http_method method, route *found, problem *error) {
    aabb_text name = cut(&value, '=');
    bool is_get = method & (METHOD_GET | METHOD_HEAD);
    bool has_set = found->set_length > 0;
    if (has_set && !is_get && aabb_text_equals(name, TEXT("if_revision"))) {
        return take_revision(name, value, &found->has_if_revision, &found->if_revision, error);
    }
    if (has_set && is_get && aabb_text_equals(name, TEXT("min_revision"))) {
        return take_revision(name, value, &found->has_min_revision, &found->min_revision, error);
    }
    if (found->kind == ROUTE_EXPORT && aabb_text_equals(name, TEXT("at"))) {
        return take_revision(name, value, &found->has_at, &found->at, error);
    }
    if (aabb_text_equals(name, TEXT("vectors"))) {
        return take_once(name, &found->has_vectors, error) &&
               take_choice(name, value, "array", "object", &found->style.vectors_are_objects,
                           error);
    }
    if (aabb_text_equals(name, TEXT("revisions"))) {
        return take_once(name, &found->has_revisions, error) &&
               take_choice(name, value, "number", "string", &found->style.revisions_are_strings,
                           error);
    }
    return problem_set(error, PROBLEM_UNKNOWN_MEMBER,
                       "unknown query parameter \"%.*s\"; every route takes vectors and revisions, "
                       "a set's writes if_revision, its "
                       "GETs min_revision, and its export also at",
                       TEXT_ARGS(quoted(name)));
}

static proxy_role role_in(aabb_text query) {
    return aabb_text_equals(query, TEXT("role=fallback"))    ? ROLE_FALLBACK
           : aabb_text_equals(query, TEXT("role=preferred")) ? ROLE_PREFERRED
           : aabb_text_equals(query, TEXT("role=witness"))   ? ROLE_WITNESS
                                                             : ROLE_NONE;
}

static bool take_query(aabb_text query, http_method method, route *found, problem *error) {
    /* Probes add parameters of their own to get past caches. */
    if (found->kind < ROUTE_CALCULATOR) {
        found->role = role_in(query);
        return true;
    }
    while (query.bytes) {
        aabb_text parameter = cut(&query, '&');
        if (parameter.length > 0 && !take_parameter(parameter, method, found, error)) {
            return false;
        }
    }
    return true;
}

bool route_find(http_method method, aabb_text target, route *found, problem *error) {
    memset(found, 0, offsetof(route, set));
    aabb_text whole_path = cut(&target, '?');
    path parts = split_path(whole_path);
    resource at = resource_at(&parts, found);
    found->allowed_methods = methods_of(at);
    if (found->allowed_methods == 0) {
        return problem_set(error, PROBLEM_NO_SUCH_ROUTE, "there is no route %.*s",
                           TEXT_ARGS(quoted(whole_path)));
    }
    found->kind = kind_for(at, method);
    if (found->kind == ROUTE_NONE) {
        return problem_set(error, PROBLEM_METHOD_NOT_ALLOWED,
                           "%.*s does not take this method; the Allow header lists those it does",
                           TEXT_ARGS(quoted(whole_path)));
    }
    return take_names(&parts, found, error) && take_query(target, method, found, error);
}

/* A proxy may have joined several lines into a list. */
static bool lists_star(aabb_text list) {
    while (list.bytes) {
        aabb_text element = cut(&list, ',');
        if (memchr(element.bytes, '*', element.length) &&
            !memchr(element.bytes, '"', element.length)) {
            return true;
        }
    }
    return false;
}

static unsigned conditions_of(const http_head *head) {
    aabb_text match = head->header[HEADER_IF_MATCH];
    unsigned conditions = lists_star(head->header[HEADER_IF_NONE_MATCH]) ? CONDITION_MISSING : 0;
    if (match.bytes) {
        conditions |= aabb_text_equals(match, TEXT("*")) ? CONDITION_EXISTS : CONDITION_ENTITY_TAG;
    }
    return conditions;
}

bool route_may_write(route_kind kind, const op_kind *of_op) {
    return route_rows[kind].writes || (kind == ROUTE_OP && of_op->effects != OP_READS);
}

bool route_take_headers(route *found, const http_head *head, problem *error) {
    found->conditions = route_rows[found->kind].writes ? conditions_of(head) : 0;
    if (head->header[HEADER_CONTENT_RANGE].bytes && route_may_write(found->kind, found->op)) {
        return problem_set(error, PROBLEM_BAD_REQUEST,
                           "a write cannot be resumed or sent in parts: send the whole body, "
                           "without Content-Range");
    }
    return true;
}

bool route_for_set(route_kind kind, aabb_text set, route *found, problem *error) {
    *found = (route){.kind = kind};
    return take_set(set, found, error);
}
