#include "proto/json/parse.h"

#include "proto/base/limits.h"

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

static cJSON *build_tree(placeholders *replacing, arena *memory, size_t *fault_offset,
                         problem *error) {
    static pthread_once_t hooks_installed = PTHREAD_ONCE_INIT;
    pthread_once(&hooks_installed, install_hooks);
    aabb_text copy;
    if (!placeholders_copy(replacing, &copy)) {
        problem_no_memory(error);
        return NULL;
    }

    /* cJSON_GetErrorPtr is shared by all threads; `stop` is this call's own. */
    const char *stop = copy.bytes;
    parsing.memory = memory;
    parsing.exhausted = false;
    cJSON *root = cJSON_ParseWithLengthOpts(copy.bytes, copy.length, &stop, false);
    parsing.memory = NULL;
    if (parsing.exhausted) {
        problem_no_memory(error);
        return NULL;
    }
    const size_t offset = (size_t)(stop - copy.bytes);
    if (root && skip_spaces(copy, offset) == copy.length) {
        placeholders_restore(replacing, root);
        return root;
    }
    *fault_offset = skip_spaces(replacing->text, placeholders_offset_in_text(replacing, offset));
    problem_set(error, PROBLEM_BAD_JSON, "%s",
                root ? "more text follows the value" : JSON_OUT_OF_PLACE);
    return NULL;
}

static bool passes_guard(aabb_text text, int op_depth, placeholders *replacing,
                         size_t *fault_offset, problem *error) {
    json_fault fault = json_guard_and_replace(text, op_depth, replacing);
    *fault_offset = fault.offset;
    if (fault.too_deep) {
        return problem_set(error, PROBLEM_TOO_LARGE, "%s; the limit is %d levels", fault.cause,
                           LIMIT_JSON_DEPTH);
    }
    return !fault.cause || problem_set(error, PROBLEM_BAD_JSON, "%s", fault.cause);
}

static const cJSON *parse(aabb_text text, int op_depth, arena *memory, size_t *fault_offset,
                          problem *error) {
    placeholders replacing;
    placeholders_start(&replacing, text);
    const cJSON *root = passes_guard(text, op_depth, &replacing, fault_offset, error)
                            ? build_tree(&replacing, memory, fault_offset, error)
                            : NULL;
    placeholders_free(&replacing);
    return root;
}

const cJSON *json_parse(aabb_text text, arena *memory, size_t *fault_offset, problem *error) {
    return parse(text, JSON_NO_OPS, memory, fault_offset, error);
}

static aabb_text without_mark(aabb_text body) {
    const aabb_text mark = TEXT("\xEF\xBB\xBF");
    const bool has_mark =
        body.length >= mark.length && memcmp(body.bytes, mark.bytes, mark.length) == 0;
    return has_mark ? (aabb_text){body.bytes + mark.length, body.length - mark.length} : body;
}

/* Columns count characters, as editors do. */
void json_add_position(problem *error, aabb_text body, const char *at) {
    size_t line = 1;
    size_t column = 1;
    for (const char *byte = without_mark(body).bytes; byte != at; byte++) {
        if (*byte == '\n') {
            line++;
            column = 1;
        } else if ((*byte & 0xC0) != 0x80) {
            column++;
        }
    }
    const problem cause = *error;
    problem_set(error, cause.kind, "line %zu, column %zu: %s", line, column, cause.detail);
}

const cJSON *json_parse_body(aabb_text body, int op_depth, arena *memory, problem *error) {
    static const cJSON no_members = {.type = cJSON_Object};
    const aabb_text text = without_mark(body);
    if (skip_spaces(text, 0) == text.length) {
        return &no_members;
    }
    size_t fault_offset = 0;
    const cJSON *root = parse(text, op_depth, memory, &fault_offset, error);
    if (!root && error->kind != PROBLEM_OUT_OF_MEMORY) {
        json_add_position(error, body, text.bytes + fault_offset);
    }
    return root;
}
