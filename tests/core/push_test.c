/* Pushes against a plain version that tries every pair of boxes, and the cases that it cannot
 * judge: rounding, cost and failures. */
#include "core/memory/memory.h"
#include "tests/core/scene.h"
#include "tests/core/small_set.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <aabb/interpolation.h>
#include <aabb/push.h>
#include <math.h>

enum {
    SOLID = 1,
    PUSHABLE = 2,
    MAX_BODIES = 300,
    OWN_SET = 1, /* of the two in a scope */
};

/* Two sets, of which the second has the pushers. */
typedef struct stage {
    aabb_set *set[2];
    aabb_draft *draft[2];
    const aabb_version *version[2];
    aabb_work work;
    aabb_scope scope;
    aabb_pushed pushed;
} stage;

static void stage_start(stage *at) {
    *at = (stage){.scope = {.versions = at->version, .version_count = 2, .work = &at->work}};
    for (int i = 0; i < 2; i++) {
        at->set[i] = aabb_set_new(0);
        at->draft[i] = aabb_draft_begin(at->set[i]);
        at->version[i] = aabb_draft_version(at->draft[i]);
    }
}

static void stage_end(stage *at) {
    aabb_pushed_free(&at->pushed);
    for (int i = 0; i < 2; i++) {
        aabb_draft_drop(at->draft[i]);
        aabb_set_free(at->set[i]);
    }
    if (aabb_memory_used() != 0) {
        ck_abort_msg("memory is still held");
    }
}

static const aabb_entry *find(const stage *at, int set, uint32_t number) {
    numbered_id id;
    return aabb_version_find(at->version[set], numbered_id_of(&id, number));
}

static const aabb_entry *put(stage *at, int set, uint32_t number, aabb_box box, uint32_t layers) {
    numbered_id id;
    const aabb_item item = {.id = numbered_id_of(&id, number), .box = box, .layers = layers};
    if (aabb_draft_put(at->draft[set], &item) != AABB_OK) {
        ck_abort_msg("box %u was refused", number);
    }
    return find(at, set, number);
}

static aabb_status try_push(stage *at, aabb_push push, const aabb_entry *const *pushers,
                            size_t count) {
    push.pushers = pushers;
    push.pusher_count = count;
    push.source = OWN_SET;
    push.pushes = PUSHABLE;
    return aabb_query_push(&at->scope, &push, &at->pushed);
}

/* The plain version */

typedef struct body {
    aabb_box box, end;
    uint32_t layers;
    bool is_own, is_pusher, is_chosen;
    bool is_carried, is_shoved, is_crushed;
    const aabb_entry *entry;
} body;

typedef struct plain_push {
    body body[MAX_BODIES];
    size_t count;
    aabb_push push;
    size_t second_shoves;
} plain_push;

#define FOR_EACH_BODY(each, all)                                                                   \
    for (body * (each) = (all)->body; (each) != (all)->body + (all)->count; (each)++)

static double overlap(aabb_box a, aabb_box b, int axis) {
    return fmin(a.max.axis[axis] - b.min.axis[axis], b.max.axis[axis] - a.min.axis[axis]);
}

static bool is_deep(aabb_box a, aabb_box b, double skin) {
    return overlap(a, b, 0) > skin && overlap(a, b, 1) > skin && overlap(a, b, 2) > skin;
}

static bool can_be_pushed(const plain_push *all, const body *one) {
    const aabb_vec size = aabb_box_size(one->box);
    return one->is_own && !one->is_pusher && one->layers & PUSHABLE &&
           fmin(size.x, fmin(size.y, size.z)) > 2 * all->push.skin;
}

static bool is_on_top(const aabb_push *push, aabb_box upper, aabb_box lower) {
    int axes = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (push->up.axis[axis] > 0) {
            axes += fabs(upper.min.axis[axis] - lower.max.axis[axis]) <= push->skin;
        } else if (push->up.axis[axis] < 0) {
            axes += fabs(upper.max.axis[axis] - lower.min.axis[axis]) <= push->skin;
        } else {
            axes += overlap(upper, lower, axis) > push->skin;
        }
    }
    return axes == 3 && (push->up.x != 0 || push->up.y != 0 || push->up.z != 0);
}

