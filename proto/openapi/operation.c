#include "proto/openapi/operation.h"

#include "proto/openapi/schema.h"
#include "proto/run/op.h"

#include <ctype.h>

static bool may_write(const api_operation *self) {
    return route_may_write(self->route, self->op);
}

static bool is_bulk(const api_operation *self) {
    return route_is_bulk(&(route){.kind = self->route});
}

static void write_id(api_writer *to, const api_operation *self) {
    identifier usual =
        identifier_of("", self->op ? self->op->name : route_rows[self->route].name, "");
    usual.text[0] = (char)tolower((unsigned char)usual.text[0]);
    api_string(to, "operationId", self->doc.operation_id ? self->doc.operation_id : usual.text);
}

static void write_parameters(api_writer *to, const api_operation *self) {
    const bool has_set = self->route >= ROUTE_GET_SET;
    const char *revision = strcmp(self->method, "get") == 0 ? "MinRevision" : "IfRevision";
    const char *const names[] = {
        has_set ? "Set" : NULL,
        has_set ? revision : NULL,
        self->route == ROUTE_EXPORT ? "At" : NULL,
        may_write(self) ? "IdempotencyKey" : NULL,
        is_bulk(self) ? "ContentEncoding" : NULL,
        self->events ? "LastEventId" : NULL,
        may_write(self) ? "RetryWindow" : NULL,
        route_rows[self->route].writes ? "IfMatch" : NULL,
        route_rows[self->route].writes ? "IfNoneMatch" : NULL,
        "Vectors",
        "Revisions",
        is_bulk(self) ? "ItemCount" : NULL,
    };
    api_open(to, "parameters", '[');
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i]) {
            api_ref_object(to, NULL, "parameters", names[i]);
        }
    }
    api_close(to, ']');
}

typedef void example_writer(api_writer *to, const char *name, const api_operation *self,
                            const route_example *example);

static void write_example_request(api_writer *to, const char *name, const api_operation *self,
                                  const route_example *example) {
    (void)self;
    api_json(to, name, example->request);
}

static void write_example_reply(api_writer *to, const char *name, const api_operation *self,
                                const route_example *example) {
    if (self->media_type) {
        api_quoted_json(to, name, example->reply);
    } else if (self->op) {
        api_open(to, name, '{');
        api_json(to, "revision", may_write(self) ? EXAMPLE_NEXT_REVISION : EXAMPLE_REVISION);
        api_json(to, NULL, example->reply + strlen("{"));
    } else {
        api_json(to, name, example->reply);
    }
}

static void write_examples(api_writer *to, const api_operation *self, example_writer *write) {
    const route_example *example = self->doc.examples;
    if (example && !example->name) {
        write(to, "example", self, example);
    } else if (example) {
        api_open(to, "examples", '{');
        for (; example->reply; example++) {
            api_open(to, example->name, '{');
            write(to, "value", self, example);
            api_close(to, '}');
        }
        api_close(to, '}');
    }
}

static void write_request(api_writer *to, const api_operation *self) {
    api_open(to, "requestBody", '{');
    if (!self->body_is_optional) {
        api_json(to, "required", "true");
    }
    api_open(to, "content", '{');
    api_open(to, "application/json", '{');
    schema_write(to, "schema", self->request, NULL);
    write_examples(to, self, write_example_request);
    api_close(to, '}');
    api_close(to, '}');
    api_close(to, '}');
}

static void write_events(api_writer *to, const value_type *events) {
    api_open(to, "x-events", '{');
    for (const member *event = events->members; event->type; event++) {
        schema_write(to, event->name.bytes, event->type, NULL);
    }
    api_close(to, '}');
}

static void write_headers(api_writer *to, const value_type *headers) {
    api_open(to, "headers", '{');
    for (const member *header = headers->members; header->type; header++) {
        api_open(to, header->name.bytes, '{');
        api_json(to, "required", header->presence == PRESENCE_OPTIONAL ? "false" : "true");
        schema_write(to, "schema", header->type, NULL);
        api_close(to, '}');
    }
    api_close(to, '}');
}

static void write_success(api_writer *to, const api_operation *self) {
    api_open(to, "200", '{');
    api_string(to, "description", self->doc.reply);
    api_open(to, "content", '{');
    api_open(to, self->media_type ? self->media_type : "application/json", '{');
    schema_write(to, "schema", self->reply, NULL);
    if (self->events) {
        write_events(to, self->events);
    }
    write_examples(to, self, write_example_reply);
    api_close(to, '}');
    api_close(to, '}');
    if (self->headers) {
        write_headers(to, self->headers);
    }
    api_close(to, '}');
}

static void take_from_op(api_writer *to, api_operation *self) {
    const op_kind *kind = self->op;
    self->doc = kind->doc;
    self->request = kind->request->members ? kind->request : NULL;
    self->reply = kind->reply;
    api_add_component(to, (component){kind->reply->name, kind->reply, .gains_revision = true});
}

void operation_write(api_writer *to, api_operation described) {
    const api_operation *self = &described;
    if (self->op) {
        take_from_op(to, &described);
    }
    api_open(to, self->method, '{');
    write_id(to, self);
    api_open(to, "tags", '[');
    api_string(to, NULL, self->tag);
    api_close(to, ']');
    api_string(to, "summary", self->doc.summary);
    api_string(to, "description", self->doc.description);
    if (route_rows[self->route].open) {
        api_json(to, "security", "[]");
    }
    if (self->route >= ROUTE_CALCULATOR) {
        write_parameters(to, self);
    }
    if (is_bulk(self)) {
        api_ref_object(to, "requestBody", "requestBodies", "Bulk");
    } else if (self->request) {
        write_request(to, self);
    }
    api_open(to, "responses", '{');
    write_success(to, self);
    api_ref_object(to, "default", "responses", "Problem");
    api_close(to, '}');
    api_close(to, '}');
}
