#include "proto/ops/pairs.h"

#include "proto/run/region.h"
#include "proto/run/revisions.h"

#include <aabb/changes.h>

enum {
    /* No pair takes less of a reply, so the limit on replies bounds how many are worth finding. */
    PAIR_MIN_BYTES = 17
};

typedef struct pairs_request {
    op op;
    aabb_pairing pairing;
    bool touching;
    int64_t limit;
} pairs_request;

static const member pairing_members[] = {
    {OPTIONAL("mask", pairs_request, pairing.mask, layers_type),
     .doc = "`a` shares a layer with it, and so does `b` unless there is `other_mask`."},
    {OPTIONAL("other_mask", pairs_request, pairing.other_mask, layers_type),
     .doc = "`b` shares a layer with it."},
    {OPTIONAL("max_distance", pairs_request, pairing.max_distance, distance_type),
     .doc = "The widest gap between the two. Default 0."},
    {OPTIONAL("touching", pairs_request, touching, touching_type)},
    {0},
};

static bool pairing_rule(members *in, void *value) {
    pairs_request *request = value;
    aabb_pairing *pairing = &request->pairing;
    pairing->masked = members_given(in, "mask");
    pairing->other_masked = members_given(in, "other_mask");
    pairing->skip_touching = !request->touching;
    return request->touching || pairing->max_distance == 0 ||
           members_forbid(in, NAMES("max_distance"), "touching:false");
}

static const value_type pairing_group = {
    .members = pairing_members,
    .rule = pairing_rule,
    .name = "Pairing",
};

static const member request_members[] = {
    {INCLUDE(pairing_group)},
    {OPTIONAL("limit", pairs_request, limit, limit_type), .tags = TAG_CUTS,
     .doc = "The most pairs. Default 1,000."},
    {GROUP(pairs_request, op, read_options_group)},
    {GROUP(pairs_request, op, since_group)},
    {0},
};

static const value_type request_type = {
    .bytes = sizeof(pairs_request),
    .members = request_members,
    .defaults = &(const pairs_request){.touching = true, .limit = 1000},
    .name = "PairsRequest",
};

typedef struct id_pair {
    aabb_text a, b;
} id_pair;

static const value_type pair_type = {
    .bytes = sizeof(id_pair),
    .members = MEMBERS({REQUIRED("a", id_pair, a, id_type)}, {REQUIRED("b", id_pair, b, id_type)}),
    .name = "Pair",
};

const value_type pairs_type = {.kind = VALUE_SEQUENCE, .element = &pair_type};

enum {
    HAS_PAIRS = 1 << 0,
    HAS_CHANGES = 1 << 1,
};

typedef struct pairs_reply {
    unsigned present;
    bool truncated;
    sequence pairs, entered, exited;
} pairs_reply;

static const member reply_members[] = {
    {OPTIONAL("pairs", pairs_reply, pairs, pairs_type), .when = HAS_PAIRS},
    {OPTIONAL("truncated", pairs_reply, truncated, boolean_type), .when = HAS_PAIRS,
     .doc = "Whether `limit` cut the list."},
    {OPTIONAL("entered", pairs_reply, entered, pairs_type), .when = HAS_CHANGES},
    {OPTIONAL("exited", pairs_reply, exited, pairs_type), .when = HAS_CHANGES},
    {0},
};

static const value_type reply_type = {
    .bytes = sizeof(pairs_reply),
    .members = reply_members,
    .name = "PairsReply",
    .doc = "Has `pairs` and `truncated`, or with `since` the other two.",
};

typedef struct pair_source {
    runner *run;
    const aabb_pairs *found;
} pair_source;

static bool produce_pairs(const void *source, value_sink *elements) {
    const pair_source *self = source;
    for (size_t i = 0; i < self->found->count; i++) {
        const aabb_pair *pair = &self->found->pair[i];
        const id_pair ids = {aabb_entry_id(pair->a), aabb_entry_id(pair->b)};
        if (!runner_put(self->run, elements, &pair_type, &ids)) {
            return false;
        }
    }
    return true;
}

static bool reply_pairs(runner *run, const aabb_pairs *pairs) {
    const pairs_reply reply = {
        .present = HAS_PAIRS,
        .pairs = {produce_pairs, &(pair_source){run, pairs}},
        .truncated = pairs->truncated,
    };
    return op_reply_found(run, &reply, pairs->count > 0);
}

static bool reply_changes(runner *run, const aabb_pair_changes *changes) {
    const pairs_reply reply = {
        .present = HAS_CHANGES,
        .entered = {produce_pairs, &(pair_source){run, &changes->entered}},
        .exited = {produce_pairs, &(pair_source){run, &changes->exited}},
    };
    return op_reply_found(run, &reply, changes->entered.count + changes->exited.count > 0);
}

static bool find_changes(runner *run, const aabb_pairing *pairing, const aabb_version *before,
                         aabb_pair_changes *changes) {
    const aabb_version *after = runner_version(run);
    aabb_work *work = run->world->work;
    size_t limit = run->world->max_reply_bytes / PAIR_MIN_BYTES;
    aabb_status status = before
                             ? aabb_query_pair_changes(before, after, pairing, limit, work, changes)
                             : aabb_query_pairs(after, pairing, limit, work, &changes->entered);
    return runner_check(run, status) &&
           (!(changes->truncated || changes->entered.truncated) || runner_too_large(run));
}

static bool answer_with_changes(runner *run, const void *argument, const aabb_version *before) {
    const pairs_request *request = argument;
    aabb_pair_changes changes = {0};
    bool answered = find_changes(run, &request->pairing, before, &changes) &&
                    (before ? reply_changes(run, &changes) : reply_pairs(run, &changes.entered));
    aabb_pair_changes_free(&changes);
    return answered;
}

static bool run_request(runner *run, const void *argument) {
    const pairs_request *request = argument;
    if (run->since) {
        return answer_with_changes(run, request, run->since);
    }
    aabb_pairs pairs = {0};
    aabb_status status = aabb_query_pairs(runner_version(run), &request->pairing,
                                          (size_t)request->limit, run->world->work, &pairs);
    bool answered = runner_check(run, status) && reply_pairs(run, &pairs);
    aabb_pairs_free(&pairs);
    return answered;
}

const op_kind pairs_op = {
    .name = "pairs",
    .takes_expect = true,
    .request = &request_type,
    .reply = &reply_type,
    .run = run_request,
    .watch = &(const op_watch){.changes = answer_with_changes},
    .doc.summary = "Find the boxes that meet or lie near each other",
    .doc.reply = "The pairs, by `a` and then `b`.",
    .doc.examples = EXAMPLES(
        {"near", "{'mask':2,'other_mask':1,'max_distance':4}",
         "{'pairs':[{'a':'player','b':'crate'},{'a':'player','b':'floor'}],'truncated':false}"},
        {"changes", "{'since':1798200000000000}",
         "{'entered':[{'a':'crate','b':'floor'},{'a':'floor','b':'player'},{'a':'floor','b':'porch'"
         "}],'exited':[]}"}),
};