static void mark_riders(plain_push *all, const body *lower) {
    FOR_EACH_BODY(upper, all) {
        if (!upper->is_carried && can_be_pushed(all, upper) &&
            is_on_top(&all->push, upper->box, lower->box)) {
            upper->is_carried = true;
            mark_riders(all, upper);
        }
    }
}

static int axis_of_contact(const aabb_contact *contact) {
    return contact->normal.x != 0 ? 0 : contact->normal.y != 0 ? 1 : 2;
}

/* In the order of a sweep's hits. */
static bool comes_first(const aabb_contact *a, const aabb_contact *b) {
    const double ranks[][2] = {{a->moment, b->moment},
                               {a->by_edge, b->by_edge},
                               {axis_of_contact(a), axis_of_contact(b)},
                               {a->gap, b->gap}};
    size_t i = 0;
    while (i < 3 && ranks[i][0] == ranks[i][1]) {
        i++;
    }
    return ranks[i][0] < ranks[i][1];
}

/* The test of contact never reads how thick a mover is, so it serves for flat pushers too. */
static bool is_in_way_of(const aabb_push *push, aabb_box box, const body *pusher) {
    const aabb_mover mover = {pusher->box, push->by, push->skin, NULL};
    return !is_deep(pusher->box, box, push->skin) && aabb_mover_contact(&mover, box, NULL);
}

/* Of the pushers, once they have come `done` and have `rest` to go. */
static const body *first_to_meet(plain_push *all, aabb_box box, aabb_vec done, aabb_vec rest,
                                 aabb_contact *first) {
    const body *found = NULL;
    FOR_EACH_BODY(each, all) {
        const aabb_mover mover = {aabb_box_translate(each->box, done), rest, all->push.skin, NULL};
        aabb_contact contact = {0};
        if (each->is_pusher && is_in_way_of(&all->push, box, each) &&
            aabb_mover_contact(&mover, box, &contact) && (!found || comes_first(&contact, first))) {
            found = each;
            *first = contact;
        }
    }
    return found;
}

static aabb_vec shove_of(plain_push *all, body *one) {
    const aabb_vec by = all->push.by;
    aabb_vec shove = {{0}};
    aabb_vec done = {{0}};
    aabb_vec rest = by;
    aabb_contact contact = {0};
    for (const body *pusher; (pusher = first_to_meet(all, one->box, done, rest, &contact));) {
        const int axis = axis_of_contact(&contact);
        const aabb_box end = aabb_box_translate(pusher->box, by);
        shove.axis[axis] = by.axis[axis] > 0 ? end.max.axis[axis] - one->box.min.axis[axis]
                                             : end.min.axis[axis] - one->box.max.axis[axis];
        for (int i = 0; i < 3; i++) {
            done.axis[i] += rest.axis[i] * contact.t;
            rest.axis[i] -= rest.axis[i] * contact.t;
        }
        rest.axis[axis] = 0;
        all->second_shoves += one->is_shoved;
        one->is_shoved = true;
    }
    return shove;
}

static void push_body(plain_push *all, body *one, const aabb_scope *blockers) {
    const aabb_push *push = &all->push;
    const aabb_vec by = one->is_carried ? push->by : shove_of(all, one);
    aabb_slide slide;
    aabb_query_slide(blockers, &(aabb_mover){one->box, by, push->skin, NULL}, aabb_vec_of(0, 0, 0),
                     &slide);
    one->end = slide.box;
    for (int axis = 0; axis < 3; axis++) {
        const double moved = one->end.min.axis[axis] - one->box.min.axis[axis];
        one->is_crushed |= (one->is_shoved || push->up.axis[axis] * by.axis[axis] > 0) &&
                           fabs(by.axis[axis]) - fabs(moved) > push->skin;
    }
    FOR_EACH_BODY(each, all) {
        one->is_crushed |= each->is_pusher &&
                           is_deep(one->end, aabb_box_translate(each->box, push->by), push->skin);
    }
}

