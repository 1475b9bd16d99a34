/* Seeded edits go to a daemon and to a plain grid of voxels. After each, the set must fill just the
 * grid's voxels, and so must a mirror that knows only a watch's events. */
#include "tests/api/events.h"
#include "tests/api/fixture.h"
#include "tests/support/random.h"

#include <inttypes.h>

#define FIELDS "'planes':[],'fields':['id','box','layers','data']"

enum {
    SIDE = 12, /* the voxels run from -SIDE/2 to SIDE/2 */
    CHUNK = 4,
    EDITS = 60, /* before a restart, and again after it */
    KINDS = 4,
};

static const struct {
    int layers;
    const char *data;
} kinds[KINDS] = {
    {1, "{'owner':'ann'}"}, {3, "{'owner':'ann'}"}, {1, "{'owner':'bob'}"}, {2, "[7]"}};

/* Options that choose boxes, and a bit for each kind that they choose. */
static const struct {
    const char *members;
    uint8_t kinds;
} choices[] = {
    {"'mask':null", 0xf},
    {"'mask':-1", 0xf},
    {"'mask':2", 0xa},
    {"'where':{'owner':'ann'}", 0x3},
    {"'mask':1,'where_not':{'owner':'ann'}", 0x4},
};

/* Each voxel has a bit for each kind that fills it. */
typedef struct voxels {
    uint8_t at[SIDE][SIDE][SIDE];
} voxels;

typedef struct voxel_range {
    int min[3], max[3];
} voxel_range;

static struct {
    rng random;
    voxels model, past[EDITS + 1]; /* now, and after each edit since the daemon started */
    uint64_t revisions[EDITS + 1];
    uint32_t edits, puts;
    event_stream watch;
    cJSON *mirror; /* hits by id */
    int pieces, joined, restored;
} run;

static void paint(voxels *grid, voxel_range range, uint8_t cleared, uint8_t filled) {
    for (int x = range.min[0]; x < range.max[0]; x++) {
        for (int y = range.min[1]; y < range.max[1]; y++) {
            for (int z = range.min[2]; z < range.max[2]; z++) {
                uint8_t *voxel = &grid->at[x + SIDE / 2][y + SIDE / 2][z + SIDE / 2];
                *voxel = (uint8_t)((*voxel & ~cleared) | filled);
            }
        }
    }
}

/* The edits. Each returns the daemon's reply. */

static int random_below(int bound) {
    return (int)rng_below(&run.random, (uint32_t)bound);
}

static voxel_range random_range(int max_size) {
    voxel_range range;
    for (int axis = 0; axis < 3; axis++) {
        const int size = 1 + random_below(max_size);
        range.min[axis] = random_below(SIDE + 1 - size) - SIDE / 2;
        range.max[axis] = range.min[axis] + size;
    }
    return range;
}

static const char *corners(voxel_range range) {
    return kept_printf("'min':[%d,%d,%d],'max':[%d,%d,%d]", range.min[0], range.min[1],
                       range.min[2], range.max[0], range.max[1], range.max[2]);
}

static const char *item_for(voxel_range range) {
    const int kind = random_below(KINDS);
    paint(&run.model, range, 0, (uint8_t)(1 << kind));
    return kept_printf("{'id':%u,%s,'layers':%d,'data':%s}", run.puts++, corners(range),
                       kinds[kind].layers, kinds[kind].data);
}

static reply put(void) {
    return op("put", kept_printf("{'items':[%s]}", item_for(random_range(SIDE))));
}

static reply carve(void) {
    const voxel_range range = random_range(random_below(3) ? 5 : 1);
    const int choice = random_below(sizeof choices / sizeof *choices);
    paint(&run.model, range, choices[choice].kinds, 0);
    reply got =
        op("carve", kept_printf("{'box':{%s},%s}", corners(range), choices[choice].members));
    run.pieces += cJSON_GetArraySize(reply_member(got, "pieces"));
    return got;
}

