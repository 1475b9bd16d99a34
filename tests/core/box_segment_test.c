/* Where a segment meets a box. */
#include "tests/core/box_cases.h"

#define ZERO VEC(0, 0, 0)

typedef struct segment_case {
    aabb_box box;
    aabb_vec from, to;
} segment_case;

static const segment_case misses[] = {
    {SAMPLE, VEC(0, 0, 0), VEC(100, 100, 100)},
    {SAMPLE, VEC(10, 20, 30), VEC(30, 40, 35)},
    {BOX(10, 0, 0, 11, 1, 1), VEC(0, 1, 0.5), VEC(0, 5, 0.5)},
    {UNIT, VEC(2, 0.5, 0.5), VEC(3, 0.5, 0.5)},
    {UNIT, VEC(-1, -5e-324, 0.5), VEC(3, -5e-324, 0.5)},
    {UNIT, VEC(2, 2, 2), VEC(2, 2, 2)},
    {CUBE(1e15, 1e15), ZERO, VEC(5e-324, 5e-324, 5e-324)},
    {EMPTY, VEC(-1, -1, -1), VEC(1, 1, 1)},
    {BOX(1, 0, 0, 0, 1, 1), VEC(-1, 0.5, 0.5), VEC(3, 0.5, 0.5)},
};

START_TEST(misses_a_box) {
    aabb_crossing crossing;
    ck_assert(!aabb_box_segment(misses[_i].box, misses[_i].from, misses[_i].to, &crossing));
}
END_TEST

static const struct {
    segment_case given;
    double t, t_exit;
    aabb_vec point, normal; /* a zero normal means that it starts inside */
} hits[] = {
    {{SAMPLE, VEC(35, 40, 0), VEC(20, 70, 60)}, 1.0 / 3, 2.0 / 3, VEC(30, 50, 20), VEC(0, -1, 0)},
    {{SAMPLE, VEC(10, 20, 30), VEC(30, 70, 35)}, 0.6, 0.8, VEC(22, 50, 33), VEC(0, -1, 0)},
    {{CUBE(1, 2), VEC(4, 1.5, 1.5), VEC(0, 1.5, 1.5)}, 0.5, 0.75, VEC(2, 1.5, 1.5), VEC(1, 0, 0)},
    /* In the plane of a face */
    {{UNIT, VEC(-1, 0, 0.5), VEC(3, 0, 0.5)}, 0.25, 0.5, VEC(0, 0, 0.5), VEC(-1, 0, 0)},
    {{UNIT, VEC(-1, 1, 0.5), VEC(3, 1, 0.5)}, 0.25, 0.5, VEC(0, 1, 0.5), VEC(-1, 0, 0)},
    {{UNIT, VEC(-1, -0.0, 0.5), VEC(3, -0.0, 0.5)}, 0.25, 0.5, VEC(0, 0, 0.5), VEC(-1, 0, 0)},
    /* Ties go to x, then y */
    {{UNIT, VEC(-1, -1, -1), VEC(1, 1, 1)}, 0.5, 1, ZERO, VEC(-1, 0, 0)},
    {{UNIT, VEC(0.5, 2, 2), VEC(0.5, 0, 0)}, 0.5, 1, VEC(0.5, 1, 1), VEC(0, 1, 0)},
    /* From a face inward and outward, where the division gives -0; and ending on one */
    {{UNIT, VEC(1, 0.5, 0.5), VEC(-1, 0.5, 0.5)}, 0, 0.5, VEC(1, 0.5, 0.5), VEC(1, 0, 0)},
    {{UNIT, VEC(0, 0.5, 0.5), VEC(-1, 0.5, 0.5)}, 0, 0, VEC(0, 0.5, 0.5), ZERO},
    {{UNIT, VEC(0.5, 0.5, 3), VEC(0.5, 0.5, 1)}, 1, 1, VEC(0.5, 0.5, 1), VEC(0, 0, 1)},
    /* From inside, and of no length or next to none */
    {{UNIT, VEC(0.5, 0.5, 0.5), VEC(2.5, 0.5, 0.5)}, 0, 0.25, VEC(0.5, 0.5, 0.5), ZERO},
    {{UNIT, VEC(1, 1, 1), VEC(1, 1, 1)}, 0, 1, VEC(1, 1, 1), ZERO},
    {{CUBE(-1, 1), ZERO, VEC(5e-324, 0, 0)}, 0, 1, ZERO, ZERO},
    /* A flat box */
    {{BOX(0, 0, 0, 1, 0, 1), VEC(1, 1, 1), VEC(1, -3, 1)}, 0.25, 0.25, VEC(1, 0, 1), VEC(0, 1, 0)},
};

