#include "tests/bench/tick/tick.h"

#include "proto/json/parse.h"
#include "proto/ops/batch.h"
#include "proto/packed/frame.h"
#include "tests/bench/common/timing.h"
#include "tests/support/fatal.h"

#define PACKED_HEADERS "Content-Type: " PACKED_MEDIA_TYPE "\r\nAccept: " PACKED_MEDIA_TYPE "\r\n"

static bool is_packed(const tick *self) {
    return self->form->encoding == BODY_PACKED;
}

void tick_fill(tick *self, const tick_form *form, const scene *boxes, rng *random) {
    self->form = form;
    for (size_t i = 0; i < TICK_MOVES; i++) {
        self->work.nudges[i] = traffic_nudge(boxes, random);
    }
    for (size_t i = 0; i < TICK_SEGMENTS; i++) {
        self->work.segments[i] = traffic_segment(boxes, random);
    }
    form->write_body(&self->body, &self->work);
    buffer_printf(&self->request, HARNESS_HEAD_FORMAT, "POST /v1/sets/world/batch",
                  is_packed(self) ? PACKED_HEADERS : "", self->body.length);
    buffer_append(&self->request, buffer_text(&self->body));
}

void tick_free(tick *self) {
    buffer_free(&self->body);
    buffer_free(&self->request);
}

/* The seconds since `mark`, which moves to now. */
static double lap(double *mark) {
    double before = *mark;
    *mark = timing_cpu_seconds();
    return *mark - before;
}

size_t tick_time_whole(const tick *self, harness *server, double seconds[PART_COUNT]) {
    double mark = timing_cpu_seconds();
    const char *output = harness_serve(server, buffer_text(&self->request), 64 * KIB);
    /* A worker's time reaches the process's clock only once it rests, soon after its reply. */
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    seconds[PART_WHOLE] += lap(&mark);
    if (strstr(output, "HTTP/1.1 200 ") != output) {
        fatal("a tick failed: %.1000s", output);
    }
    return self->form->count_hits((aabb_text){output, server->output_length});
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

static void run_call(task *request, body_form reply_form, aabb_set *set) {
    const aabb_version *base = aabb_set_pin(set);
    call_scratch scratch = {0};
    const call_world world = {
        .set_name = route_set(&request->route),
        .base = base,
        .draft = fatal_if_null(aabb_draft_begin(set)),
        .revision = aabb_version_revision(base) + 1,
        .work = &(aabb_work){0},
        .reply_form = reply_form,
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
    read_request(buffer_text(&self->request), &request);
    seconds[PART_HTTP] += lap(&mark);
    request.input.call = (is_packed(self) ? call_decode_packed : call_decode)(
        request.route.op, route_set(&request.route), buffer_text(&request.body),
        &request.input.memory, &request.problem);
    seconds[PART_DECODE] += lap(&mark);
    run_call(&request, self->form->encoding, set);
    seconds[PART_RUN] += lap(&mark);
    write_response(&out, buffer_text(&request.reply));
    seconds[PART_HTTP] += lap(&mark);

    buffer_append_char(&out, '\0');
    size_t hits = self->form->count_hits(buffer_text(&out));
    buffer_free(&out);
    task_free(&request);
    return hits;
}

static size_t rows_from(size_t first, size_t total) {
    return total - first < AABB_ROWS_PER_CALL ? total - first : AABB_ROWS_PER_CALL;
}

static void move_all(aabb_draft *draft, const nudge nudges[TICK_MOVES]) {
    for (size_t first = 0; first < TICK_MOVES; first += AABB_ROWS_PER_CALL) {
        aabb_move moves[AABB_ROWS_PER_CALL];
        size_t count = rows_from(first, TICK_MOVES);
        for (size_t i = 0; i < count; i++) {
            const nudge *next = &nudges[first + i];
            moves[i] = (aabb_move){.id = next->id, .kind = AABB_MOVE_BY, .vec = next->by};
        }
        size_t made;
        fatal_unless_ok(aabb_draft_move_rows(draft, moves, count, &made), "a move");
    }
}

static size_t count_first_hits(const aabb_version *version, const aabb_segment *segments) {
    const aabb_scope scope = {.versions = &version, .version_count = 1};
    call_scratch scratch = {0};
    size_t hits = 0;
    for (size_t first = 0; first < TICK_SEGMENTS; first += AABB_ROWS_PER_CALL) {
        const aabb_rows rows = {rows_from(first, TICK_SEGMENTS), .scope = &scope};
        fatal_unless_ok(aabb_query_segment_rows(&rows, &segments[first], 1, scratch.hits),
                        "a segment");
        for (size_t i = 0; i < rows.count; i++) {
            hits += scratch.hits[i].count;
        }
    }
    call_scratch_free(&scratch);
    return hits;
}

size_t tick_time_index(const tick *self, aabb_set *set, double seconds[PART_COUNT]) {
    double mark = timing_cpu_seconds();
    aabb_draft *draft = fatal_if_null(aabb_draft_begin(set));
    move_all(draft, self->work.nudges);
    seconds[PART_MOVES] += lap(&mark);

    size_t hits = count_first_hits(aabb_draft_version(draft), self->work.segments);
    seconds[PART_SEGMENTS] += lap(&mark);

    aabb_draft_commit(draft);
    seconds[PART_COMMIT] += lap(&mark);
    return hits;
}

void tick_time_parse(const tick *self, double seconds[PART_COUNT]) {
    arena memory = {0};
    problem error;
    aabb_text json = buffer_text(&self->body), data;
    double mark = timing_cpu_seconds();
    if ((is_packed(self) && !packed_split(json, &json, &data, &error)) ||
        !json_parse_body(json, BATCH_STEP_DEPTH, &memory, &error)) {
        fatal("cannot parse a tick: %s", error.detail);
    }
    seconds[PART_PARSE] += lap(&mark);
    arena_free(&memory);
}
