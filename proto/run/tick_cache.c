#include "proto/run/tick_cache.h"

#include "proto/base/json_number.h"

#include <assert.h>

void tick_cache_clear(tick_cache *self) {
    while (self->count > 0) {
        aabb_motion_unpin(self->span[--self->count].motion);
    }
}

static bool refuse_gone(const call_world *world, double time_ms, problem *error) {
    return problem_set(error, PROBLEM_REVISION_GONE,
                       "the time %s is before the set's kept history or its last restore; its "
                       "clock is at %s",
                       number_to_text(time_ms).text,
                       number_to_text(aabb_version_time_ms(world_latest(world))).text);
}

static bool find_ticks(const call_world *world, double time_ms, aabb_ticks *ticks, problem *error) {
    const aabb_version *latest = world_latest(world);
    if (!aabb_version_has_clock(latest)) {
        return problem_set(error, PROBLEM_BAD_VALUE,
                           "at_time_ms is for a set that was made with \"clock\":\"manual\"");
    }
    if (time_ms > aabb_version_time_ms(latest)) {
        return problem_set(
            error, PROBLEM_BAD_VALUE, "the time %s is in the future: the set's clock is at %s",
            number_to_text(time_ms).text, number_to_text(aabb_version_time_ms(latest)).text);
    }
    return aabb_version_find_ticks(latest, time_ms, ticks) == AABB_OK ||
           refuse_gone(world, time_ms, error);
}

static const aabb_version *open_tick(const call_world *world, uint64_t revision, double time_ms,
                                     problem *error) {
    const aabb_version *latest = world_latest(world);
    const aabb_version *version = revision == aabb_version_revision(latest)
                                      ? latest
                                      : world_open_revision(world, revision, error);
    if (!version && error->kind == PROBLEM_REVISION_GONE) {
        refuse_gone(world, time_ms, error);
    }
    return version;
}

static bool open_span(const call_world *world, double time_ms, tick_span *span, problem *error) {
    aabb_ticks ticks = {0};
    if (!find_ticks(world, time_ms, &ticks, error)) {
        return false;
    }
    const aabb_version *earlier = open_tick(world, ticks.earlier, time_ms, error);
    const aabb_version *later = earlier ? open_tick(world, ticks.later, time_ms, error) : NULL;
    if (!later) {
        return false;
    }
    *span = (tick_span){aabb_version_time_ms(earlier), aabb_version_time_ms(later), earlier, NULL};
    return later == earlier ||
           problem_check(error, aabb_motion_pin(earlier, later, world->work, &span->motion));
}

const tick_span *tick_cache_open(tick_cache *self, const call_world *world, double time_ms,
                                 problem *error) {
    tick_span *span = self->span;
    for (; span != self->span + self->count; span++) {
        if ((time_ms >= span->start_ms) & (time_ms < span->end_ms) || time_ms == span->start_ms) {
            return span;
        }
    }
    assert(self->count < sizeof self->span / sizeof *span);
    if (!open_span(world, time_ms, span, error)) {
        return NULL;
    }
    self->count++;
    return span;
}
