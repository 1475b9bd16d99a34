#include "tests/bench/live/world.h"

#include "proto/bulk/bulk_writer.h"
#include "tests/support/fatal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define REVISION_MEMBER "\"revision\":"

enum {
    PIECE_BYTES = 1 << 20
};

static const char *line_for(world *self, const char *method, const char *path) {
    snprintf(self->line, sizeof self->line, "%s /v1/sets/%s%s", method, self->name, path);
    return self->line;
}

const char *world_line(world *self, const char *op) {
    snprintf(self->line, sizeof self->line, "POST /v1/sets/%s/%s", self->name, op);
    return self->line;
}

static const char *take_revision(world *self, const char *reply) {
    char *rest = strstr(reply, REVISION_MEMBER);
    if (!rest) {
        fatal("no revision is in %.200s", reply);
    }
    self->revision = strtoull(rest + strlen(REVISION_MEMBER), &rest, 10);
    return rest + 1;
}

const char *world_call(world *self, const char *op, aabb_text body) {
    return take_revision(self, http_client_call(self->client, world_line(self, op), body));
}

static void upload(world *self) {
    aabb_set *set = scene_to_set(self->boxes);
    bulk_writer writer = {.version = aabb_set_pin(set)};
    buffer body = {0};
    while (bulk_writer_next(&writer, &body, PIECE_BYTES) && !body.failed) {
    }
    if (body.failed) {
        fatal("out of memory");
    }
    aabb_version_unpin(writer.version);
    aabb_set_free(set);
    const char *line = line_for(self, "PUT", "/boxes");
    take_revision(self, http_client_call(self->client, line, buffer_text(&body)));
    buffer_free(&body);
}

world world_open(int port, const char *name, const char *options, size_t box_count) {
    world self = {.name = name, .port = port, .boxes = scene_new("uniform", box_count)};
    self.client = http_client_new(port);
    http_client_call(self.client, line_for(&self, "PUT", ""), aabb_text_of(options));
    upload(&self);
    return self;
}

void world_close(world *self) {
    http_client_call(self->client, line_for(self, "DELETE", ""), (aabb_text){0});
    http_client_free(self->client);
    scene_free(self->boxes);
}

http_client *world_watch(world *self, aabb_sphere region) {
    char body[256];
    snprintf(body, sizeof body,
             "{\"op\":\"intersecting\",\"sphere\":{\"center\":[%g,%g,%g],\"radius\":%g}}",
             region.center.x, region.center.y, region.center.z, region.radius);
    http_client *watcher = http_client_new(self->port);
    http_client_send(watcher, world_line(self, "watch"), aabb_text_of(body));
    const char *event = http_client_next_event(watcher);
    if (!strstr(event, "event: snapshot\n") || !strstr(event, "\"id\"")) {
        fatal("a watch did not begin with some boxes, but with %.200s", event);
    }
    return watcher;
}

void world_confirm_moves(world *self, const char *replies, size_t writes, size_t moves) {
    buffer expected = {0};
    for (size_t i = 0; i < writes; i++) {
        buffer_printf(&expected, "{\"revision\":%" PRIu64 ",\"count\":%zu}\n", ++self->revision,
                      moves);
    }
    require_answer(replies, &expected);
    buffer_free(&expected);
}

void world_confirm_event(const world *self, const char *event, const char *lists) {
    buffer expected = {0};
    buffer_printf(&expected, "event: change\nid: %" PRIu64 "\ndata: {\"revision\":%" PRIu64 ",%s}",
                  self->revision, self->revision, lists);
    require_answer(event, &expected);
    buffer_free(&expected);
}

void write_move(buffer *body, aabb_text id, double by) {
    buffer_printf(body, "%s{\"id\":\"%.*s\",\"by\":[%.17g,0,0]}",
                  body->length == 0 ? "{\"moves\":[" : ",", TEXT_ARGS(id), by);
}

void require_answer(const char *answer, const buffer *expected) {
    size_t same = 0;
    while (same < expected->length && answer[same] == expected->bytes[same]) {
        same++;
    }
    size_t left = expected->length - same;
    if (left > 0 || answer[same] != '\0') {
        fatal("from byte %zu an answer is \"%.80s\", not \"%.*s\"", same, answer + same,
              left < 80 ? (int)left : 80, expected->bytes + same);
    }
}