static reply carve_and_fill(void) {
    const voxel_range range = random_range(3);
    paint(&run.model, range, UINT8_MAX, 0);
    return op("batch", kept_printf("{'ops':[{'op':'carve','box':{%s}},{'op':'put','items':[%s]}]}",
                                   corners(range), item_for(range)));
}

static const char *ids_within(voxel_range range) {
    reply got = op("within", kept_printf("{'box':{%s},'limit':10000}", corners(range)));
    const char *ids = "";
    for (const cJSON *hit = reply_member(got, "hits")->child; hit; hit = hit->next) {
        ids = kept_printf("%s%s'%s'", ids, *ids ? "," : "", hit->child->valuestring);
    }
    return kept_printf("'ids':[%s]", ids);
}

static reply coalesce(void) {
    const char *choice =
        random_below(2) ? choices[random_below(4)].members : ids_within(random_range(SIDE));
    const char *grid = random_below(2) ? kept_printf("[%d,%d,%d]", CHUNK, CHUNK, CHUNK) : "null";
    reply got = op("coalesce", kept_printf("{%s,'grid':%s}", choice, grid));
    run.joined += reply_member(got, "before")->valueint - reply_member(got, "after")->valueint;
    return got;
}

static reply restore(void) {
    const uint32_t back = rng_below(&run.random, run.edits < 6 ? run.edits + 1 : 6);
    run.model = run.past[run.edits - back];
    reply got = op("restore", kept_printf("{'at':%" PRIu64 "}", run.revisions[run.edits - back]));
    run.restored += reply_member(got, "count")->valueint;
    return got;
}

/* The checks. */

static const cJSON *member_of(const cJSON *object, const char *name) {
    return cJSON_GetObjectItem(object, name);
}

static uint8_t bit_of(const cJSON *hit) {
    const char *data = keep(cJSON_PrintUnformatted(member_of(hit, "data")));
    for (int kind = 0; kind < KINDS; kind++) {
        if (member_of(hit, "layers")->valueint == kinds[kind].layers &&
            strcmp(data, kept_json(kinds[kind].data)) == 0) {
            return (uint8_t)(1 << kind);
        }
    }
    ck_abort_msg("a box is of no kind: %s", data);
}

static void assert_fills_the_model(const cJSON *hits) {
    voxels filled = {0};
    for (const cJSON *hit = hits->child; hit; hit = hit->next) {
        const cJSON *box = member_of(hit, "box");
        voxel_range range;
        for (int axis = 0; axis < 3; axis++) {
            range.min[axis] = cJSON_GetArrayItem(member_of(box, "min"), axis)->valueint;
            range.max[axis] = cJSON_GetArrayItem(member_of(box, "max"), axis)->valueint;
            if (range.min[axis] >= range.max[axis]) {
                ck_abort_msg("a box is flat");
            }
        }
        paint(&filled, range, 0, bit_of(hit));
    }
    ck_assert_msg(memcmp(&filled, &run.model, sizeof filled) == 0, "other voxels after edit %u",
                  run.edits);
}

/* Returns how many hits the list has. */
static int apply(const cJSON *answer, const char *list, bool was_there, bool is_there) {
    int count = 0;
    for (const cJSON *hit = member_of(answer, list)->child; hit; hit = hit->next, count++) {
        const char *id = member_of(hit, "id")->valuestring;
        ck_assert(cJSON_HasObjectItem(run.mirror, id) == was_there);
        cJSON_DeleteItemFromObject(run.mirror, id);
        if (is_there) {
            cJSON_AddItemToObject(run.mirror, id, cJSON_Duplicate(hit, true));
        }
    }
    return count;
}

static const cJSON *next_event(const char *name) {
    event got;
    do {
        got = events_next(&run.watch);
    } while (event_is(got, "comment"));
    ck_assert_str_eq(got.name, name);
    return json_parse_kept(got.data);
}

/* A revision makes an event just if `since` finds a change, and the two then say the same. */
static void follow_changes(uint64_t since) {
    const cJSON *changes =
        op("within", kept_printf("{" FIELDS ",'since':%" PRIu64 "}", since)).json;
    const int count = apply(changes, "exited", true, false) +
                      apply(changes, "entered", false, true) +
                      apply(changes, "changed", true, true);
    ck_assert(count == 0 || cJSON_Compare(next_event("change"), changes, true));
}

