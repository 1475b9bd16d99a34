#include "proto/run/query.h"

#include "proto/run/revisions.h"
#include "proto/run/row_results.h"

static const char *const result_names[] = {
    [RESULT_HITS] = "hits", [RESULT_COUNT] = "count", [RESULT_ANY] = "any"};

const value_type query_result_type = {.kind = VALUE_WORD, WORDS(result_names)};

static const member option_members[] = {
    {GROUP(query_options, op, read_options_group)},
    {GROUP(query_options, op, time_options_group)},
    {GROUP(query_options, scope, scope_group)},
    {OPTIONAL("limit", query_options, limit, limit_type), .tags = TAG_CUTS,
     .doc = "The most hits. Default 1,000 if they are sorted by id, and otherwise 1."},
    {OPTIONAL("fields", query_options, fields, fields_type)},
    {OPTIONAL("result", query_options, result, query_result_type), .tags = TAG_CUTS,
     .doc = "Which of these to reply with. Default `hits`."},
    {0},
};

static bool options_rule(members *in, void *value) {
    query_options *options = value;
    if (options->scope.has_also && !members_given(in, "fields")) {
        options->fields.chosen |= FIELD_SET;
    }
    return true;
}

const value_type query_options_group = {
    .bytes = sizeof(query_options),
    .members = option_members,
    .rule = options_rule,
    .is_optional = true,
    .name = "QueryOptions",
};

static const member ranked_members[] = {
    {OPTIONAL("hits", query_reply, hits, hits_type), .when = REPLY_HAS_HITS},
    {OPTIONAL("count", query_reply, count, count_type), .when = REPLY_HAS_COUNT},
    {OPTIONAL("any", query_reply, any, boolean_type), .when = REPLY_HAS_ANY},
    {0},
};

const value_type ranked_reply_type = {
    .bytes = sizeof(query_reply),
    .members = ranked_members,
    .rows_members = MEMBERS({INCLUDE(row_hits_group)}, {INCLUDE(row_failures_group)}),
    .name = "RankedReply",
    .doc = "Has `hits`, `count` or `any`, as `result` asks. With `each` it has `counts` instead, "
           "and for hits `columns`.",
};

static const member list_members[] = {
    {INCLUDE(ranked_reply_type)},
    {OPTIONAL("truncated", query_reply, truncated, boolean_type), .when = REPLY_HAS_TRUNCATED,
     .doc = "Whether `limit` cut the list."},
    {OPTIONAL("entered", query_reply, entered, hits_type), .when = REPLY_HAS_CHANGES},
    {OPTIONAL("exited", query_reply, exited, hits_type), .when = REPLY_HAS_CHANGES,
     .doc = "With ids alone."},
    {OPTIONAL("changed", query_reply, changed, hits_type), .when = REPLY_HAS_CHANGES,
     .doc = "Hits in both answers whose item was written in between."},
    {0},
};

const value_type list_reply_type = {
    .bytes = sizeof(query_reply),
    .members = list_members,
    .name = "ListReply",
    .doc = "Sorted by id. With `since` it has `entered`, `exited` and `changed` instead.",
};

static bool produce_hits(const void *source, value_sink *elements) {
    const hit_source *found = source;
    for (size_t i = 0; i < found->count; i++) {
        const aabb_hit *hit = &found->hits[i];
        hit_result result;
        hit_result_start(&result, found->fields, hit->entry, found->set_names[hit->source]);
        query_finish_hit(found->search, found->shape, runner_interpolation(found->run), hit,
                         &result);
        if (!runner_put(found->run, elements, &hit_type, &result)) {
            return false;
        }
    }
    return true;
}

sequence hit_sequence(const hit_source *source) {
    return (sequence){produce_hits, source};
}

/* Where a lone query searches. */
typedef struct query_scope {
    open_scope chosen;
    open_scope blockers; /* only with `visible` */
    visible_filter visible;
} query_scope;

static bool open_query_scope(runner *run, const query_options *options, const void *shape,
                             query_scope *scope) {
    const visible_options *visible = query_visible(options);
    return scope_open(run, &options->scope, &scope->chosen) &&
           (!visible || (scope_open(run, &visible->blockers, &scope->blockers) &&
                         query_keep_visible(run, options, shape, &scope->blockers, &scope->visible,
                                            &scope->chosen.core)));
}

static bool answer_with_hits(runner *run, const query_options *options, const void *shape,
                             query_scope *scope) {
    const query_search *search = options->search;
    aabb_hits *hits = run->world->scratch->hits;
    if (!runner_check(run, search->find(&scope->chosen.core, shape, options, hits))) {
        return false;
    }
    const hit_source source = {
        run, hits->hit, hits->count, options->fields.chosen, scope->chosen.names, search, shape,
    };
    const query_reply reply = {
        .present = REPLY_HAS_HITS | (search->by_id ? REPLY_HAS_TRUNCATED : 0),
        .hits = hit_sequence(&source),
        .truncated = hits->truncated,
    };
    return op_reply_found(run, &reply, hits->count > 0);
}

typedef struct counter {
    const query_options *options;
    int64_t count;
} counter;

static bool count_hit(void *context, const aabb_hit *hit) {
    counter *sum = context;
    aabb_text after = sum->options->after;
    if (after.length > 0 && aabb_text_compare(aabb_entry_id(hit->entry), after) <= 0) {
        return true;
    }
    sum->count++;
    return sum->options->result == RESULT_COUNT;
}

static bool answer_with_count(runner *run, const query_options *options, const void *shape,
                              query_scope *scope) {
    counter sum = {.options = options};
    if (!runner_check(run, options->search->visit(&scope->chosen.core, shape, count_hit, &sum))) {
        return false;
    }
    const query_reply reply = {
        .present = options->result == RESULT_COUNT ? REPLY_HAS_COUNT : REPLY_HAS_ANY,
        .count = sum.count,
        .any = sum.count > 0,
    };
    return op_reply_found(run, &reply, reply.any);
}

bool query_run(runner *run, const void *request) {
    const query_options *options = request;
    query_shape shape;
    query_scope scope;
    if (!options->search->locate(run, request, &shape) ||
        !open_query_scope(run, options, &shape, &scope)) {
        return false;
    }
    return options->result == RESULT_HITS ? answer_with_hits(run, options, &shape, &scope)
                                          : answer_with_count(run, options, &shape, &scope);
}
