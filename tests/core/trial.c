#include "tests/core/trial.h"

#include <stdlib.h>

bool trial_one_in(trial *run, uint32_t count) {
    return rng_below(&run->random, count) == 0;
}

static int compare_texts(const void *a, const void *b) {
    return aabb_text_compare(*(const aabb_text *)a, *(const aabb_text *)b);
}

static bool ends_otherwise(const void *digit, const aabb_entry *entry) {
    aabb_text id = aabb_entry_id(entry);
    return (unsigned char)id.bytes[id.length - 1] != *(const unsigned char *)digit;
}

void trial_choose_scope(trial *run, const aabb_version *const versions[3]) {
    size_t excluded = trial_one_in(run, 3) ? TRIAL_MAX_EXCLUDED : 0;
    for (size_t i = 0; i < excluded; i++) {
        run->excluded[i] =
            numbered_id_of(&run->excluded_ids[i], rng_below(&run->random, run->id_count));
    }
    qsort(run->excluded, excluded, sizeof *run->excluded, compare_texts);
    run->scope =
        (aabb_scope){.versions = versions, .exclude = run->excluded, .exclude_count = excluded};
    run->scope.version_count = trial_one_in(run, 4) ? 3 : 1;
    run->scope.masked = trial_one_in(run, 3);
    run->scope.mask = trial_one_in(run, 5) ? 1U << 31 : rng_below(&run->random, 8);
    run->refused_digit = (unsigned char)('0' + rng_below(&run->random, 10));
    run->scope.filter = trial_one_in(run, 3) ? ends_otherwise : NULL;
    run->scope.filter_context = &run->refused_digit;
}

size_t trial_limit(trial *run) {
    static const size_t limits[] = {0, 1, 1, 1, 2, 10, 32, 33, 64, 100, SIZE_MAX};
    return limits[rng_below(&run->random, sizeof limits / sizeof *limits)];
}

/* NULL about half the time. */
static const aabb_entry *any_entry(trial *run) {
    numbered_id storage;
    aabb_text id = numbered_id_of(&storage, rng_below(&run->random, 2 * run->id_count));
    return aabb_version_find(run->scope.versions[0], id);
}

/* Often one that is in the set, so that faces coincide whatever the scene. */
static aabb_box any_box(trial *run, double scale) {
    const aabb_entry *entry = any_entry(run);
    return entry ? aabb_entry_box(entry) : scene_box(run->place, &run->random, scale);
}

aabb_vec trial_point(trial *run) {
    aabb_box box = any_box(run, 1);
    aabb_vec point = aabb_box_corner(box, (aabb_corner)rng_below(&run->random, 8));
    if (trial_one_in(run, 4)) {
        point.y =
            nextafter(point.y, trial_one_in(run, 2) ? AABB_COORDINATE_MAX : -AABB_COORDINATE_MAX);
    }
    return point;
}

/* Exactly the distance to some box's nearest or furthest point. */
static double any_distance(trial *run, aabb_vec from) {
    aabb_box box = any_box(run, 1);
    return trial_one_in(run, 2) ? aabb_box_distance(box, from)
                                : aabb_box_furthest_distance(box, from);
}

static aabb_plane any_plane(trial *run) {
    aabb_plane plane;
    for (int axis = 0; axis < 3; axis++) {
        double slope = rng_between(&run->random, -2, 2);
        plane.normal.axis[axis] = trial_one_in(run, 2) ? round(slope) : slope;
    }
    aabb_vec on = trial_point(run);
    plane.offset = plane.normal.x * on.x + plane.normal.y * on.y + plane.normal.z * on.z;
    return plane;
}

aabb_region trial_point_region(trial *run) {
    aabb_vec point = trial_point(run);
    return (aabb_region){.relation = AABB_CONTAINING, .box = {point, point}};
}

aabb_region trial_box_region(trial *run) {
    aabb_region region = {.relation = (aabb_relation)rng_below(&run->random, 4)};
    region.box = any_box(run, region.relation == AABB_CONTAINING ? 0.2 : 4);
    return region;
}

aabb_region trial_sphere_region(trial *run) {
    aabb_region region = {.shape = AABB_SHAPE_SPHERE, .sphere.center = trial_point(run)};
    region.relation = trial_one_in(run, 2) ? AABB_WITHIN : AABB_INTERSECTING;
    region.sphere.radius = trial_one_in(run, 8) ? 0 : any_distance(run, region.sphere.center);
    return region;
}

aabb_region trial_planes_region(trial *run) {
    aabb_region region = {.shape = AABB_SHAPE_PLANES, .planes = run->planes};
    region.relation = trial_one_in(run, 2) ? AABB_WITHIN : AABB_INTERSECTING;
    region.plane_count = rng_below(&run->random, TRIAL_MAX_PLANES + 1);
    for (size_t i = 0; i < region.plane_count; i++) {
        run->planes[i] = any_plane(run);
    }
    return region;
}

aabb_segment trial_segment(trial *run) {
    aabb_segment segment = {.from = trial_point(run)};
    segment.to = trial_point(run);
    segment.skip_inside = trial_one_in(run, 3);
    segment.skip_touching = trial_one_in(run, 3);
    for (int axis = 0; axis < 3; axis++) {
        if (trial_one_in(run, 4)) {
            segment.to.axis[axis] = segment.from.axis[axis];
        } else if (trial_one_in(run, 8)) {
            segment.to.axis[axis] = nextafter(segment.from.axis[axis], 1);
        }
    }
    return segment;
}

aabb_sphere trial_reach(trial *run) {
    aabb_vec point = trial_one_in(run, 8) ? aabb_vec_of(1e15, -3, 0) : trial_point(run);
    return (aabb_sphere){point, trial_one_in(run, 2) ? INFINITY : any_distance(run, point)};
}

/* Not always valid. */
static aabb_mover any_mover(trial *run) {
    aabb_mover mover = {.self = any_entry(run)};
    mover.skin = rng_below(&run->random, 3) * run->place->max_size / 64;
    mover.box = mover.self ? aabb_entry_box(mover.self) : scene_box(run->place, &run->random, 1);
    if (trial_one_in(run, 2)) {
        double height = mover.box.max.y - mover.box.min.y;
        mover.box.min.y = mover.box.max.y;
        mover.box.max.y += height;
        mover.self = NULL;
    }
    aabb_vec to = scene_point(run->place, &run->random);
    double share = trial_one_in(run, 4) ? 0.5 : 0.0625;
    for (int axis = 0; axis < 3; axis++) {
        mover.by.axis[axis] =
            trial_one_in(run, 4) ? 0 : (to.axis[axis] - mover.box.min.axis[axis]) * share;
    }
    return mover;
}

aabb_mover trial_mover(trial *run) {
    aabb_mover mover;
    do {
        mover = any_mover(run);
    } while (!aabb_mover_is_valid(&mover));
    return mover;
}
