#include "proto/ops/listing.h"

#include "proto/json/write.h"

enum result {
    RESULT_HITS,
    RESULT_COUNT,
    RESULT_ANY,
};

/* A client that pages with a string variable starts from "". */
static bool decode_after(decoder *in, const members *found, listing *options) {
    const cJSON *value = members_get(found, MEMBER_AFTER);
    if (!value || (value->type == cJSON_String && value->valuestring[0] == '\0')) {
        return true;
    }
    return decode_id(in, value, &options->after) &&
           (options->scope.also.count == 0 || members_forbid(in, found, WITH(AFTER), "also"));
}

bool listing_decode(decoder *in, const members *found, const search *method, listing *options) {
    static const char *const results[] = {
        [RESULT_HITS] = "hits", [RESULT_COUNT] = "count", [RESULT_ANY] = "any", NULL};
    options->method = method;
    options->limit = method->default_limit;
    options->fields = method->default_fields | (found->given & WITH(ALSO) ? FIELD_SET : 0);
    return scope_decode(in, found, &options->scope) && decode_after(in, found, options) &&
           decode_count(in, members_get(found, MEMBER_LIMIT), 1, LIMIT_HITS, PROBLEM_BAD_VALUE,
                        &options->limit) &&
           fields_decode(in, members_get(found, MEMBER_FIELDS),
                         FIELDS_OF_ENTRY | method->own_fields, &options->fields) &&
           decode_word(in, members_get(found, MEMBER_RESULT), results, &options->result);
}

typedef struct tally {
    const listing *options;
    size_t count;
} tally;

static bool count_hit(void *context, const aabb_hit *hit) {
    tally *sum = context;
    aabb_text after = sum->options->after;
    if (after.length > 0 && aabb_text_compare(aabb_entry_id(hit->entry), after) <= 0) {
        return true;
    }
    sum->count++;
    return sum->options->result == RESULT_COUNT;
}

static bool answer_with_tally(runner *run, const listing *options, const open_scope *scope,
                              const void *shape) {
    tally sum = {.options = options};
    if (!runner_check(run, options->method->visit(&scope->core, shape, count_hit, &sum))) {
        return false;
    }
    run->found = sum.count > 0;
    if (options->result == RESULT_COUNT) {
        runner_write_count(run, sum.count);
    } else {
        json_write_name(run->out, "any");
        json_write_bool(run->out, run->found);
    }
    return true;
}

static void write_hit(buffer *out, const listing *options, const void *shape, const aabb_hit *hit,
                      aabb_text set_name) {
    json_write_comma(out);
    buffer_append_char(out, '{');
    fields_write_entry(out, options->fields, hit->entry, set_name);
    if (options->fields & options->method->own_fields) {
        aabb_crossing measures;
        options->method->measure(shape, hit, &measures);
        fields_write_crossing(out, options->fields, &measures);
    }
    buffer_append_char(out, '}');
}

bool listing_wants_one_own_hit(const listing *options) {
    return options->result == RESULT_HITS && options->limit == 1 && options->scope.also.count == 0;
}

bool listing_write_hits(runner *run, const listing *options, const void *shape,
                        const aabb_hit *hits, size_t count, const aabb_text *set_names) {
    run->found = count > 0;
    json_write_name(run->out, "hits");
    buffer_append_char(run->out, '[');
    for (size_t i = 0; i < count; i++) {
        write_hit(run->out, options, shape, &hits[i], set_names[hits[i].source]);
        if (!runner_spend(run, STEPS_TO_PRINT)) {
            return false;
        }
    }
    buffer_append_char(run->out, ']');
    return true;
}

static bool answer_with_hits(runner *run, const listing *options, const open_scope *scope,
                             const void *shape) {
    aabb_hits *hits = &run->world->scratch->hits;
    if (!runner_check(run, options->method->find(&scope->core, shape, options, hits)) ||
        !listing_write_hits(run, options, shape, hits->hit, hits->count, scope->names)) {
        return false;
    }
    if (options->method->by_id) {
        json_write_name(run->out, "truncated");
        json_write_bool(run->out, hits->truncated);
    }
    return true;
}

bool listing_answer(runner *run, const listing *options, const void *shape) {
    open_scope scope;
    if (!scope_open(run, &options->scope, &scope)) {
        return false;
    }
    return options->result == RESULT_HITS ? answer_with_hits(run, options, &scope, shape)
                                          : answer_with_tally(run, options, &scope, shape);
}
