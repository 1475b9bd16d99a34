/* The signed areas of a polygon's triangles always add up to its own, at every point. So if none is
 * wound backwards, they cover it exactly. Corners are whole numbers, so the areas are exact. */
#include "tests/import/importer.h"

#include "tests/support/random.h"
#include "tools/import/triangulate.h"
#include "tools/import/vector.h"

enum {
    SIDE = 9,
    MAX_CORNERS = 4 * SIDE * SIDE,
    ROUNDS = 2000,
};

/* Counterclockwise, in x and y. */
typedef struct outline {
    aabb_vec at[MAX_CORNERS];
    uint32_t count;
} outline;

static void add_corner(outline *to, int x, int y) {
    to->at[to->count++] = aabb_vec_of(x, y, 0);
}

static double twice_area(const outline *of) {
    double sum = 0;
    for (uint32_t i = 0; i < of->count; i++) {
        sum += vector_normal(aabb_vec_of(0, 0, 0), of->at[i], of->at[(i + 1) % of->count]).z;
    }
    return sum;
}

/* Starts at any corner, and stands the outline on a slope, facing any way. With `turned`, corners
 * that were in line are so only up to rounding. */
static triangulator split(const outline *flat, bool turned, rng *random) {
    aabb_vec vertices[MAX_CORNERS];
    uint32_t corners[MAX_CORNERS];
    uint32_t axis = rng_below(random, 3);
    uint32_t start = rng_below(random, MAX_CORNERS);
    double angle = turned ? rng_between(random, 0, 7) : 0;
    double sign = rng_below(random, 2) ? 1 : -1;
    double slope = rng_below(random, 3);
    for (uint32_t i = 0; i < flat->count; i++) {
        double x = flat->at[i].x * cos(angle) - flat->at[i].y * sin(angle);
        double y = flat->at[i].x * sin(angle) + flat->at[i].y * cos(angle);
        vertices[i].axis[axis] = sign * x;
        vertices[i].axis[(axis + 1) % 3] = y;
        vertices[i].axis[(axis + 2) % 3] = 4800000 + slope * y;
        corners[i] = (start + i) % flat->count;
    }
    triangulator work = {0};
    triangulate(&work, vertices, (corner_list){corners, flat->count});
    return work;
}

static void expect_exact_cover(const outline *flat, rng *random) {
    triangulator work = split(flat, rng_below(random, 2), random);
    double covered = 0;
    for (uint32_t i = 0; i < work.triangles.count; i++) {
        const uint32_t *vertex = work.triangles.at[i].vertex;
        covered +=
            fabs(vector_normal(flat->at[vertex[0]], flat->at[vertex[1]], flat->at[vertex[2]]).z);
    }
    ck_assert_msg(work.triangles.count == flat->count - 2 && covered == fabs(twice_area(flat)),
                  "%u triangles of %u corners cover %g of %g", work.triangles.count, flat->count,
                  covered / 2, twice_area(flat) / 2);
    triangulator_free(&work);
}

/* The outer edge of random tiles. It has corners in line, and where tiles meet at a corner it
 * touches itself: around a hole, or with `joins_corners` between two parts. */
