#include "proto/openapi/paths.h"

#include "proto/calculator/formula.h"
#include "proto/openapi/routes.h"
#include "proto/ops/batch.h"

#include <stdio.h>

/* Writes the operations at the first one's path, and returns the next. */
static const api_operation *write_path(api_writer *to, const api_operation *next) {
    const char *path = next->path;
    api_open(to, path, '{');
    if (strstr(path, "{id}")) {
        api_open(to, "parameters", '[');
        api_ref_object(to, NULL, "parameters", "Id");
        api_close(to, ']');
    }
    for (; next->path && strcmp(next->path, path) == 0; next++) {
        operation_write(to, *next);
    }
    api_close(to, '}');
    return next;
}

static void write_table(api_writer *to, const api_operation *next) {
    while (next->path) {
        next = write_path(to, next);
    }
}

static void write_op(api_writer *to, const op_kind *kind) {
    char path[128];
    snprintf(path, sizeof path, "/v1/sets/{set}/%s", kind->name);
    const char *tag = kind == &batch_op ? "live" : kind->effects == OP_READS ? "queries" : "writes";
    const api_operation described = {
        .route = ROUTE_OP, .method = "post", .path = path, .tag = tag, .op = kind};
    write_path(to, (api_operation[]){described, {0}});
}

static void write_formula(api_writer *to, const formula *row) {
    char path[128];
    char request[256];
    char reply[512];
    snprintf(path, sizeof path, "/v1/box/%s", row->name);
    snprintf(request, sizeof request, "{'box':{'min':[0,0,0],'max':[2,2,2]}%s%s}",
             row->example_operands[0] ? "," : "", row->example_operands);
    snprintf(reply, sizeof reply, "{'result':%s}", row->example_result);
    const identifier id = identifier_of("box", row->name, "");
    const api_operation described = {
        .route = ROUTE_CALCULATOR,
        .method = "post",
        .path = path,
        .tag = "calculator",
        .doc.operation_id = id.text,
        .doc.summary = row->summary,
        .doc.reply = "The result.",
        .doc.examples = EXAMPLE(request, reply),
        .request = row->request,
        .reply = row->reply,
    };
    write_path(to, (api_operation[]){described, {0}});
}

void paths_write(api_writer *to) {
    api_open(to, "paths", '{');
    write_table(to, set_operations);
    for (size_t i = 0; i < op_kind_count(); i++) {
        write_op(to, op_kind_at(i));
    }
    write_table(to, watch_operations);
    for (size_t i = 0; i < FORMULA_COUNT; i++) {
        write_formula(to, &formulas[i]);
    }
    write_table(to, page_operations);
    api_close(to, '}');
}
