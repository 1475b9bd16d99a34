/* What a request's method and target ask for. Safe on any thread. */
#ifndef PROTO_HTTP_ROUTE_H
#define PROTO_HTTP_ROUTE_H

#include "proto/base/limits.h"
#include "proto/call/calculator.h"
#include "proto/call/call.h"
#include "proto/http/request_parser.h"

/* In order: pages, then the API from ROUTE_CALCULATOR, then one set's routes from ROUTE_GET_SET. */
typedef enum route_kind {
    ROUTE_NONE,
    ROUTE_PREFLIGHT,
    ROUTE_HEALTH,
    ROUTE_READY,
    ROUTE_METRICS,
    ROUTE_OPENAPI,
    ROUTE_VIEWER,
    ROUTE_CALCULATOR,
    ROUTE_LIST_SETS,
    ROUTE_STATS,
    ROUTE_GET_SET,
    ROUTE_PUT_SET,
    ROUTE_DELETE_SET,
    ROUTE_EXPORT,
    ROUTE_WATCH,
    ROUTE_BULK_REPLACE,
    ROUTE_BULK_UPSERT,
    ROUTE_GET_ITEM,
    ROUTE_PUT_ITEM,
    ROUTE_DELETE_ITEM,
    ROUTE_OP, /* stays last: see route_label */
    ROUTE_KIND_COUNT,
} route_kind;

/* What is fixed about a kind of route. */
typedef struct route_row {
    const char *name;         /* in metrics and logs */
    const char *path;         /* of a page, which takes GET */
    const char *content_type; /* of its reply, if that is neither JSON nor a stream */
    bool open;                /* needs no token */
    bool writes;              /* whatever its body says */
} route_row;

extern const route_row route_rows[ROUTE_KIND_COUNT];

/* What If-Match and If-None-Match demand of the item in the path, or else of the set. Bits. */
typedef enum route_condition {
    CONDITION_EXISTS = 1,
    CONDITION_MISSING = 2,
    CONDITION_ENTITY_TAG = 4, /* which nothing has */
} route_condition;

/* What a proxy asks of /readyz with ?role=. */
typedef enum proxy_role {
    ROLE_NONE,
    ROLE_FALLBACK,  /* it takes requests */
    ROLE_PREFERRED, /* and has not long been without its database */
    ROLE_WITNESS,   /* and has had the database for some seconds */
} proxy_role;

/* A plain value that owns nothing. */
typedef struct route {
    route_kind kind;
    const op_kind *op;               /* for ROUTE_OP */
    const calculator_op *calculator; /* for ROUTE_CALCULATOR */
    unsigned allowed_methods;        /* of the path, if there is such a path */
    unsigned conditions;             /* of route_condition */
    proxy_role role;                 /* for ROUTE_READY */
    json_style style;                /* of its reply */
    bool has_vectors, has_revisions; /* the parameters that choose it */
    bool has_if_revision, has_min_revision, has_at;
    uint64_t if_revision;
    uint64_t at;           /* for ROUTE_EXPORT */
    uint64_t min_revision; /* 0 for any */
    size_t set_length, id_length;
    char set[LIMIT_SET_NAME_BYTES];
    char id[AABB_ID_MAX_BYTES]; /* or the NAME of /viewer/NAME */
} route;

/* Fills `found`, or sets the problem. */
bool route_find(http_method method, aabb_text target, route *found, problem *error);
/* Adds a write's conditions to the route that was found, and refuses a write of part of a body. */
bool route_take_headers(route *found, const http_head *head, problem *error);
/* For a request that comes from no path. */
bool route_for_set(route_kind kind, aabb_text set, route *found, problem *error);

/* Numbers requests for counting, from 0: by their kind of route, or else by their operation. */
static inline size_t route_label(const route *found) {
    return found->kind == ROUTE_OP ? ROUTE_OP + op_kind_index(found->op) : found->kind;
}

size_t route_label_count(void);
const char *route_label_name(size_t label);

static inline aabb_text route_set(const route *found) {
    return (aabb_text){found->set, found->set_length};
}

static inline aabb_text route_id(const route *found) {
    return (aabb_text){found->id, found->id_length};
}

/* `of_op` counts only for ROUTE_OP. */
bool route_may_write(route_kind kind, const op_kind *of_op);

static inline bool route_is_bulk(const route *found) {
    return found->kind == ROUTE_BULK_REPLACE || found->kind == ROUTE_BULK_UPSERT;
}

#endif
