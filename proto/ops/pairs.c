#include "proto/ops/pairs.h"

#include "proto/run/query.h"
#include "proto/run/region.h"
#include "proto/run/revisions.h"

#include <aabb/changes.h>

enum {
    /* No two ids take less of a reply, so the limit on replies bounds how many pairs are worth
     * finding. */
    PAIR_MIN_BYTES = 17,
    PAIRS_PER_BLOCK = 64,
};

/* The members that a pair can have, as the bits of a word_set. */
enum {
    PAIR_A = 1 << 0,
    PAIR_B = 1 << 1,
    PAIR_DISTANCE = 1 << 2,
    PAIR_IDS = PAIR_A | PAIR_B,
};

static const char *const field_names[] = {"a", "b", "distance"};

static const value_type pair_fields_type = {
    .kind = VALUE_WORD_SET,
    .element = &(const value_type){.kind = VALUE_WORD, WORDS(field_names), .name = "PairField"},
};

typedef struct pairs_request {
    op op;
    aabb_pairing pairing; /* without its `other` */
    bool touching;
    reference other_set;
    int64_t limit;
    word_set fields;
    int result; /* of query_result */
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
    {OPTIONAL("other_set", pairs_request, other_set, searched_set_type), .tags = TAG_UNWATCHED,
     .doc = "Another set, from which `b` comes, whatever the ids, at its latest revision."},
    {OPTIONAL("limit", pairs_request, limit, limit_type), .tags = TAG_CUTS,
     .doc = "The most pairs. Default 1,000."},
    {OPTIONAL("fields", pairs_request, fields, pair_fields_type),
     .doc = "The members of each pair. Default `a` and `b`."},
    {OPTIONAL("result", pairs_request, result, query_result_type), .tags = TAG_CUTS,
     .doc = "Reply with `count` or `any` in place of the pairs, which are the default, `hits`."},
    {GROUP(pairs_request, op, read_options_group)},
    {GROUP(pairs_request, op, since_group)},
    {0},
};

static const value_type request_type = {
    .bytes = sizeof(pairs_request),
    .members = request_members,
    .defaults =
        &(const pairs_request){.touching = true,
                               .limit = 1000,
                               .fields = {.chosen = PAIR_IDS, .offered = PAIR_IDS | PAIR_DISTANCE}},
    .name = "PairsRequest",
};

typedef struct pair_result {
    unsigned fields;
    aabb_text a, b;
    double distance;
} pair_result;

static const member pair_members[] = {
    {OPTIONAL("a", pair_result, a, id_type), .when = PAIR_A},
    {OPTIONAL("b", pair_result, b, id_type), .when = PAIR_B},
    {OPTIONAL("distance", pair_result, distance, number_type), .when = PAIR_DISTANCE},
    {0},
};

static const value_type pair_type = {
    .bytes = sizeof(pair_result),
    .members = pair_members,
    .is_sparse = true,
    .name = "Pair",
    .doc = "Has the members that `fields` names.",
};

const value_type pairs_type = {.kind = VALUE_SEQUENCE, .element = &pair_type};

static const member reply_members[] = {
    {OPTIONAL("pairs", query_reply, hits, pairs_type), .when = REPLY_HAS_HITS},
    {OPTIONAL("truncated", query_reply, truncated, boolean_type), .when = REPLY_HAS_TRUNCATED,
     .doc = "Whether `limit` cut the list."},
    {OPTIONAL("count", query_reply, count, count_type), .when = REPLY_HAS_COUNT},
    {OPTIONAL("any", query_reply, any, boolean_type), .when = REPLY_HAS_ANY},
    {OPTIONAL("entered", query_reply, entered, pairs_type), .when = REPLY_HAS_CHANGES},
    {OPTIONAL("exited", query_reply, exited, pairs_type), .when = REPLY_HAS_CHANGES,
     .doc = "With `a` and `b` alone."},
    {0},
};

static const value_type reply_type = {
    .bytes = sizeof(query_reply),
    .members = reply_members,
    .name = "PairsReply",
    .doc = "Has `pairs` and `truncated`, or `count` or `any` as `result` asks. With `since` it has "
           "`entered` and `exited` instead.",
};

typedef struct pair_source {
    runner *run;
    const aabb_pairs *found;
    unsigned fields;
} pair_source;

static double distance_of(const aabb_pair *pair) {
    return aabb_box_clearance(aabb_entry_box(pair->a), aabb_vec_of(0, 0, 0),
                              aabb_entry_box(pair->b))
        .distance;
}

/* The entries of a block are read in a loop of their own, so that their cache misses overlap. */
static bool put_block(const pair_source *self, const aabb_pair *pairs, size_t count,
                      value_sink *elements) {
    pair_result results[PAIRS_PER_BLOCK];
    for (size_t i = 0; i < count; i++) {
        results[i] =
            (pair_result){self->fields, aabb_entry_id(pairs[i].a), aabb_entry_id(pairs[i].b),
                          self->fields & PAIR_DISTANCE ? distance_of(&pairs[i]) : 0};
    }
    for (size_t i = 0; i < count; i++) {
        if (!runner_put(self->run, elements, &pair_type, &results[i])) {
            return false;
        }
    }
    return true;
}