static void push_plainly(plain_push *all) {
    aabb_box solid[MAX_BODIES];
    size_t solid_count = 0;
    FOR_EACH_BODY(each, all) {
        if (each->is_pusher) {
            mark_riders(all, each);
        } else if (each->is_chosen && !(each->is_own && each->layers & PUSHABLE)) {
            solid[solid_count++] = each->box;
        }
    }
    small_set blockers = small_set_of(solid, solid_count, true);
    FOR_EACH_BODY(each, all) {
        if (can_be_pushed(all, each)) {
            push_body(all, each, &(aabb_scope){.versions = &blockers.version, .version_count = 1});
        }
    }
    small_set_free(&blockers);
}

/* Random scenes. All numbers are short binary fractions, so that no result is rounded. */

static aabb_box random_box(rng *random, uint32_t most_halves) {
    aabb_box box;
    for (int axis = 0; axis < 3; axis++) {
        const double nudge = rng_below(random, 8) == 0 ? 0.125 * rng_below(random, 3) : 0;
        const double size = rng_below(random, 16) == 0 ? 0.125 * rng_below(random, 3)
                                                       : 0.5 * (1 + rng_below(random, most_halves));
        box.min.axis[axis] = 0.5 * rng_below(random, 8) - 2 + nudge;
        box.max.axis[axis] = box.min.axis[axis] + size;
    }
    return box;
}

static aabb_push random_push(rng *random) {
    const double lengths[] = {0, 0, 0, 0.125, 0.5, 1, 2, 4};
    aabb_push push = {.skin = 0.125 * rng_below(random, 2)};
    for (int axis = 0; axis < 3; axis++) {
        push.by.axis[axis] = lengths[rng_below(random, 8)] * (rng_below(random, 2) ? 1 : -1);
    }
    push.up.axis[rng_below(random, 3)] = 3 * (double)rng_below(random, 3) - 3;
    return push;
}

enum {
    FILTERED_OUT = 8
};

static bool passes_filter(const void *context, const aabb_entry *entry) {
    return !(aabb_entry_item(entry).layers & *(const uint32_t *)context);
}

/* The two sets use the same ids. Returns how many pushers it wrote, of which one is a repeat. */
static size_t fill_scene(stage *at, plain_push *all, rng *random, const aabb_entry **pushers) {
    static const uint32_t filtered_out = FILTERED_OUT;
    const uint32_t layers[] = {0, SOLID, SOLID | FILTERED_OUT, 4, PUSHABLE | SOLID};
    at->scope.masked = rng_below(random, 3) == 0;
    at->scope.mask = SOLID;
    at->scope.filter = rng_below(random, 2) ? passes_filter : NULL;
    at->scope.filter_context = &filtered_out;
    const size_t pusher_count = 1 + rng_below(random, 4);
    uint32_t next_number[2] = {0, 0};
    for (size_t i = 0; i < all->count; i++) {
        body *one = &all->body[i];
        *one = (body){.is_pusher = i < pusher_count};
        one->is_own = one->is_pusher || rng_below(random, 12) > 0;
        one->box = random_box(random, one->is_pusher ? 6 : 3);
        one->layers = i < 10 ? layers[rng_below(random, 5)] : PUSHABLE;
        one->is_chosen = (!at->scope.masked || one->layers & SOLID) &&
                         (!at->scope.filter || !(one->layers & FILTERED_OUT));
        one->entry = put(at, one->is_own, next_number[one->is_own]++, one->box, one->layers);
    }
    for (size_t i = 0; i <= pusher_count; i++) {
        pushers[i] = all->body[i % pusher_count].entry;
    }
    return pusher_count + 1;
}

static bool is_listed_rightly(const aabb_pushed *pushed, const body *one) {
    const bool is_moved = one->is_carried || one->is_shoved;
    for (const aabb_pushed_box *got = pushed->box; got != pushed->box + pushed->count; got++) {
        if (got->entry == one->entry) {
            return (is_moved || one->is_crushed) && got->is_moved == is_moved &&
                   got->is_crushed == one->is_crushed && aabb_box_equals(got->box, one->end);
        }
    }
    return !is_moved && !one->is_crushed;
}

static bool is_in_order_of_id(const aabb_pushed *pushed) {
    bool is_sorted = true;
    for (size_t i = 1; i < pushed->count; i++) {
        is_sorted &= aabb_text_compare(aabb_entry_id(pushed->box[i - 1].entry),
                                       aabb_entry_id(pushed->box[i].entry)) < 0;
    }
    return is_sorted;
}

