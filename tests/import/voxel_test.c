/* --voxel, against a plain test of each triangle and cell by separating axes. */
#include "tests/import/importer.h"

#include "tests/support/random.h"
#include "tools/import/vector.h"

#include <cJSON.h>

enum {
    SIDE = 12, /* random scenes keep to this many cells, around the origin */
    CELLS = SIDE * SIDE * SIDE,
    TRIANGLES = 6,
};

#define SQUARE(y) "v 0 " y " 0\nv 0 " y " 0.6\nv 0.9 " y " 0.6\nv 0.9 " y " 0\n"

/* The cell is open, so a triangle that only touches it is apart from it. */
static bool apart_along(aabb_vec axis, const aabb_vec corner[3], aabb_vec center) {
    double radius = (fabs(axis.x) + fabs(axis.y) + fabs(axis.z)) / 2;
    int above = 0;
    int below = 0;
    for (int i = 0; i < 3; i++) {
        above += vector_dot(axis, vector_between(center, corner[i])) >= radius;
        below += vector_dot(axis, vector_between(center, corner[i])) <= -radius;
    }
    return radius > 0 && (above == 3 || below == 3);
}

static bool fills(const aabb_vec corner[3], aabb_vec center) {
    const aabb_vec origin = {0};
    aabb_vec normal = vector_normal(corner[0], corner[1], corner[2]);
    for (int axis = 0; axis < 3; axis++) {
        double at = corner[0].axis[axis];
        if (at == floor(at) && corner[1].axis[axis] == at && corner[2].axis[axis] == at) {
            center.axis[axis] += normal.axis[axis] > 0 ? 0.25 : -0.25;
        }
    }
    bool apart = vector_dot(normal, normal) == 0 || apart_along(normal, corner, center);
    for (int axis = 0; axis < 3; axis++) {
        aabb_vec unit = {0};
        unit.axis[axis] = 1;
        apart |= apart_along(unit, corner, center);
        for (int i = 0; i < 3; i++) {
            aabb_vec edge = vector_between(corner[i], corner[(i + 1) % 3]);
            apart |= apart_along(vector_normal(origin, unit, edge), corner, center);
        }
    }
    return !apart;
}

static aabb_vec center_of_cell(int index) {
    const int place[] = {index % SIDE, index / SIDE % SIDE, index / (SIDE * SIDE)};
    const double first = 0.5 - SIDE / 2.0;
    return aabb_vec_of(first + place[0], first + place[1], first + place[2]);
}

typedef struct found_box {
    aabb_box box; /* in cells */
    int layers;
} found_box;

static int parse_boxes(import_run run, double size, found_box boxes[CELLS]) {
    ck_assert_msg(run.status == 0, "%s", run.err);
    int count = 0;
    for (const char *line = run.out; *line; line = strchr(line, '\n') + 1) {
        ck_assert_int_lt(count, CELLS);
        cJSON *item = cJSON_ParseWithLength(line, strcspn(line, "\n"));
        found_box *next = &boxes[count++];
        for (int i = 0; i < 6; i++) {
            const cJSON *corner = cJSON_GetObjectItem(item, i < 3 ? "min" : "max");
            double cells = cJSON_GetNumberValue(cJSON_GetArrayItem(corner, i % 3)) / size;
            ck_assert_double_eq_tol(cells, round(cells), 1e-12);
            (i < 3 ? &next->box.min : &next->box.max)->axis[i % 3] = round(cells);
        }
        next->layers = (int)cJSON_GetNumberValue(cJSON_GetObjectItem(item, "layers"));
        cJSON_Delete(item);
    }
    return count;
}

/* Coarse corners give many exact contacts, and every third triangle is level with an axis. */
static void make_triangle(rng *random, aabb_vec corner[3]) {
    uint32_t steps = 1 << rng_below(random, 3);
    for (int i = 0; i < 9; i++) {
        corner[i / 3].axis[i % 3] =
            (double)rng_below(random, (SIDE - 2) * steps + 1) / steps - (SIDE - 2) / 2.0;
    }
    uint32_t level = rng_below(random, 9);
    if (level < 3) {
        corner[1].axis[level] = corner[2].axis[level] = corner[0].axis[level];
    }
}

static bool is_on_grid(const aabb_vec corner[3]) {
    bool is_whole = true;
    for (int i = 0; i < 9; i++) {
        is_whole &= fmod(corner[i / 3].axis[i % 3], 1) == 0;
    }
    return is_whole;
}

