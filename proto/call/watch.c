#include "proto/call/watch.h"

#include "proto/json/write.h"
#include "proto/ops/changes.h"
#include "proto/ops/operations.h"
#include "proto/ops/pairs.h"

struct watch {
    const region_query *region; /* NULL if it is of pairs */
    const pairs_query *pairs;
    uint64_t min_revision;
};

static bool decode_query(decoder *in, op *decoded) {
    const cJSON *name = members_peek(in, in->root, MEMBER_OP);
    if (!name) {
        return false;
    }
    const op_kind *kind = op_kind_decode(in, name);
    if (!kind || !(kind->members & WITH(SINCE))) {
        decoder_expected(in, name, "containing, within, intersecting or pairs");
        return false;
    }
    members found;
    return members_decode(in, in->root, (kind->members | WITH(OP)) & ~WITH(EXPECT), &found) &&
           members_forbid(in, &found, CUTTING_OPTIONS, "a watch, whose lists are always whole") &&
           members_forbid(in, &found, WITH(AT) | WITH(SINCE),
                          "a watch; resume one with the header Last-Event-ID") &&
           op_decode(in, kind, &found, decoded);
}

watch *watch_decode(aabb_text body, arena *memory, problem *error) {
    decoder in;
    if (!decoder_open(&in, body, memory, error)) {
        return NULL;
    }
    op decoded;
    watch *query = decode_query(&in, &decoded) ? decoder_alloc(&in, sizeof *query) : NULL;
    if (query) {
        *query = decoded.kind->run == pairs_run ? (watch){.pairs = decoded.arguments}
                                                : (watch){.region = decoded.arguments};
        query->min_revision = (uint64_t)decoded.min_revision;
    }
    decoder_close(&in);
    return query;
}

uint64_t watch_min_revision(const watch *query) {
    return query->min_revision;
}

aabb_text watch_anchor(const watch *query) {
    return query->region ? region_anchor(&query->region->area) : (aabb_text){0};
}

static aabb_box all_space(void) {
    const double far = AABB_COORDINATE_MAX;
    return (aabb_box){aabb_vec_of(-far, -far, -far), aabb_vec_of(far, far, far)};
}

/* A little wider than the sphere, since a distance can round, or its square underflow, to less. */
static aabb_box around(aabb_sphere sphere) {
    double reach = sphere.radius * (1 + 1e-9) + 1e-150;
    aabb_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.min.axis[axis] = fmax(sphere.center.axis[axis] - reach, -AABB_COORDINATE_MAX);
        box.max.axis[axis] = fmin(sphere.center.axis[axis] + reach, AABB_COORDINATE_MAX);
    }
    return box;
}

aabb_box watch_reach(const watch *query, const aabb_version *version) {
    problem ignored; /* the next event reports it */
    aabb_region room;
    const aabb_region *area;
    if (query->pairs ||
        !region_follow(&(runner){.error = &ignored}, &query->region->area, version, &room, &area)) {
        return all_space();
    }
    if (!area) {
        return aabb_box_empty();
    }
    if (area->shape == AABB_SHAPE_BOX) {
        return area->box;
    }
    return area->shape == AABB_SHAPE_SPHERE ? around(area->sphere) : all_space();
}

bool watch_write_event(const watch *query, const aabb_version *before, const call_world *world,
                       buffer *out, problem *error) {
    runner run = {.world = world, .out = out, .reply_start = out->length, .error = error};
    buffer_append(out, before ? TEXT("event: change\nid: ") : TEXT("event: snapshot\nid: "));
    buffer_append_uint(out, world->revision);
    buffer_append(out, TEXT("\ndata: {\"revision\":"));
    buffer_append_uint(out, world->revision);
    bool answered = query->pairs ? changes_of_pairs(&run, &query->pairs->pairing, before)
                                 : changes_of_region(&run, query->region, before);
    buffer_append(out, before ? TEXT("}\n\n") : TEXT(",\"truncated\":false}\n\n"));
    answered = answered && runner_spend(&run, 0);
    if (!answered || (before && !run.found)) {
        out->length = run.reply_start;
    }
    return answered;
}

void watch_write_end(buffer *out, const problem *cause) {
    buffer_append(out, TEXT("event: end\ndata: "));
    problem_write(out, cause);
    buffer_append(out, TEXT("\n\n"));
}