START_TEST(pushes_equal_the_plain_version) {
    static plain_push all;
    size_t seen[3][2] = {{0}}; /* left, carried or shoved; and whether crushed */
    size_t crowds = 0;
    for (uint64_t seed = 0; seed < 1500; seed++) {
        rng random = {seed};
        stage at;
        stage_start(&at);
        all.count = seed % 8 == 0 ? MAX_BODIES : 30;
        all.push = random_push(&random);
        const aabb_entry *pushers[5];
        const size_t count = fill_scene(&at, &all, &random, pushers);
        push_plainly(&all);
        bool agrees = try_push(&at, all.push, pushers, count) == AABB_OK;
        FOR_EACH_BODY(each, &all) {
            agrees &= is_listed_rightly(&at.pushed, each);
            seen[each->is_carried + 2 * each->is_shoved][each->is_crushed]++;
        }
        if (!agrees || !is_in_order_of_id(&at.pushed)) {
            ck_abort_msg("the push of seed %d differs", (int)seed);
        }
        crowds += at.pushed.count > 64;
        stage_end(&at);
    }
    for (int kind = 0; kind < 3; kind++) {
        ck_assert(seen[kind][false] > 500 && seen[kind][true] > 500);
    }
    ck_assert(crowds > 50 && all.second_shoves > 20);
}
END_TEST

/* Several pushers */

START_TEST(a_corner_shoves_on_both_axes_but_a_tiled_floor_only_lifts) {
    const aabb_box second[] = {SPAN(-1, 0, 0, 3, 0, 1), SPAN(-4, 0, -1, 0, 0, 1)};
    const aabb_box end[] = {SPAN(2, 3, 1, 2, 0, 1), SPAN(0, 1, 1, 2, 0, 1)};
    stage at;
    stage_start(&at);
    const aabb_entry *pushers[] = {put(&at, OWN_SET, 0, span(0, 4, -1, 0, 0, 1), SOLID),
                                   put(&at, OWN_SET, 1, second[_i], SOLID)};
    put(&at, OWN_SET, 2, span(0, 1, 0, 1, 0, 1), PUSHABLE);
    ck_assert_int_eq(try_push(&at, (aabb_push){.by = {{2, 1, 0}}}, pushers, 2), AABB_OK);
    ck_assert_uint_eq(at.pushed.count, 1);
    ck_assert(aabb_box_equals(at.pushed.box[0].box, end[_i]) && !at.pushed.box[0].is_crushed);
    stage_end(&at);
}
END_TEST

/* The wall passes over where the box starts, and would meet it only once the floor has lifted it.
 */
START_TEST(a_pusher_whose_way_is_clear_shoves_nothing) {
    stage at;
    stage_start(&at);
    const aabb_entry *pushers[] = {put(&at, OWN_SET, 0, span(-4, 4, -1, 0, 0, 1), SOLID),
                                   put(&at, OWN_SET, 1, span(-2.5, -1.5, 0, 1, 0, 1), SOLID)};
    put(&at, OWN_SET, 2, span(0, 1, 0, 1, 0, 1), PUSHABLE);
    ck_assert_int_eq(try_push(&at, (aabb_push){.by = {{2, 2, 0}}}, pushers, 2), AABB_OK);
    ck_assert_uint_eq(at.pushed.count, 1);
    ck_assert(aabb_box_equals(at.pushed.box[0].box, span(0, 1, 2, 3, 0, 1)));
    ck_assert(at.pushed.box[0].is_crushed);
    stage_end(&at);
}
END_TEST

/* Rounding */

/* Makes the push of box 0, and returns whether it moved that many others and crushed none. */
static bool moves_unharmed(stage *at, aabb_push push, size_t count) {
    const aabb_entry *pusher = find(at, OWN_SET, 0);
    bool is_sound = try_push(at, push, &pusher, 1) == AABB_OK && at->pushed.count == count;
    for (size_t i = 0; is_sound && i < count; i++) {
        const aabb_pushed_box *each = &at->pushed.box[i];
        is_sound =
            !each->is_crushed &&
            aabb_draft_move(at->draft[OWN_SET], aabb_entry_id(each->entry), each->box) == AABB_OK;
    }
    return is_sound &&
           aabb_draft_move(at->draft[OWN_SET], aabb_entry_id(pusher),
                           aabb_box_translate(aabb_entry_box(pusher), push.by)) == AABB_OK;
}

