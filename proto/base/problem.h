/* What went wrong, as an RFC 9457 problem document, and the one table of errors. */
#ifndef PROTO_BASE_PROBLEM_H
#define PROTO_BASE_PROBLEM_H

#include "proto/base/json_style.h"

/* X(name, status, code, title, meaning). The last is for the OpenAPI document. */
#define PROBLEM_TABLE(X)                                                                           \
    X(BAD_REQUEST, 400, "bad_request", "Bad HTTP request",                                         \
      "malformed HTTP, gzip or packed framing")                                                    \
    X(BAD_JSON, 400, "bad_json", "Malformed JSON", "the body is not JSON in UTF-8")                \
    X(BAD_VALUE, 400, "bad_value", "Bad value", "a value of the wrong type or out of range")       \
    X(MISSING_MEMBER, 400, "missing_member", "Missing member", "`detail` names it")                \
    X(UNKNOWN_MEMBER, 400, "unknown_member", "Unknown member",                                     \
      "a member or parameter is unknown or repeated")                                              \
    X(INVERTED_BOX, 400, "inverted_box", "Inverted box", "`min` exceeds `max`")                    \
    X(UNAUTHORIZED, 401, "unauthorized", "Unauthorized", "the token is missing or wrong")          \
    X(FORBIDDEN, 403, "forbidden", "Forbidden", "the token, `Origin` or `Host` is not allowed")    \
    X(NO_SUCH_ROUTE, 404, "no_such_route", "No such route", "there is no such path")               \
    X(NO_SUCH_SET, 404, "no_such_set", "No such set", "the set does not exist")                    \
    X(NO_SUCH_BOX, 404, "no_such_box", "No such box", "an id is not in the set")                   \
    X(METHOD_NOT_ALLOWED, 405, "method_not_allowed", "Method not allowed",                         \
      "`Allow` lists the methods")                                                                 \
    X(ID_CONFLICT, 409, "id_conflict", "Id conflict", "an id is taken, or appears twice")          \
    X(OPTION_CONFLICT, 409, "option_conflict", "Option conflict",                                  \
      "`durable` and `clock` cannot change, and `durable` rules out `checkpoint_ms`")              \
    X(REVISION_CONFLICT, 409, "revision_conflict", "Revision conflict",                            \
      "the set is not at `if_revision`")                                                           \
    X(EXPECTATION_FAILED, 409, "expectation_failed", "Expectation failed",                         \
      "an op's `expect` was not met")                                                              \
    X(SET_ELSEWHERE, 409, "set_elsewhere", "Set elsewhere",                                        \
      "`also`, `from` or `other_set` names a set that another daemon holds")                       \
    X(REVISION_GONE, 410, "revision_gone", "Revision gone",                                        \
      "`at`, `since` or `at_time_ms` is no longer kept")                                           \
    X(REPLY_GONE, 410, "reply_gone", "Reply gone",                                                 \
      "the key's write was applied at `revision`, but its reply is no longer kept")                \
    X(PRECONDITION_FAILED, 412, "precondition_failed", "Precondition failed",                      \
      "`If-Match` or `If-None-Match` was not met")                                                 \
    X(TOO_LARGE, 413, "too_large", "Too large", "past a limit on size")                            \
    X(DATA_TOO_LARGE, 413, "too_large", "Too large", "patched `data` would be past its limit")     \
    X(TOO_MUCH_WORK, 422, "too_much_work", "Too much work", "past the limit on running time")      \
    X(KEY_REUSED, 422, "key_reused", "Idempotency key reused",                                     \
      "the key belongs to another request")                                                        \
    X(HEAD_TOO_LARGE, 431, "too_large", "Request head too large", "the head is past its limit")    \
    X(UNAVAILABLE, 503, "unavailable", "Unavailable", "try again after `Retry-After`")             \
    X(OUTCOME_UNKNOWN, 504, "outcome_unknown", "Outcome unknown",                                  \
      "the write may be kept; retry with its key")                                                 \
    X(OUT_OF_MEMORY, 507, "out_of_memory", "Out of memory", "past the daemon's limit on memory")   \
    X(TOO_MANY_KEYS, 507, "out_of_memory", "Out of memory",                                        \
      "the set has too many idempotency keys")                                                     \
    X(STORAGE_FULL, 507, "storage_full", "Storage full", "the disk is full")

#define PROBLEM_ENUMERATOR(name, ...) PROBLEM_##name,

typedef enum problem_kind {
    PROBLEM_NONE,
    PROBLEM_TABLE(PROBLEM_ENUMERATOR) PROBLEM_KIND_COUNT
} problem_kind;

/* A plain value that owns nothing, so that it can report a lack of memory. Setting `kind` to
 * PROBLEM_NONE clears it. Text that does not fit is cut. */
typedef struct problem {
    problem_kind kind;
    uint64_t line;     /* in a bulk body, from 1; 0 for none */
    uint64_t revision; /* of a write that was applied; 0 for none */
    bool is_damage;    /* its cause is a damaged store */
    bool has_pointer;
    char pointer[256];
    char detail[768];
} problem;

/* Replaces the problem, leaving it no pointer, line or revision. Returns false, so that a failing
 * function can end in `return problem_set(...)`. The arguments may hold any bytes. */
__attribute__((format(printf, 3, 4))) bool problem_set(problem *error, problem_kind kind,
                                                       const char *format, ...);
/* The same for a lack of memory. */
bool problem_no_memory(problem *error);
/* Replaces only the detail, which may be among the arguments. Returns false. */
__attribute__((format(printf, 2, 3))) bool problem_reword(problem *error, const char *format, ...);
/* Returns true for AABB_OK. Otherwise sets the problem that the status stands for. */
bool problem_check(problem *error, aabb_status status);

int problem_status(problem_kind kind);
const char *problem_code(problem_kind kind);
const char *problem_meaning(problem_kind kind);

/* Appends the document: always valid JSON and UTF-8, and below PROBLEM_MAX_BYTES. */
void problem_write(buffer *out, const problem *error, json_style style);

enum {
    PROBLEM_MAX_BYTES = 8192
};

#endif
