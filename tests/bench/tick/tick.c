#include "tests/bench/tick/tick.h"

#include "core/query/segment_batch.h"
#include "core/set/staging.h"
#include "proto/json/parse.h"
#include "tests/bench/common/timing.h"
#include "tests/support/fatal.h"

/* The seconds since `mark`, which moves to now. */
static double lap(double *mark) {
    double before = *mark;
    *mark = timing_cpu_seconds();
    return *mark - before;
}

static size_t count_hits(const char *reply) {
    size_t hits = 0;
    for (const char *at = reply; (at = strstr(at, "\"id\"")); at++) {
        hits++;
    }
    return hits;
}

size_t tick_time_whole(const tick *self, harness *server, double seconds[PART_COUNT]) {
    double mark = timing_cpu_seconds();
    const char *output = harness_serve(server, buffer_text(&self->request.bytes), 64 * KIB);
    /* A worker's time reaches the process's clock only once it rests, soon after its reply. */
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    seconds[PART_WHOLE] += lap(&mark);
    if (strstr(output, "HTTP/1.1 200 ") != output) {
        fatal("a tick failed: %.1000s", output);
    }
    return count_hits(output);
}

static void read_request(aabb_text input, task *request) {
    request_parser *parser = fatal_if_null(request_parser_new());
    bool headed = request_parser_next(parser, &input, NULL) == REQUEST_HEAD;
    const http_head *head = request_parser_head(parser);
    if (!headed || !route_find(head->method, head->target, &request->route, &request->problem) ||
        request_parser_next(parser, &input, &request->body) != REQUEST_END) {
        fatal("cannot read a tick's request");
    }
    request_parser_free(parser);
}

static void run_call(task *request, aabb_set *set) {
    const aabb_version *base = aabb_set_pin(set);
    call_scratch scratch = {0};
    const call_world world = {
        .set_name = route_set(&request->route),
        .base = base,
        .draft = fatal_if_null(aabb_draft_begin(set)),
        .revision = aabb_version_revision(base) + 1,
        .work = &(aabb_work){0},
        .max_reply_bytes = DEFAULT_REPLY_BYTES,
        .scratch = &scratch,
    };
    if (!request->input.call ||
        !call_run(request->input.call, &world, &request->reply, &request->problem)) {
        fatal("a tick failed: %s", request->problem.detail);
    }
    aabb_version_unpin(base);
    aabb_draft_commit(world.draft);
    call_scratch_free(&scratch);
}

static void write_response(buffer *out, aabb_text body) {
    static response_date date;
    response_begin(out, 200, &date, time(NULL));
    response_end_head(out, TEXT("application/json"), FRAMING_LENGTH, body.length);
    buffer_append(out, body);
}

size_t tick_time_steps(const tick *self, aabb_set *set, double seconds[PART_COUNT]) {
    task request = {0};
    buffer out = {0};
    double mark = timing_cpu_seconds();
    read_request(buffer_text(&self->request.bytes), &request);
    seconds[PART_HTTP] += lap(&mark);
    request.input.call =
        call_decode(request.route.op, route_set(&request.route), buffer_text(&request.body),
                    &request.input.memory, &request.problem);
    seconds[PART_DECODE] += lap(&mark);
    run_call(&request, set);
    seconds[PART_RUN] += lap(&mark);
    write_response(&out, buffer_text(&request.reply));
    seconds[PART_HTTP] += lap(&mark);

    buffer_append_char(&out, '\0');
    size_t hits = count_hits(fatal_if_null(out.bytes));
    buffer_free(&out);
    task_free(&request);
    return hits;
}

static void prefetch_ids(const aabb_draft *draft, const nudge *moves, size_t left) {
    aabb_text ids[AABB_PREFETCH_IDS];
    size_t count = 0;
    for (; count < left && count < AABB_PREFETCH_IDS; count++) {
        ids[count] = moves[count].id;
    }
    aabb_draft_prefetch(draft, ids, count);
}

static void move_all(aabb_draft *draft, const nudge moves[TICK_MOVES]) {
    for (size_t i = 0; i < TICK_MOVES; i++) {
        if (i % AABB_PREFETCH_IDS == 0) {
            prefetch_ids(draft, &moves[i], TICK_MOVES - i);
        }
        aabb_spot spot;
        if (!aabb_draft_find(draft, moves[i].id, &spot)) {
            fatal("a mover is missing");
        }
        aabb_item item = aabb_entry_item(spot.entry);
        item.box = aabb_box_translate(item.box, moves[i].by);
        fatal_unless_ok(aabb_draft_put_at(draft, &spot, &item), "a move");
    }
}

static size_t hits_one_by_one(const aabb_version *version, const aabb_segment *segments) {
    const aabb_scope scope = {.versions = &version, .version_count = 1};
    aabb_hits found = {0};
    size_t hits = 0;
    for (size_t i = 0; i < TICK_SEGMENTS; i++) {
        fatal_unless_ok(aabb_query_segment(&scope, &segments[i], 1, &found), "a segment");
        hits += found.count;
    }
    aabb_hits_free(&found);
    return hits;
}

static size_t hits_in_batches(const aabb_version *version, const aabb_segment *segments) {
    aabb_segment_query queries[AABB_SEGMENT_BATCH_SIZE];
    size_t hits = 0;
    for (size_t next = 0; next < TICK_SEGMENTS;) {
        size_t count = 0;
        while (count < AABB_SEGMENT_BATCH_SIZE && next < TICK_SEGMENTS) {
            queries[count++] =
                (aabb_segment_query){.version = version, .segment = segments[next++]};
        }
        fatal_unless_ok(aabb_query_segment_batch(queries, count, NULL), "a segment batch");
        for (size_t i = 0; i < count; i++) {
            hits += queries[i].hit.entry != NULL;
        }
    }
    return hits;
}

size_t tick_time_index(const tick *self, aabb_set *set, double seconds[PART_COUNT]) {
    double mark = timing_cpu_seconds();
    aabb_draft *draft = fatal_if_null(aabb_draft_begin(set));
    move_all(draft, self->nudges);
    seconds[PART_MOVES] += lap(&mark);

    const aabb_version *moved = aabb_draft_version(draft);
    size_t hits = aabb_version_count(moved) >= AABB_SEGMENT_BATCH_MIN_BOXES
                      ? hits_in_batches(moved, self->segments)
                      : hits_one_by_one(moved, self->segments);
    seconds[PART_SEGMENTS] += lap(&mark);

    aabb_draft_commit(draft);
    seconds[PART_COMMIT] += lap(&mark);
    return hits;
}

void tick_time_parse(const tick *self, double seconds[PART_COUNT]) {
    arena memory = {0};
    problem error;
    double mark = timing_cpu_seconds();
    if (!json_parse_body(buffer_text(&self->body), &memory, &error)) {
        fatal("cannot parse a tick: %s", error.detail);
    }
    seconds[PART_PARSE] += lap(&mark);
    arena_free(&memory);
}