static void expect_none_can_join(const found_box *boxes, int count) {
    for (int a = 0; a < count; a++) {
        for (int b = 0; b < a; b++) {
            double apart = aabb_box_volume(boxes[a].box) + aabb_box_volume(boxes[b].box);
            if (boxes[a].layers == boxes[b].layers &&
                aabb_box_volume(aabb_box_include(boxes[a].box, boxes[b].box)) == apart) {
                ck_abort_msg("boxes %d and %d could join", a, b);
            }
        }
    }
}

/* Triangle i is in the layer 1 << i % 2. */
static void expect_cells(aabb_vec triangles[TRIANGLES][3], const found_box *boxes, int count) {
    double volume = 0;
    for (int i = 0; i < count; i++) {
        volume += aabb_box_volume(boxes[i].box);
    }
    for (int index = 0; index < CELLS; index++) {
        aabb_vec center = center_of_cell(index);
        int expected = 0;
        int got = 0;
        for (int i = 0; i < TRIANGLES; i++) {
            expected |= fills(triangles[i], center) << i % 2;
        }
        for (int i = 0; i < count; i++) {
            got = aabb_box_contains_point(boxes[i].box, center) ? boxes[i].layers : got;
        }
        if (got != expected) {
            ck_abort_msg("(%g, %g, %g) has layers %d, not %d", center.x, center.y, center.z, got,
                         expected);
        }
        volume -= expected != 0;
    }
    ck_assert_double_eq(volume, 0); /* no overlaps, and nothing outside */
}

/* With a size of 0.1 the file's numbers are rounded, those on boundaries even to floats, and the
 * contacts must hold all the same. */
START_TEST(cells_are_those_of_the_plain_test) {
    rng random = {_i};
    double size = _i % 2 ? 0.1 : 2;
    aabb_vec triangles[TRIANGLES][3];
    const char *text = "";
    for (int i = 0; i < TRIANGLES; i++) {
        make_triangle(&random, triangles[i]);
        text = kept_printf("%so layer%d\n", text, i % 2);
        for (int k = 0; k < 3; k++) {
            aabb_vec at = triangles[i][k];
            text =
                kept_printf(is_on_grid(triangles[i]) ? "%sv %.9g %.9g %.9g\n" : "%sv %g %g %g\n",
                            text, (float)(at.x * size), (float)(at.y * size), (float)(at.z * size));
        }
        text = kept_printf("%sf -3 -2 -1\n", text);
    }
    static found_box boxes[CELLS];
    int count = parse_boxes(
        run_import(kept_printf("--voxel %g --layers layer1=2", size), text_file("a.obj", text)),
        size, boxes);
    expect_cells(triangles, boxes, count);
    expect_none_can_join(boxes, count);
}
END_TEST

