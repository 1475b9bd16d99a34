#include "proto/json/parse.h"

#include "proto/base/limits.h"
#include "proto/json/guard.h"

#include <pthread.h>
#include <stdlib.h>

/* cJSON's hooks serve the whole process and take no context. Outside a parse they are the
 * defaults, so that other users of the library are not disturbed. */
static _Thread_local struct {
    arena *memory;
    bool exhausted;
} parsing;

static void *allocate(size_t bytes) {
    if (!parsing.memory) {
        return malloc(bytes);
    }
    void *block = arena_alloc(parsing.memory, bytes);
    if (!block) {
        parsing.exhausted = true;
    }
    return block;
}

static void release(void *block) {
    if (!parsing.memory) {
        free(block);
    }
}

static void install_hooks(void) {
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = allocate, .free_fn = release});
}

static size_t skip_spaces(aabb_text text, size_t offset) {
    while (offset < text.length && json_is_space(text.bytes[offset])) {
        offset++;
    }
    return offset;
}

static cJSON *build_tree(aabb_text text, arena *memory, size_t *fault_offset, problem *error) {
    static pthread_once_t hooks_installed = PTHREAD_ONCE_INIT;
    pthread_once(&hooks_installed, install_hooks);

    /* cJSON_GetErrorPtr is shared by all threads; `stop` is this call's own. */
    const char *stop = text.bytes;
    parsing.memory = memory;
    parsing.exhausted = false;
    cJSON *root = cJSON_ParseWithLengthOpts(text.bytes, text.length, &stop, false);
    parsing.memory = NULL;
    if (parsing.exhausted) {
        problem_no_memory(error);
        return NULL;
    }
    size_t offset = skip_spaces(text, (size_t)(stop - text.bytes));
    if (root && offset == text.length) {
        return root;
    }
    *fault_offset = offset;
    problem_set(error, PROBLEM_BAD_JSON, "%s",
                root ? "more text follows the value"
                     : "a comma, colon, bracket or value is missing or out of place");
    return NULL;
}

static bool passes_guard(aabb_text text, placeholders *replacing, size_t *fault_offset,
                         problem *error) {
    json_fault fault = json_guard(text, replacing);
    *fault_offset = fault.offset;
    if (fault.too_deep) {
        return problem_set(error, PROBLEM_TOO_LARGE, "%s; the limit is %d levels", fault.cause,
                           LIMIT_JSON_DEPTH);
    }
    if (fault.cause) {
        return problem_set(error, PROBLEM_BAD_JSON, "%s", fault.cause);
    }
    return !replacing->failed || problem_no_memory(error);
}

const cJSON *json_parse(aabb_text text, arena *memory, size_t *fault_offset, problem *error) {
    placeholders replacing;
    cJSON *root = NULL;
    if (!placeholders_start(&replacing, text)) {
        problem_no_memory(error);
    } else if (passes_guard(text, &replacing, fault_offset, error)) {
        root = build_tree((aabb_text){replacing.copy, text.length}, memory, fault_offset, error);
        placeholders_restore(&replacing, root);
    }
    placeholders_free(&replacing);
    return root;
}

/* Columns count characters, as editors do. */
static void add_position(problem *error, aabb_text text, size_t offset) {
    size_t line = 1;
    size_t column = 1;
    for (size_t i = 0; i < offset; i++) {
        if (text.bytes[i] == '\n') {
            line++;
            column = 1;
        } else if ((text.bytes[i] & 0xC0) != 0x80) {
            column++;
        }
    }
    const problem cause = *error;
    problem_set(error, cause.kind, "line %zu, column %zu: %s", line, column, cause.detail);
}

const cJSON *json_parse_body(aabb_text body, arena *memory, problem *error) {
    static const cJSON no_members = {.type = cJSON_Object};
    const aabb_text mark = TEXT("\xEF\xBB\xBF");
    if (body.length >= mark.length && memcmp(body.bytes, mark.bytes, mark.length) == 0) {
        body = (aabb_text){body.bytes + mark.length, body.length - mark.length};
    }
    if (skip_spaces(body, 0) == body.length) {
        return &no_members;
    }
    size_t fault_offset = 0;
    const cJSON *root = json_parse(body, memory, &fault_offset, error);
    if (!root && error->kind != PROBLEM_OUT_OF_MEMORY) {
        add_position(error, body, fault_offset);
    }
    return root;
}