START_TEST(hits_a_box) {
    segment_case given = hits[_i].given;
    aabb_crossing crossing;
    ck_assert(aabb_box_segment(given.box, given.from, given.to, NULL));
    ck_assert(aabb_box_segment(given.box, given.from, given.to, &crossing));
    ck_assert(same_number(crossing.t, hits[_i].t));
    ck_assert(same_number(crossing.t_exit, hits[_i].t_exit));
    assert_vec(crossing.point, hits[_i].point);
    assert_vec(crossing.normal, hits[_i].normal);
    ck_assert_int_eq(crossing.inside, same_vec(hits[_i].normal, (aabb_vec)ZERO));
}
END_TEST

START_TEST(distance_is_along_the_segment) {
    aabb_crossing crossing;
    aabb_box box = BOX(2, 0, 0, 9, 9, 9);
    ck_assert(aabb_box_segment(box, (aabb_vec)ZERO, aabb_vec_of(4, 6, 12), &crossing));
    ck_assert_double_eq(crossing.distance, 7);
}
END_TEST

/* The separating axis test, which needs no division and so is exact on small whole numbers. */
static bool is_separated(segment_case given) {
    aabb_vec ends[] = {given.from, given.to};
    aabb_box span = aabb_box_from_points(ends, 2);
    bool separated = !aabb_box_intersects(span, given.box);
    for (int axis = 0; axis < 3; axis++) {
        int next = (axis + 1) % 3;
        aabb_plane along = {ZERO, 0};
        along.normal.axis[axis] = given.to.axis[next] - given.from.axis[next];
        along.normal.axis[next] = given.from.axis[axis] - given.to.axis[axis];
        along.offset = along.normal.axis[axis] * given.from.axis[axis] +
                       along.normal.axis[next] * given.from.axis[next];
        separated = separated || aabb_box_plane_side(given.box, along) != 0;
    }
    return separated;
}

static segment_case any_case(rng *random) {
    segment_case given;
    given.box = any_box(random);
    given.from = any_vec(random);
    given.to = any_vec(random);
    return given;
}

static aabb_vec rounded(aabb_vec vec) {
    return aabb_vec_of(round(vec.x), round(vec.y), round(vec.z));
}

START_TEST(agrees_with_separating_axes) {
    rng random = {6};
    for (int trial = 0; trial < PROPERTY_TRIALS; trial++) {
        segment_case any = any_case(&random);
        segment_case whole = {
            {rounded(any.box.min), rounded(any.box.max)}, rounded(any.from), rounded(any.to)};
        assert_holds(aabb_box_segment(whole.box, whole.from, whole.to, NULL) != is_separated(whole),
                     "hit or miss", trial);
    }
}
END_TEST

static const double offsets[] = {0, 4.8e6, 1e14};

static segment_case shifted(segment_case given, double by) {
    aabb_vec offset = aabb_vec_of(by, -by, by);
    aabb_box ends[] = {{given.from, given.from}, {given.to, given.to}};
    return (segment_case){aabb_box_translate(given.box, offset),
                          aabb_box_translate(ends[0], offset).min,
                          aabb_box_translate(ends[1], offset).min};
}

static bool is_on_entered_face(segment_case given, const aabb_crossing *crossing) {
    int faces = 0;
    aabb_vec outermost = aabb_box_support_point(given.box, crossing->normal);
    for (int axis = 0; axis < 3; axis++) {
        double heading = given.to.axis[axis] - given.from.axis[axis];
        faces += crossing->normal.axis[axis] * heading < 0 &&
                 crossing->point.axis[axis] == outermost.axis[axis];
    }
    return faces == 1;
}

START_TEST(a_crossing_lies_exactly_on_the_box) {
    rng random = {7};
    int entries = 0;
    for (int trial = 0; trial < PROPERTY_TRIALS; trial++) {
        segment_case given = shifted(any_case(&random), offsets[_i]);
        aabb_crossing hit;
        if (!aabb_box_segment(given.box, given.from, given.to, &hit)) {
            continue;
        }
        entries += !hit.inside;
        assert_holds(!signbit(hit.t) && !signbit(hit.t_exit) && hit.t <= hit.t_exit &&
                         hit.t_exit <= 1,
                     "times", trial);
        assert_holds(aabb_box_contains_point(given.box, hit.point), "point is in the box", trial);
        assert_holds(hit.inside ? same_vec(hit.point, given.from) : is_on_entered_face(given, &hit),
                     "point is the start or on the face", trial);
    }
    ck_assert_int_gt(entries, PROPERTY_TRIALS / 20);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("box segments", &tests);
    tcase_add_loop_test(tests, misses_a_box, 0, ROW_COUNT(misses));
    tcase_add_loop_test(tests, hits_a_box, 0, ROW_COUNT(hits));
    tcase_add_test(tests, distance_is_along_the_segment);
    tcase_add_test(tests, agrees_with_separating_axes);
    tcase_add_loop_test(tests, a_crossing_lies_exactly_on_the_box, 0, ROW_COUNT(offsets));
    return suite;
}