static void check_set_and_mirror(void) {
    const cJSON *hits = reply_member(op("within", "{" FIELDS ",'limit':10000}"), "hits");
    assert_fills_the_model(hits);
    ck_assert_int_eq(cJSON_GetArraySize(run.mirror), cJSON_GetArraySize(hits));
    bool are_equal = true;
    for (const cJSON *hit = hits->child; hit; hit = hit->next) {
        are_equal &= cJSON_Compare(member_of(run.mirror, hit->child->valuestring), hit, true) != 0;
    }
    ck_assert_msg(are_equal, "the mirror differs after edit %u", run.edits);
}

static void note_revision(uint64_t revision) {
    run.revisions[run.edits] = revision;
    run.past[run.edits] = run.model;
    check_set_and_mirror();
}

static void edit_and_check(void) {
    static reply (*const edits[])(void) = {put,      put,      carve,  carve, carve, carve_and_fill,
                                           coalesce, coalesce, restore};
    run.watch = events_watch(served, "", "{'op':'within'," FIELDS "}");
    run.mirror = cJSON_CreateObject();
    run.edits = 0;
    const cJSON *snapshot = next_event("snapshot");
    apply(snapshot, "hits", false, true);
    note_revision((uint64_t)member_of(snapshot, "revision")->valuedouble);
    while (run.edits < EDITS) {
        reply got = edits[random_below(sizeof edits / sizeof *edits)]();
        follow_changes(run.revisions[run.edits++]);
        note_revision(reply_revision(got));
    }
    cJSON_Delete(run.mirror);
    raw_close(run.watch.client);
}

START_TEST(exactly_the_voxels_of_the_model_are_solid) {
    memset(&run, 0, sizeof run);
    run.random.state = (uint64_t)_i;
    served = daemon_start(LIST("--data", "data"), NULL);
    assert_reply_has(call("PUT /v1/sets/s", "{'history':8}"), "{'durable':true}");
    edit_and_check();
    const char *exported = call("GET /v1/sets/s/boxes", NULL).body;
    (_i % 2 ? daemon_kill : daemon_stop)(served);
    daemon_restart(served);
    ck_assert(strcmp(call("GET /v1/sets/s/boxes", NULL).body, exported) == 0);
    edit_and_check();
    daemon_stop(served);
    ck_assert(run.pieces > 0 && run.joined > 0 && run.restored > 0);
}
END_TEST

START_TEST(a_carve_past_the_memory_limit_changes_nothing) {
    served = daemon_start(LIST("--data", "data", "--max-memory", "24M"), NULL);
    kept_stream items;
    FILE *out = kept_stream_open(&items);
    const char *data = kept_repeat("x", 16000);
    for (int i = 0; i < 300; i++) {
        fprintf(out, "{'id':%d,'min':[-1,-1,-1],'max':[2,2,2],'data':'%s'}\n", i, data);
    }
    const uint64_t revision = load(kept_stream_close(&items).bytes);
    assert_problem(op("carve", "{'box':{" UNIT "}}"), 507, "{'code':'out_of_memory'}");
    assert_problem(op("batch", "{'ops':[{'op':'carve','box':{" UNIT "},'optional':true}]}"), 507,
                   "{'code':'out_of_memory'}");
    reply whole = op("containing", "{'box':{'min':[-1,-1,-1],'max':[2,2,2]},'result':'count'}");
    assert_reply(whole, "{'count':300}");
    ck_assert_uint_eq(reply_revision(whole), revision);
    assert_reply_has(op("carve", "{'box':{" UNIT "},'id_prefix':'29'}"), "{'count':11}");
    assert_reply_has(call("GET /v1/sets/s", NULL), "{'count':355}");
    daemon_stop(served);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("voxel model", &tests);
    tcase_add_loop_test(tests, exactly_the_voxels_of_the_model_are_solid, 0, 2);
    tcase_add_test(tests, a_carve_past_the_memory_limit_changes_nothing);
    return suite;
}
