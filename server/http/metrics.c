#include "server/http/metrics.h"

#include "core/memory/memory.h"
#include "server/base/clock.h"
#include "server/base/log.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    LABEL_BYTES = 64
};

typedef struct meter {
    histogram durations;
    counter errors[PROBLEM_KIND_COUNT];
} meter;

struct metrics {
    metrics_sources sources;
    int64_t started_ms;
    size_t loop_count, label_count;
    meter meters[]; /* a row for each loop, with one for each of route_label's numbers */
};

/* Histograms added up. Buckets are read once, so they agree with their count. */
typedef struct tally {
    uint64_t bucket[HISTOGRAM_BOUNDS + 1];
    uint64_t count, sum_ns;
} tally;

static size_t bytes_for(size_t loop_count) {
    return sizeof(metrics) + loop_count * route_label_count() * sizeof(meter);
}

metrics *metrics_new(size_t loop_count, metrics_sources sources) {
    metrics *self = aabb_alloc_zeroed(bytes_for(loop_count));
    if (self) {
        *self = (metrics){sources, clock_unix_ms(), loop_count, route_label_count()};
    }
    return self;
}

void metrics_free(metrics *self) {
    if (self) {
        aabb_free(self, bytes_for(self->loop_count));
    }
}

bool metrics_is_alarming(problem_kind kind) {
    return problem_status(kind) >= 500 || kind == PROBLEM_TOO_MUCH_WORK;
}

void metrics_count(metrics *self, size_t loop_index, const route *asked, problem_kind outcome,
                   int64_t duration_ns) {
    meter *own = &self->meters[loop_index * self->label_count + route_label(asked)];
    histogram_add(&own->durations, duration_ns);
    if (outcome != PROBLEM_NONE) {
        counter_add(&own->errors[outcome], 1);
    }
}

static void tally_add(tally *total, const histogram *part) {
    for (size_t i = 0; i <= HISTOGRAM_BOUNDS; i++) {
        uint64_t count = counter_read(&part->bucket[i]);
        total->bucket[i] += count;
        total->count += count;
    }
    total->sum_ns += counter_read(&part->sum_ns);
}

static tally durations_of(const metrics *self, size_t label) {
    tally total = {.count = 0};
    for (size_t loop = 0; loop < self->loop_count; loop++) {
        tally_add(&total, &self->meters[loop * self->label_count + label].durations);
    }
    return total;
}

static uint64_t errors_of(const metrics *self, size_t label, problem_kind kind) {
    uint64_t total = 0;
    for (size_t loop = 0; loop < self->loop_count; loop++) {
        total += counter_read(&self->meters[loop * self->label_count + label].errors[kind]);
    }
    return total;
}

