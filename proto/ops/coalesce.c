#include "proto/run/op.h"
#include "proto/run/scope.h"

#include <aabb/coalesce.h>

typedef struct coalesce_request {
    op op;
    scope_options scope;    /* for box_choice_group alone */
    aabb_coalescing choice; /* with only the ids and the grid */
    array references;       /* the ids as given, to point at one that is missing */
} coalesce_request;

static bool mask_rule(members *in, void *value) {
    coalesce_request *request = value;
    request->choice.listed = members_given(in, "ids");
    return !request->choice.listed || members_forbid(in, NAMES(BOX_CHOICE_NAMES), "ids");
}

static const value_type mask_group = {
    .members = MEMBERS({GROUP(coalesce_request, scope, box_choice_group)}),
    .rule = mask_rule,
};

static const member request_members[] = {
    {INCLUDE(mask_group)},
    {OPTIONAL("ids", coalesce_request, references, id_references_type),
     .doc = "Only these may join, and the reply gains `joined`."},
    {OPTIONAL("grid", coalesce_request, choice.grid, vector_input_type),
     .doc = "Sizes above 0. Two boxes join only if no multiple of them lies strictly inside their "
            "hull, so chunks stay apart."},
    {0},
};

/* The core wants the ids sorted. */
static bool sort_ids(members *in, coalesce_request *request) {
    const reference *given = request->references.elements;
    aabb_text *ids = arena_alloc(in->memory, request->references.count * sizeof *ids);
    if (!ids) {
        return problem_no_memory(in->error);
    }
    array sorted = {ids, request->references.count};
    for (size_t i = 0; i < sorted.count; i++) {
        ids[i] = given[i].name;
    }
    array_sort_unique(&sorted, sizeof *ids);
    request->choice.ids = ids;
    request->choice.id_count = sorted.count;
    return true;
}

static bool request_rule(members *in, void *value) {
    coalesce_request *request = value;
    const aabb_vec grid = request->choice.grid;
    if (members_given(in, "grid") && (grid.x <= 0 || grid.y <= 0 || grid.z <= 0)) {
        return members_refuse(in, "grid", "each size of a grid must be above 0, as in [16,16,16]");
    }
    return sort_ids(in, request);
}

static const value_type request_type = {
    .bytes = sizeof(coalesce_request),
    .members = request_members,
    .rule = request_rule,
    .name = "CoalesceRequest",
    .doc = "`ids` goes with no other choice of boxes.",
};

enum {
    HAS_JOINED = 1 << 0
};

typedef struct coalesce_reply {
    unsigned present;
    array joined; /* of map_entry */
    int64_t before, after;
} coalesce_reply;

static const value_type parts_type = {.kind = VALUE_ARRAY, .element = &id_type};

static const value_type joined_type = {
    .kind = VALUE_MAP,
    .element = &parts_type,
    .name = "Joined",
    .doc = "For each box made of two or more, its parts, itself included.",
};

static const member reply_members[] = {
    {OPTIONAL("joined", coalesce_reply, joined, joined_type), .when = HAS_JOINED},
    {REQUIRED("before", coalesce_reply, before, count_type)},
    {REQUIRED("after", coalesce_reply, after, count_type)},
    {0},
};

static const value_type reply_type = {
    .bytes = sizeof(coalesce_reply),
    .members = reply_members,
    .name = "CoalesceReply",
    .doc = "`before` and `after` count the whole set.",
};

static bool find_each(runner *run, const array *references) {
    const reference *ids = references->elements;
    for (size_t i = 0; i < references->count; i++) {
        if (!runner_find(run, &ids[i]) || !runner_spend(run, STEPS_TO_LOOK_UP)) {
            return false;
        }
    }
    return true;
}

/* Fills `joined`, in the scratch memory. */
typedef struct part_collector {
    runner *run;
    map_entry *boxes;
    size_t box_count;
    aabb_text *next_part;
    bool failed;
} part_collector;

/* The entries of the parts are about to be deleted, so their ids are copied. */
static bool add_part(part_collector *self, aabb_text id, bool starts_box) {
    aabb_text *part = self->next_part++;
    if (!arena_copy_text(&self->run->world->scratch->memory, id, part)) {
        return problem_no_memory(self->run->error);
    }
    if (starts_box) {
        self->boxes[self->box_count++] = (map_entry){.key = *part, .value.elements = part};
    }
    self->boxes[self->box_count - 1].value.count++;
    return runner_spend(self->run, STEPS_TO_PRINT);
}

static bool visit_part(void *context, const aabb_entry *survivor, const aabb_entry *part) {
    part_collector *self = context;
    self->failed = !add_part(self, aabb_entry_id(part), part == survivor);
    return !self->failed;
}

static bool coalesce_listed(runner *run, aabb_coalescing choice, array *joined) {
    arena *memory = &run->world->scratch->memory;
    part_collector parts = {
        .run = run,
        .boxes = arena_alloc(memory, choice.id_count / 2 * sizeof(map_entry)),
        .next_part = arena_alloc(memory, choice.id_count * sizeof(aabb_text)),
    };
    if (!parts.boxes || !parts.next_part) {
        return problem_no_memory(run->error);
    }
    choice.visit = visit_part;
    choice.context = &parts;
    aabb_status status = aabb_draft_coalesce(run->world->draft, &choice, run->world->work);
    *joined = (array){parts.boxes, parts.box_count};
    return !parts.failed && runner_check(run, status);
}

static bool coalesce(runner *run, const coalesce_request *request, coalesce_reply *reply) {
    const call_world *world = run->world;
    if (!request->choice.listed) {
        const aabb_scope scope = scope_filters(run, &request->scope, &(box_filter){0});
        const aabb_coalescing choice = {
            .masked = scope.masked,
            .mask = scope.mask,
            .filter = scope.filter,
            .filter_context = scope.filter_context,
            .grid = request->choice.grid,
        };
        return runner_check(run, aabb_draft_coalesce(world->draft, &choice, world->work));
    }
    reply->present = HAS_JOINED;
    return find_each(run, &request->references) &&
           coalesce_listed(run, request->choice, &reply->joined);
}

static bool run_request(runner *run, const void *request) {
    coalesce_reply reply = {.before = (int64_t)aabb_version_count(runner_version(run))};
    bool done = coalesce(run, request, &reply);
    if (done) {
        reply.after = (int64_t)aabb_version_count(runner_version(run));
        done = op_reply(run, &reply) && runner_spend(run, 0);
    }
    arena_reset(&run->world->scratch->memory);
    return done;
}

const op_kind coalesce_op = {
    .name = "coalesce",
    .effects = OP_STORES,
    /* A set that took long to load may take long to coalesce. A batch could ask for that 100,000
     * times, so it keeps its own cost. */
    .cost = OP_COST_BULK,
    .request = &request_type,
    .reply = &reply_type,
    .run = run_request,
    .doc.summary = "Join boxes into fewer that cover the same space",
    .doc.reply = "How many boxes the set had, and has.",
    .doc.examples = EXAMPLES({"all", "{}", "{'before':4,'after':3}"},
                             {"ids", "{'ids':['floor','porch']}",
                              "{'joined':{'floor':['floor','porch']},'before':4,'after':3}"}),
};