static outline edge_of_tiles(rng *random, bool joins_corners) {
    static const int step[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    static const int tile_ahead_left[4][2] = {{0, 0}, {-1, 0}, {-1, -1}, {0, -1}};
    bool tile[SIDE + 2][SIDE + 2] = {0};
    for (int i = 0; i < SIDE * SIDE; i++) {
        tile[1 + i % SIDE][1 + i / SIDE] = i == 0 || rng_below(random, 10) < 7;
    }
    outline edge = {0};
    for (int x = 1, y = 1, way = 0; edge.count == 0 || x != 1 || y != 1;) {
        add_corner(&edge, x, y);
        x += step[way][0];
        y += step[way][1];
        int to_right = (way + 3) % 4;
        bool left = tile[x + tile_ahead_left[way][0]][y + tile_ahead_left[way][1]];
        bool right = tile[x + tile_ahead_left[to_right][0]][y + tile_ahead_left[to_right][1]];
        way = right && (left || joins_corners) ? to_right : left ? way : (way + 1) % 4;
    }
    return edge;
}

START_TEST(floor_plans_are_covered) {
    rng random = {_i};
    for (int round = 0; round < ROUNDS; round++) {
        outline plan = edge_of_tiles(&random, _i);
        expect_exact_cover(&plan, &random);
    }
}
END_TEST

/* Some corners are repeated. With four rays it is a quad, with or without a dent. */
START_TEST(stars_are_covered) {
    static const int rays[2][8][2] = {
        {{3, 0}, {-1, 1}, {-1, 0}, {-1, -1}},
        {{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}},
    };
    rng random = {_i};
    for (int round = 0; round < ROUNDS; round++) {
        outline star = {0};
        for (int ray = 0; ray < 4 << _i; ray++) {
            int length = 1 + (int)rng_below(&random, 5);
            do {
                add_corner(&star, length * rays[_i][ray][0], length * rays[_i][ray][1]);
            } while (rng_below(&random, 8) == 0);
        }
        expect_exact_cover(&star, &random);
    }
}
END_TEST

/* As CAD programs write windows: each hole is reached by a cut from the lower edge. */
START_TEST(walls_cut_open_to_their_holes_are_covered) {
    rng random = {2};
    for (int round = 0; round < ROUNDS; round++) {
        outline wall = {0};
        int width = 5 * (1 + (int)rng_below(&random, 4));
        add_corner(&wall, 0, 0);
        for (int x = 1; x < width; x += 5) {
            int foot = x + (int)rng_below(&random, 3);
            int sill = 1 + (int)rng_below(&random, 3);
            int right = x + 1 + (int)rng_below(&random, 3);
            const int path[][2] = {{foot, 0},     {x, sill}, {x, 5},   {right, 5},
                                   {right, sill}, {x, sill}, {foot, 0}};
            for (int i = 0; i < COUNT(path); i++) {
                add_corner(&wall, path[i][0], path[i][1]);
            }
        }
        add_corner(&wall, width, 0);
        add_corner(&wall, width, 6);
        add_corner(&wall, 0, 6);
        expect_exact_cover(&wall, &random);
    }
}
END_TEST

START_TEST(a_tangle_still_gives_all_its_triangles) {
    rng random = {3};
    for (int round = 0; round < ROUNDS; round++) {
        outline tangle = {0};
        for (uint32_t count = 3 + rng_below(&random, 12); tangle.count < count;) {
            add_corner(&tangle, (int)rng_below(&random, 4), (int)rng_below(&random, 1 + round % 4));
        }
        triangulator work = split(&tangle, false, &random);
        ck_assert_uint_eq(work.triangles.count, tangle.count - 2);
        triangulator_free(&work);
    }
}
END_TEST

/* A fan from the first corner would reach into the notch, at (2, 2). */
START_TEST(a_concave_face_gets_boxes_inside_it) {
    const char *file = text_file(
        "l.obj", "o l\nv 3 0 1\nv 1 0 1\nv 1 0 3\nv 0 0 3\nv 0 0 0\nv 3 0 0\nf 1 2 3 4 5 6\n");
    expect_boxes(run_import("--triangles", file),
                 "{'id':'l/t0','min':[1,0,0],'max':[3,0,1],'layers':1}\n"
                 "{'id':'l/t1','min':[0,0,1],'max':[1,0,3],'layers':1}\n"
                 "{'id':'l/t2','min':[0,0,0],'max':[1,0,3],'layers':1}\n"
                 "{'id':'l/t3','min':[0,0,0],'max':[3,0,1],'layers':1}\n");
}
END_TEST

/* Seen along x, which it faces most, it has a dent that is not there in space. */
START_TEST(a_twisted_quad_is_split_by_its_angles) {
    const char *file = text_file("q.obj", "o q\nv 0 0 0\nv 0 1 1\nv 1 0 1\nv 1 3 0\nf 1 2 3 4\n");
    expect_boxes(run_import("--triangles", file),
                 "{'id':'q/t0','min':[0,0,0],'max':[1,3,1],'layers':1}\n"
                 "{'id':'q/t1','min':[0,0,0],'max':[1,3,1],'layers':1}\n");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("triangulation", &tests);
    tcase_add_loop_test(tests, floor_plans_are_covered, 0, 2);
    tcase_add_loop_test(tests, stars_are_covered, 0, 2);
    tcase_add_test(tests, walls_cut_open_to_their_holes_are_covered);
    tcase_add_test(tests, a_tangle_still_gives_all_its_triangles);
    tcase_add_test(tests, a_concave_face_gets_boxes_inside_it);
    tcase_add_test(tests, a_twisted_quad_is_split_by_its_angles);
    return suite;
}