/* Without `up` a rising lift shoves its rider instead. */
START_TEST(a_rider_stays_exactly_on_a_lift) {
    const bool carries = _i & 1;
    aabb_push push = {.up.y = carries, .skin = _i & 2 ? AABB_DEFAULT_SKIN : 0};
    rng random = {7};
    stage at;
    stage_start(&at);
    put(&at, OWN_SET, 0, span(-2.1, 2.3, -0.7, 0.1, -2.1, 2.3), SOLID);
    put(&at, OWN_SET, 1, span(0.3, 0.9, 0.1, 1.9, 0.3, 0.9), PUSHABLE);
    for (int tick = 0; tick < 5000; tick++) {
        push.by = carries ? aabb_vec_of(0.37 * sin(tick * 0.01), rng_between(&random, -1, 1), 0.01)
                          : aabb_vec_of(0, rng_between(&random, 0.001, 3), 0);
        if (!moves_unharmed(&at, push, 1) || aabb_entry_box(find(&at, OWN_SET, 1)).min.y !=
                                                 aabb_entry_box(find(&at, OWN_SET, 0)).max.y) {
            ck_abort_msg("the rider is not on the lift at tick %d", tick);
        }
    }
    const aabb_box rider = aabb_entry_box(find(&at, OWN_SET, 1));
    ck_assert_double_eq_tol(rider.min.x - aabb_entry_box(find(&at, OWN_SET, 0)).min.x, 2.4, 1e-9);
    ck_assert_double_eq_tol(rider.max.y - rider.min.y, 1.8, 1e-9);
    stage_end(&at);
}
END_TEST

START_TEST(a_shove_may_be_longer_than_any_move) {
    stage at;
    stage_start(&at);
    const aabb_entry *door = put(&at, OWN_SET, 0, span(-9, -4, 0, 4, 0, 4), SOLID);
    put(&at, OWN_SET, 1, span(-5, -1, 0, 4, 0, 4), PUSHABLE);
    ck_assert_int_eq(try_push(&at, (aabb_push){.by.x = 1e15, .skin = 1}, &door, 1), AABB_OK);
    ck_assert_uint_eq(at.pushed.count, 1);
    ck_assert(aabb_box_equals(at.pushed.box[0].box, span(1e15 - 4, 1e15, 0, 4, 0, 4)));
    stage_end(&at);
}
END_TEST

/* Cost and failures */

typedef enum crowd_shape {
    CROWD_ON_TILES,   /* a rider on each of many pushers */
    CROWD_IN_A_TOWER, /* which rises by its own height */
    CROWD_IN_TWO_HEAPS,
    CROWD_IN_A_QUEUE, /* before a train of pushers, which passes them all */
    CROWD_SHAPES
} crowd_shape;

/* Puts that many pushable boxes and as many pushers, and a roof that the tower meets. */
static aabb_push put_crowd(stage *at, crowd_shape shape, uint32_t count,
                           const aabb_entry **pushers) {
    const aabb_box unit = span(0, 1, 0, 1, 0, 1);
    for (uint32_t i = 0; i < count; i++) {
        const aabb_vec pusher_at[] = {{{i, -1, 0}}, {{i, -1, 0}}, {{i, -1, 0}}, {{-1.0 - i, 0, 0}}};
        const aabb_vec box_at[] = {{{i, 0, 0}}, {{0, i, 0}}, {{0, i % 2, 0}}, {{i, 0, 0}}};
        pushers[i] = put(at, OWN_SET, 2 * i, aabb_box_translate(unit, pusher_at[shape]), SOLID);
        put(at, OWN_SET, 2 * i + 1, aabb_box_translate(unit, box_at[shape]), PUSHABLE);
    }
    put(at, 0, 0, aabb_box_translate(unit, aabb_vec_of(0, 2.0 * count - 1, 0)), SOLID);
    return (aabb_push){.by.axis = {shape == CROWD_IN_A_QUEUE ? 3.0 * count : 0,
                                   shape == CROWD_IN_A_QUEUE ? 0 : count, 0},
                       .up.y = 1,
                       .skin = AABB_DEFAULT_SKIN};
}

