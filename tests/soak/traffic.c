#include "tests/soak/traffic.h"

#include "proto/base/buffer.h"

#include <stdio.h>

enum {
    WORLD_SIZE = 1000,
    LEVEL_BOXES = 20000,
    PROP_BOXES = 2000,
    MATCHES = 16, /* the even ones are durable */
    PLAYERS = 32,
    MOVES_IN_TICK = 8,
    LOOT_IDS = 1000,
};

typedef struct draft_request {
    char line[64];
    buffer body;
    user *from;
    rng *random;
} draft_request;

static void write_point(draft_request *out, const char *before, const char *after) {
    uint32_t x = rng_below(out->random, WORLD_SIZE);
    uint32_t z = rng_below(out->random, WORLD_SIZE);
    buffer_printf(&out->body, "%s[%u.5,1,%u.25]%s", before, x, z, after);
}

static void write_boxes(draft_request *out, int count) {
    for (int id = 0; id < count; id++) {
        buffer_printf(&out->body, "{\"id\":%d,", id);
        write_point(out, "\"center\":", ",\"size\":[3,2,3]}\n");
    }
}

static void nearest(draft_request *out) {
    snprintf(out->line, sizeof out->line, "POST /v1/sets/level/nearest");
    write_point(out, "{\"point\":", ",\"limit\":10,\"also\":[\"props\",\"loot\"]}");
}

static void segment(draft_request *out) {
    snprintf(out->line, sizeof out->line, "POST /v1/sets/level/segment");
    write_point(out, "{\"from\":", ",");
    write_point(out, "\"to\":", "}");
}

static void intersecting(draft_request *out) {
    snprintf(out->line, sizeof out->line, "POST /v1/sets/props/intersecting");
    write_point(out, "{\"sphere\":{\"center\":", ",\"radius\":50},\"fields\":[\"id\",\"box\"]}");
}

static void tick(draft_request *out) {
    snprintf(out->line, sizeof out->line, "POST /v1/sets/match%u/batch",
             rng_below(out->random, MATCHES));
    buffer_printf(&out->body, "{\"ops\":[{\"op\":\"move\",\"moves\":[");
    uint32_t first = rng_below(out->random, PLAYERS - MOVES_IN_TICK + 1);
    for (uint32_t i = 0; i < MOVES_IN_TICK; i++) {
        buffer_printf(&out->body, "%s{\"id\":%u,", i > 0 ? "," : "", first + i);
        write_point(out, "\"center\":", "}");
    }
    write_point(out,
                "]},{\"op\":\"segment\",\"from\":{\"id\":0},\"to\":", ",\"also\":[\"level\"]}]}");
}

static void put(draft_request *out) {
    snprintf(out->line, sizeof out->line, "PUT /v1/sets/loot/boxes/%u",
             rng_below(out->random, LOOT_IDS));
    write_point(out, "{\"center\":", ",\"size\":[1,1,1],");
    buffer_printf(&out->body, "\"data\":\"%*s\"}", (int)rng_below(out->random, 500), "");
}

static void delete_one(draft_request *out) {
    snprintf(out->line, sizeof out->line, "POST /v1/sets/loot/delete");
    buffer_printf(&out->body, "{\"ids\":[%u]}", rng_below(out->random, LOOT_IDS));
}

static void bulk_load(draft_request *out) {
    snprintf(out->line, sizeof out->line, "%s /v1/sets/props/boxes",
             rng_below(out->random, 2) ? "PUT" : "POST");
    write_boxes(out, PROP_BOXES);
}

static void export(draft_request *out) {
    snprintf(out->line, sizeof out->line, "GET /v1/sets/props/boxes");
}

static void create_or_drop_set(draft_request *out) {
    user *from = out->from;
    from->owns_set = !from->owns_set;
    if (from->owns_set) {
        snprintf(out->line, sizeof out->line, "PUT /v1/sets/own%d/boxes", from->number);
        write_boxes(out, PLAYERS);
    } else {
        snprintf(out->line, sizeof out->line, "DELETE /v1/sets/own%d", from->number);
    }
}

typedef struct request_kind {
    const char *name;
    uint32_t per_mille;
    void (*write)(draft_request *out);
    long sent;
} request_kind;

static request_kind kinds[] = {
    {"sets made or dropped", 4, create_or_drop_set, 0},
    {"nearest", 230, nearest, 0},
    {"segment", 284, segment, 0},
    {"intersecting", 230, intersecting, 0},
    {"ticks", 170, tick, 0},
    {"puts", 40, put, 0},
    {"deletes", 40, delete_one, 0},
    {"bulk loads", 1, bulk_load, 0},
    {"exports", 1, export, 0},
};

void traffic_send(user *from, rng *random) {
    request_kind *kind = kinds;
    for (uint32_t roll = from->owns_set ? 0 : rng_below(random, 1000); roll >= kind->per_mille;
         kind++) {
        roll -= kind->per_mille;
    }
    draft_request out = {.from = from, .random = random};
    kind->write(&out);
    kind->sent++;
    http_client_send(from->client, out.line, buffer_text(&out.body));
    buffer_free(&out.body);
}

static void make_set(http_client *client, const char *name, const char *options, int count,
                     rng *random) {
    draft_request out = {.random = random};
    snprintf(out.line, sizeof out.line, "PUT /v1/sets/%s", name);
    http_client_call(client, out.line, aabb_text_of(options));
    snprintf(out.line, sizeof out.line, "PUT /v1/sets/%s/boxes", name);
    write_boxes(&out, count);
    http_client_call(client, out.line, buffer_text(&out.body));
    buffer_free(&out.body);
}

void traffic_prepare(int port, rng *random) {
    http_client *client = http_client_new(port);
    make_set(client, "level", "{}", LEVEL_BOXES, random);
    make_set(client, "props", "{}", PROP_BOXES, random);
    make_set(client, "loot", "{}", LOOT_IDS / 2, random);
    for (int i = 0; i < MATCHES; i++) {
        char name[16];
        snprintf(name, sizeof name, "match%d", i);
        make_set(client, name, i % 2 ? "{\"durable\":false,\"history\":16}" : "{\"history\":16}",
                 PLAYERS, random);
    }
    http_client_free(client);
}

void traffic_report(void) {
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        printf("%10ld %s\n", kinds[i].sent, kinds[i].name);
    }
}