static bool produce_pairs(const void *source, value_sink *elements) {
    const pair_source *self = source;
    for (size_t first = 0; first < self->found->count; first += PAIRS_PER_BLOCK) {
        const size_t rest = self->found->count - first;
        if (!put_block(self, &self->found->pair[first],
                       rest < PAIRS_PER_BLOCK ? rest : PAIRS_PER_BLOCK, elements)) {
            return false;
        }
    }
    return true;
}

static bool reply_pairs(runner *run, const pairs_request *request, const aabb_pairs *pairs) {
    const query_reply reply = {
        .present = REPLY_HAS_HITS | REPLY_HAS_TRUNCATED,
        .hits = {produce_pairs, &(pair_source){run, pairs, request->fields.chosen}},
        .truncated = pairs->truncated,
    };
    return op_reply_found(run, &reply, pairs->count > 0);
}

static bool reply_changes(runner *run, const pairs_request *request,
                          const aabb_pair_changes *changes) {
    const query_reply reply = {
        .present = REPLY_HAS_CHANGES,
        .entered = {produce_pairs, &(pair_source){run, &changes->entered, request->fields.chosen}},
        .exited = {produce_pairs, &(pair_source){run, &changes->exited, PAIR_IDS}},
    };
    return op_reply_found(run, &reply, changes->entered.count + changes->exited.count > 0);
}

static bool open_pairing(runner *run, const pairs_request *request, aabb_pairing *pairing) {
    const reference *other_set = &request->other_set;
    *pairing = request->pairing;
    if (!other_set->origin) {
        return true;
    }
    /* Even where it is the set of the path, `at` applies to `a` alone. */
    pairing->other = aabb_text_equals(other_set->name, run->world->set_name)
                         ? runner_latest(run)
                         : runner_open_set(run, other_set);
    return pairing->other != NULL;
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
    aabb_pairing pairing;
    aabb_pair_changes changes = {0};
    bool answered = open_pairing(run, request, &pairing) &&
                    find_changes(run, &pairing, before, &changes) &&
                    (before ? reply_changes(run, request, &changes)
                            : reply_pairs(run, request, &changes.entered));
    aabb_pair_changes_free(&changes);
    return answered;
}

static bool answer_with_pairs(runner *run, const pairs_request *request,
                              const aabb_pairing *pairing) {
    aabb_pairs pairs = {0};
    aabb_status status = aabb_query_pairs(runner_version(run), pairing, (size_t)request->limit,
                                          run->world->work, &pairs);
    bool answered = runner_check(run, status) && reply_pairs(run, request, &pairs);
    aabb_pairs_free(&pairs);
    return answered;
}

static bool count_pair(void *context, const aabb_pair *pair) {
    query_reply *reply = context;
    (void)pair;
    reply->count++;
    reply->any = true;
    return reply->present == REPLY_HAS_COUNT;
}

static bool answer_with_count(runner *run, const pairs_request *request,
                              const aabb_pairing *pairing) {
    query_reply reply = {.present =
                             request->result == RESULT_COUNT ? REPLY_HAS_COUNT : REPLY_HAS_ANY};
    return runner_check(run, aabb_visit_pairs(runner_version(run), pairing, run->world->work,
                                              count_pair, &reply)) &&
           op_reply_found(run, &reply, reply.any);
}

static bool run_request(runner *run, const void *argument) {
    const pairs_request *request = argument;
    if (run->since) {
        return answer_with_changes(run, request, run->since);
    }
    aabb_pairing pairing;
    return open_pairing(run, request, &pairing) &&
           (request->result == RESULT_HITS ? answer_with_pairs(run, request, &pairing)
                                           : answer_with_count(run, request, &pairing));
}

const op_kind pairs_op = {
    .name = "pairs",
    .takes_expect = true,
    .sought = "pair",
    .request = &request_type,
    .reply = &reply_type,
    .run = run_request,
    .watch = &(const op_watch){.changes = answer_with_changes},
    .doc.summary = "Find the boxes that meet or lie near each other",
    .doc.reply = "The pairs, by `a` and then `b`.",
    .doc.examples = EXAMPLES(
        {"near", "{'mask':2,'other_mask':1,'max_distance':4}",
         "{'pairs':[{'a':'player','b':'crate'},{'a':'player','b':'floor'}],'truncated':false}"},
        {"distances", "{'mask':2,'other_mask':1,'max_distance':4,'fields':['b','distance']}",
         "{'pairs':[{'b':'crate','distance':3.5},{'b':'floor','distance':0}],'truncated':false}"},
        {"changes", "{'since':1798200000000000}",
         "{'entered':[{'a':'crate','b':'floor'},{'a':'floor','b':'player'},{'a':'floor','b':'porch'"
         "}],'exited':[]}"}),
};
