/* What hides one point of a box mostly hides the other eight, and often the next box too. So the
 * index is searched only for a point that none of the last few blockers hides. */
#include "core/query/segment_match.h"

#include <aabb/interpolation.h>
#include <aabb/visibility.h>

enum {
    CORNERS = 8
};

/* The corners are numbered by their bits, and then comes the center. */
static aabb_vec point_of(const aabb_box *box, const aabb_vec *center, int number) {
    aabb_vec point = *center;
    for (int axis = 0; number < CORNERS && axis < KERNEL_AXES; axis++) {
        double corner = number >> axis & 1 ? box->max.axis[axis] : box->min.axis[axis];
        point.axis[axis] = corner + (center->axis[axis] - corner) / 8;
    }
    return point;
}

typedef struct sight_line {
    aabb_sight *sight;
    const aabb_entry *target;
    aabb_segment segment;
    bool is_blocked;
} sight_line;

static bool meets_recent_blocker(const sight_line *line) {
    const aabb_sight *sight = line->sight;
    const aabb_vec delta = segment_delta(&line->segment);
    for (size_t age = 1; age <= AABB_SIGHT_RECENT && age <= sight->found_count; age++) {
        const size_t index = (sight->found_count - age) % AABB_SIGHT_RECENT;
        double t;
        if (sight->recent[index].entry != line->target &&
            segment_matches(&line->segment, &delta, &sight->recent[index].box, &t)) {
            return true;
        }
    }
    return false;
}

static bool note_blocker(void *context, const aabb_hit *hit) {
    sight_line *line = context;
    aabb_sight *sight = line->sight;
    if (hit->entry == line->target || hit->entry == sight->self) {
        return true;
    }
    const size_t index = sight->found_count++ % AABB_SIGHT_RECENT;
    sight->recent[index].entry = hit->entry;
    sight->recent[index].box = aabb_interpolated_box(sight->blockers->interpolation, hit->entry);
    line->is_blocked = true;
    return false;
}

static aabb_status follow(sight_line *line) {
    const aabb_scope *blockers = line->sight->blockers;
    line->is_blocked = meets_recent_blocker(line);
    if (line->is_blocked) {
        return aabb_work_spend(blockers->work, 1) ? AABB_OK : AABB_INTERRUPTED;
    }
    return aabb_visit_segment(blockers, &line->segment, note_blocker, line);
}

aabb_status aabb_query_visible(aabb_sight *sight, aabb_box box, const aabb_entry *entry,
                               bool *is_visible) {
    if (!aabb_vec_is_valid(sight->eye) || aabb_box_is_empty(box)) {
        return AABB_INVALID;
    }
    const aabb_vec center = aabb_box_center(box);
    sight_line line = {sight, entry, {sight->eye, .skip_touching = true}, .is_blocked = true};
    aabb_status status = AABB_OK;
    for (int number = CORNERS; number >= 0 && line.is_blocked && status == AABB_OK; number--) {
        line.segment.to = point_of(&box, &center, number);
        status = follow(&line);
    }
    *is_visible = !line.is_blocked;
    return status;
}
