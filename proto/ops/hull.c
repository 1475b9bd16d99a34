#include "proto/run/region.h"
#include "proto/run/revisions.h"
#include "proto/run/scope.h"
#include "proto/schema/box.h"

typedef struct hull_request {
    op op;
    scope_options scope; /* for box_choice_group alone */
    enum {
        HULL_OF_ALL,
        HULL_OF_IDS,
        HULL_OF_REGION,
    } subject;
    array ids; /* of aabb_text, sorted and unique */
    region area;
} hull_request;

static const member request_members[] = {
    {GROUP(hull_request, area, region_group)},
    {OPTIONAL("ids", hull_request, ids, ids_type), .doc = "Missing ids are skipped."},
    {GROUP(hull_request, scope, box_choice_group)},
    {OPTIONAL("touching", hull_request, area.touching, touching_type)},
    {GROUP(hull_request, op, read_options_group)},
    {0},
};

static bool request_rule(members *in, void *value) {
    hull_request *request = value;
    if (members_given(in, "ids")) {
        request->subject = HULL_OF_IDS;
        array_sort_unique(&request->ids, sizeof(aabb_text));
        if (!members_choose(in, NAMES(REGION_SHAPES, "ids"), NULL)) {
            return false;
        }
    } else if (members_any_given(in, NAMES(REGION_SHAPES))) {
        request->subject = HULL_OF_REGION;
        if (!region_choose(in, &request->area)) {
            return false;
        }
    }
    return region_check_touching(in, &request->area);
}

static const value_type request_type = {
    .bytes = sizeof(hull_request),
    .members = request_members,
    .defaults = &(const hull_request){.area = REGION_DEFAULTS(AABB_INTERSECTING)},
    .rule = request_rule,
    .name = "HullRequest",
    .doc = "Of `ids`, of those that meet a region, or with neither of the whole set.",
};

typedef struct hull {
    aabb_box box;
    int64_t count;
} hull;

static const value_type reply_type = {
    .bytes = sizeof(hull),
    .members = MEMBERS({REQUIRED("box", hull, box, box_or_null_type)},
                       {REQUIRED("count", hull, count, count_type)}),
    .name = "HullReply",
};

static bool include_hit(void *context, const aabb_hit *hit) {
    hull *sum = context;
    sum->box = aabb_box_include(sum->box, aabb_entry_box(hit->entry));
    sum->count++;
    return true;
}

static bool is_chosen(const aabb_scope *scope, const aabb_entry *entry) {
    return (!scope->masked || aabb_entry_item(entry).layers & scope->mask) &&
           (!scope->filter || scope->filter(scope->filter_context, entry));
}

static bool hull_of_ids(runner *run, const hull_request *request, const aabb_scope *scope,
                        hull *sum) {
    const aabb_text *ids = request->ids.elements;
    for (size_t i = 0; i < request->ids.count; i++) {
        const aabb_entry *entry = aabb_version_find(runner_version(run), ids[i]);
        if (entry && is_chosen(scope, entry)) {
            include_hit(sum, &(aabb_hit){.entry = entry});
        }
        if (!runner_spend(run, STEPS_TO_LOOK_UP)) {
            return false;
        }
    }
    return true;
}

static bool find_hull(runner *run, const hull_request *request, hull *sum) {
    open_scope scope;
    if (!scope_open(run, &request->scope, &scope)) {
        return false;
    }
    if (request->subject == HULL_OF_IDS) {
        return hull_of_ids(run, request, &scope.core, sum);
    }
    if (request->subject == HULL_OF_ALL && !scope.core.masked && !scope.core.filter) {
        const aabb_version *version = runner_version(run);
        sum->count = (int64_t)aabb_version_count(version);
        return runner_check(run, aabb_query_bounds(version, run->world->work, &sum->box));
    }
    aabb_region area;
    return region_locate(run, &request->area, &area) &&
           runner_check(run, aabb_visit_region(&scope.core, &area, include_hit, sum));
}

static bool run_request(runner *run, const void *request) {
    hull sum = {.box = aabb_box_empty()};
    if (!find_hull(run, request, &sum)) {
        return false;
    }
    /* Turns -0 into 0, or the sign would depend on which box was found first. */
    for (int axis = 0; axis < 3; axis++) {
        sum.box.min.axis[axis] += 0.0;
        sum.box.max.axis[axis] += 0.0;
    }
    return op_reply_found(run, &sum, sum.count > 0);
}

const op_kind hull_op = {
    .name = "hull",
    .takes_expect = true,
    .request = &request_type,
    .reply = &reply_type,
    .run = run_request,
    .doc.summary = "Find the bounds of some boxes",
    .doc.reply = "Their bounds, and how many they are.",
    .doc.examples = EXAMPLES({"ids", "{'ids':['crate','player']}",
                              "{'box':{'min':[-0.5,0,-1],'max':[6,2,1]},'count':2}"},
                             {"none", "{'mask':8}", "{'box':null,'count':0}"}),
};