static void write_family(buffer *out, const char *name, const char *type, const char *help) {
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_gauge(buffer *out, const char *name, const char *help, uint64_t value) {
    write_family(out, name, "gauge", help);
    buffer_printf(out, "%s %" PRIu64 "\n", name, value);
}

static double seconds_of(uint64_t ns) {
    return (double)ns / NS_PER_SECOND;
}

/* `op` may be NULL. */
static void write_histogram(buffer *out, const char *name, const char *op, const tally *total) {
    char before_bound[LABEL_BYTES] = "";
    char alone[LABEL_BYTES] = "";
    if (op) {
        snprintf(before_bound, sizeof before_bound, "op=\"%s\",", op);
        snprintf(alone, sizeof alone, "{op=\"%s\"}", op);
    }
    uint64_t below = 0;
    for (size_t i = 0; i < HISTOGRAM_BOUNDS; i++) {
        below += total->bucket[i];
        buffer_printf(out, "%s_bucket{%sle=\"%g\"} %" PRIu64 "\n", name, before_bound,
                      seconds_of((uint64_t)histogram_bounds_ns[i]), below);
    }
    buffer_printf(out, "%s_bucket{%sle=\"+Inf\"} %" PRIu64 "\n", name, before_bound, total->count);
    buffer_printf(out, "%s_sum%s %.9f\n", name, alone, seconds_of(total->sum_ns));
    buffer_printf(out, "%s_count%s %" PRIu64 "\n", name, alone, total->count);
}

static void write_requests(const metrics *self, buffer *out) {
    const char *name = "aabbd_requests_total";
    write_family(out, name, "counter", "Requests answered, errors included.");
    for (size_t label = 0; label < self->label_count; label++) {
        buffer_printf(out, "%s{op=\"%s\"} %" PRIu64 "\n", name, route_label_name(label),
                      durations_of(self, label).count);
    }
}

/* Kinds that share a code are one series, kept under the first of them. */
static problem_kind first_with_code_of(problem_kind kind) {
    problem_kind first = PROBLEM_NONE;
    while (strcmp(problem_code(first), problem_code(kind)) != 0) {
        first++;
    }
    return first;
}

/* Prometheus sees no increase in a series that first appears above 0, so the errors that are worth
 * an alert have theirs from the start. */
static void write_errors(const metrics *self, buffer *out) {
    const char *name = "aabbd_errors_total";
    write_family(out, name, "counter", "Requests answered with an error.");
    bool starts_at_zero[PROBLEM_KIND_COUNT] = {0};
    for (problem_kind kind = PROBLEM_NONE; kind < PROBLEM_KIND_COUNT; kind++) {
        starts_at_zero[first_with_code_of(kind)] |= metrics_is_alarming(kind);
    }
    for (size_t label = 0; label < self->label_count; label++) {
        uint64_t totals[PROBLEM_KIND_COUNT] = {0};
        for (problem_kind kind = PROBLEM_NONE; kind < PROBLEM_KIND_COUNT; kind++) {
            uint64_t count = errors_of(self, label, kind);
            totals[count > 0 ? first_with_code_of(kind) : kind] += count;
        }
        for (problem_kind kind = PROBLEM_NONE; kind < PROBLEM_KIND_COUNT; kind++) {
            if (totals[kind] > 0 || starts_at_zero[kind]) {
                buffer_printf(out, "%s{op=\"%s\",code=\"%s\"} %" PRIu64 "\n", name,
                              route_label_name(label), problem_code(kind), totals[kind]);
            }
        }
    }
}

static void write_durations(const metrics *self, buffer *out) {
    const char *name = "aabbd_request_duration_seconds";
    write_family(out, name, "histogram", "From a request's head to the start of its reply.");
    for (size_t label = 0; label < self->label_count; label++) {
        tally total = durations_of(self, label);
        if (total.count > 0) {
            write_histogram(out, name, route_label_name(label), &total);
        }
    }
}

static void write_commits(const metrics *self, buffer *out) {
    const char *name = "aabbd_commit_duration_seconds";
    tally total = {.count = 0};
    tally_add(&total, &self->sources.engine->commit_durations);
    write_family(out, name, "histogram", "Commits to the store, each of one or more writes.");
    write_histogram(out, name, NULL, &total);
}

static void write_gauges(const metrics *self, buffer *out) {
    const metrics_sources *now = &self->sources;
    write_gauge(out, "aabbd_sets", "Sets.", now->engine->set_count);
    write_gauge(out, "aabbd_boxes", "Boxes in all sets.", now->engine->box_count);
    write_gauge(out, "aabbd_watches", "Open watches.", now->engine->watch_count);
    write_gauge(out, "aabbd_cut_off", "1 while the daemon cannot use the database of --postgres.",
                now->engine->is_cut_off);
    write_gauge(out, "aabbd_memory_used_bytes", "Memory that counts against the limit.",
                aabb_memory_used());
    write_gauge(out, "aabbd_memory_limit_bytes", "The value of --max-memory.",
                now->max_memory_bytes);
    write_gauge(out, "aabbd_connections", "Open connections, other than watches.",
                *now->connection_count);
    write_gauge(out, "aabbd_connections_limit", "The value of --max-connections.",
                now->max_connections);
    write_gauge(out, "aabbd_start_time_seconds", "When the daemon began to serve, in Unix time.",
                (uint64_t)self->started_ms / 1000);
}

static void write_dropped_lines(buffer *out) {
    const char *name = "aabbd_log_dropped_lines_total";
    write_family(out, name, "counter", "Lines of the log that stderr's reader was too slow for.");
    buffer_printf(out, "%s %" PRIu64 "\n", name, log_dropped_count());
}

void metrics_write(const metrics *self, buffer *out) {
    write_requests(self, out);
    write_errors(self, out);
    write_durations(self, out);
    write_commits(self, out);
    write_dropped_lines(out);
    write_gauges(self, out);
    write_family(out, "aabbd_build_info", "gauge", "The version, as a label.");
    buffer_append(out, TEXT("aabbd_build_info{version=\"" AABB_VERSION "\"} 1"));
}