static const struct {
    const char *flags, *obj, *lines;
} scenes[] = {
    /* A floor keeps its height and its outline, and so does a ceiling. */
    {"--voxel 0.1", SQUARE("0.3") "f 1 2 3 4\n",
     "{'id':'0,2,0','min':[0,0.2,0],'max':[0.9,0.3,0.6],'layers':1}\n"},
    {"--voxel 0.1", SQUARE("0.30000001") "f 1 2 3 4\n",
     "{'id':'0,2,0','min':[0,0.2,0],'max':[0.9,0.3,0.6],'layers':1}\n"},
    {"--voxel 0.1", SQUARE("0.3") "f 4 3 2 1\n",
     "{'id':'0,3,0','min':[0,0.3,0],'max':[0.9,0.4,0.6],'layers':1}\n"},
    {"--voxel 0.1", SQUARE("0.301") "f 1 2 3 4\n",
     "{'id':'0,3,0','min':[0,0.3,0],'max':[0.9,0.4,0.6],'layers':1}\n"},
    {"--voxel 1e12", SQUARE("0") "f 4 3 2 1\n",
     "{'id':'0,0,0','min':[0,0,0],'max':[1000000000000,1000000000000,1000000000000],'layers':1}\n"},
    /* The size is in the output's unit. */
    {"--voxel 3 --scale 10 --to-z-up --prefix a/ --layers 0", SQUARE("0.3") "f 1 2 3 4\n",
     "{'id':'a/0,-2,0','min':[0,-6,0],'max':[9,0,3],'layers':0}\n"},
    /* A floor that all but keeps to a boundary has no hole where it crosses it. */
    {"--voxel 1", "v 0 -1e-3 0\nv 0 -1e-3 1\nv 100 1e-3 1\nv 100 1e-3 0\nf 1 2 3 4\n",
     "{'id':'0,-1,0','min':[0,-1,0],'max':[50,0,1],'layers':1}\n{'id':'50,0,0','min':[50,0,0],'max'"
     ":[100,1,1],'layers':1}\n"},
    /* A cell that an edge or a tip barely enters is filled, also far from the origin. */
    {"--voxel 1", "v 0.5 0.5 9000.5\nv 0.5 0.5 9001.5001\nv 1.5 0.5 9000.5\nf 1 2 3\n",
     "{'id':'0,0,9000','min':[0,0,9000],'max':[2,1,9002],'layers':1}\n"},
    {"--voxel 1", "v 0.2 0.5 9000.5\nv 0.5 0.5 9001.0001\nv 0.8 0.5 9000.5\nf 1 2 3\n",
     "{'id':'0,0,9000','min':[0,0,9000],'max':[1,1,9002],'layers':1}\n"},
    /* Neither a needle that faces down nor a line makes a bump. */
    {"--voxel 1",
     SQUARE("0") "v 0 0 0.3\nv 0.9 0 0.3\nv 0.5 0 0.3000001\nv 5 5 5\nf 1 2 3 4\nf 5 6 7\nl 1 8\n",
     "{'id':'0,-1,0','min':[0,-1,0],'max':[1,0,1],'layers':1}\n"},
    {"--voxel 0.1", "v 0.3 0 -0.05\nv 0.49 0.01 -0.1\nv 0.7 0 0\np 1 2 3\n",
     "{'id':'3,0,-1','min':[0.3,0,-0.1],'max':[0.5,0.1,0],'layers':1}\n{'id':'7,0,0','min':[0.7,0,"
     "0],'max':[0.8,0.1,0.1],'layers':1}\n"},
    /* What lies between them, 1e27 cells, costs nothing. */
    {"--voxel 1", "v 0 0 0\nv 1e9 1e9 1e9\np 1 2\n",
     "{'id':'0,0,0','min':[0,0,0],'max':[1,1,1],'layers':1}\n{'id':'1000000000,1000000000,"
     "1000000000','min':[1000000000,1000000000,1000000000],'max':[1000000001,1000000001,1000000001]"
     ",'layers':1}\n"},
};

START_TEST(small_scenes_give_their_boxes) {
    expect_boxes(run_import(scenes[_i].flags, text_file("a.obj", scenes[_i].obj)),
                 scenes[_i].lines);
}
END_TEST

/* The triangle faces +z, and still does when its node mirrors x. */
START_TEST(a_mirrored_face_keeps_its_front) {
    expect_boxes(run_import("--voxel 1", gltf_file("{'mesh':0,'scale':[-1,1,1]}")),
                 "{'id':'-1,0,-1','min':[-1,0,-1],'max':[0,1,0],'layers':1}\n");
}
END_TEST

static const struct {
    const char *flags, *obj;
    int status;
    const char *cause;
} refusals[] = {
    {"--voxel 1e-6", SQUARE("0") "f 1 2 3 4\n", 1, "over 50000000 cells; choose 0.00012 or more"},
    {"--voxel 1e-320", SQUARE("0") "f 1 2 3 4\n", 1, "over 50000000 cells"},
    {"--voxel 1", "v 0 0 0\nv 1e9 0 0\nv 0 0 0.01\nf 1 2 3\n", 1, "choose 24 or more"},
    {"--voxel 1e-6", "v 1e9 0 0\np 1\n", 1, "too fine for coordinates as large as 1e+09"},
    {"--voxel 1e16", "v 1 0 0\np 1\n", 1, "past 1e+15"},
    {"--voxel 1", "v 0 0 0\nv 1 1 1\nl 1 2\n", 1, "no surfaces or points"},
    {"--voxel 0", "", 2, "not a number above zero"},
    {"--voxel 0,5", "", 2, "not a number above zero"},
    {"--voxel 1 --triangles", "", 2, "choose one of"},
};

START_TEST(what_cannot_be_done_is_refused) {
    expect_refusal(run_import(refusals[_i].flags, text_file("a.obj", refusals[_i].obj)),
                   refusals[_i].status, refusals[_i].cause);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("voxels", &tests);
    tcase_add_loop_test(tests, cells_are_those_of_the_plain_test, 0, 40);
    tcase_add_loop_test(tests, small_scenes_give_their_boxes, 0, COUNT(scenes));
    tcase_add_test(tests, a_mirrored_face_keeps_its_front);
    tcase_add_loop_test(tests, what_cannot_be_done_is_refused, 0, COUNT(refusals));
    return suite;
}