enum {
    LARGE_CROWD = 2000,
    SMALL_CROWD = 70
};

/* To meet each pair would take over ten times as many steps. */
START_TEST(the_work_for_each_box_of_a_crowd_is_small) {
    static const aabb_entry *pushers[LARGE_CROWD];
    stage at;
    stage_start(&at);
    const aabb_push push = put_crowd(&at, _i, LARGE_CROWD, pushers);
    ck_assert_int_eq(try_push(&at, push, pushers, LARGE_CROWD), AABB_OK);
    ck_assert_uint_eq(at.pushed.count, LARGE_CROWD);
    ck_assert_uint_lt(at.work.steps / LARGE_CROWD, 100);
    stage_end(&at);
}
END_TEST

START_TEST(each_allocation_may_fail) {
    const aabb_entry *pushers[SMALL_CROWD];
    stage at;
    stage_start(&at);
    const aabb_push push = put_crowd(&at, CROWD_IN_A_TOWER, SMALL_CROWD, pushers);
    const size_t used = aabb_memory_used();
    long spare = 0;
    for (aabb_status status = AABB_NO_MEMORY; status != AABB_OK; spare++) {
        aabb_pushed_free(&at.pushed);
        ck_assert_uint_eq(aabb_memory_used(), used);
        memory_fail_after(spare);
        status = try_push(&at, push, pushers, SMALL_CROWD);
        const bool was_refused = memory_restore();
        ck_assert(status == AABB_OK || (status == AABB_NO_MEMORY && was_refused));
    }
    ck_assert_int_gt(spare, 15);
    ck_assert_uint_eq(at.pushed.count, SMALL_CROWD);
    stage_end(&at);
}
END_TEST

static bool count_down(void *asks_left) {
    return --*(int *)asks_left >= 0;
}

START_TEST(a_push_stops_whenever_it_is_told_to) {
    const aabb_entry *pushers[MAX_BODIES];
    stage at;
    stage_start(&at);
    const aabb_push push = put_crowd(&at, _i, MAX_BODIES, pushers);
    int asks = 0;
    for (int left = -1; left < 0; asks++) {
        left = asks;
        at.work = (aabb_work){.keep_going = count_down, .context = &left};
        const aabb_status status = try_push(&at, push, pushers, MAX_BODIES);
        ck_assert_int_eq(status, left < 0 ? AABB_INTERRUPTED : AABB_OK);
    }
    ck_assert_int_gt(asks, 5);
    stage_end(&at);
}
END_TEST

START_TEST(a_bad_push_is_invalid) {
    const aabb_push bad[] = {{.source = 2}, {.by.x = NAN}, {.by.z = 2e15}, {.up = {{1, 1, 0}}},
                             {.up.y = NAN}, {.skin = -1},  {.skin = NAN}};
    stage at;
    stage_start(&at);
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        ck_assert_int_eq(aabb_query_push(&at.scope, &bad[i], &at.pushed), AABB_INVALID);
    }
    ck_assert_int_eq(try_push(&at, (aabb_push){.by.x = 1}, NULL, 0), AABB_OK);
    ck_assert_uint_eq(at.pushed.count, 0);
    at.scope.interpolation = &(aabb_interpolation){0};
    ck_assert_int_eq(try_push(&at, (aabb_push){.by.x = 1}, NULL, 0), AABB_INVALID);
    stage_end(&at);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("push", &tests);
    tcase_add_test(tests, pushes_equal_the_plain_version);
    tcase_add_loop_test(tests, a_corner_shoves_on_both_axes_but_a_tiled_floor_only_lifts, 0, 2);
    tcase_add_test(tests, a_pusher_whose_way_is_clear_shoves_nothing);
    tcase_add_loop_test(tests, a_rider_stays_exactly_on_a_lift, 0, 4);
    tcase_add_test(tests, a_shove_may_be_longer_than_any_move);
    tcase_add_loop_test(tests, the_work_for_each_box_of_a_crowd_is_small, 0, CROWD_SHAPES);
    tcase_add_test(tests, each_allocation_may_fail);
    tcase_add_loop_test(tests, a_push_stops_whenever_it_is_told_to, 0, CROWD_SHAPES);
    tcase_add_test(tests, a_bad_push_is_invalid);
    return suite;
}
