/* OBJ as programs write it and people save it. */
#include "tests/import/importer.h"

#define VERTICES "v 0 0 0\nv 0.5 0 0\nv 0 2 3\n"
#define FACE "f 1 2 3\n"
#define BOX(id) "{'id':'" id "','min':[0,0,0],'max':[0.5,2,3],'layers':1}\n"

static const char *const alike[] = {
    VERTICES "f 1 2 3",
    "\xEF\xBB\xBFv 0 0 0\r\nv 0.5 0 0\r\nv 0 2 3\r\n\r\nf 1 2 3\r\n\x1A",
    "V 0 0 0\rV 0.5 0 0\rV 0 2 3\rVN 0 1 0\rF 1 2 3\r",
    "  v -0 0 0 # origin\n\tv\t.5 0. +0 1\n v 0 2E0 3 1 1 1 1\nf -3 -2 -1# 4\n",
    "# C:\\levels\\\nv 0 0 \\\n 0\nv 0.5 0 0\nv 0 2 3\nf 1 \\\r\n2 \\\n3\n",
    "mtllib gone.mtl\n" VERTICES "v 9 9 9\nvt 0 0\nusemtl m\ns off\nf 1/1 2//7 3/1/1\n",
    FACE VERTICES,
    VERTICES "v 9 9 9\nl 1 2 3\n",
    VERTICES "v 9 9 9\np 2 3\nl 1\n",
    "vn 0 0 1\n" VERTICES,
    "v 0 0 0.00\nv 0.5 2 3",
    "v 0 0 0.000000\nv 0.5 2 3.000000",
};

START_TEST(spellings_give_one_box) {
    expect_boxes(run_import("", text_file("a.obj", alike[_i])), BOX("unnamed"));
}
END_TEST

START_TEST(zero_bytes_may_only_follow_the_text) {
    static const char padded[] = VERTICES FACE "\n\0\r\n\0" FACE;
    aabb_text content = {padded, sizeof padded - 1};
    expect_refusal(run_import("", scratch_file("a.obj", content)), 1, "has zero bytes");
    content.length -= strlen(FACE);
    expect_boxes(run_import("", scratch_file("a.obj", content)), BOX("unnamed"));
}
END_TEST

START_TEST(coordinates_are_doubles) {
    const char *post = "v 500000.12 0.3 4800000.2\nv 500000.16 0.7 4800000.24\nl 1 2\n";
    expect_boxes(run_import("", text_file("a.obj", post)),
                 "{'id':'unnamed','min':[500000.12,0.3,4800000.2],"
                 "'max':[500000.16,0.7,4800000.24],'layers':1}\n");
}
END_TEST

START_TEST(a_polygon_has_any_number_of_corners) {
    const char *text = kept_printf(VERTICES "f%s 3\n", kept_repeat(" 1 2", 40000));
    expect_boxes(run_import("", text_file("a.obj", text)), BOX("unnamed"));
}
END_TEST

/* Flags, what follows the vertices, and the boxes. */
static const char *const named[][3] = {
    {"", "o a\n" FACE "o b\n" FACE "o a\n" FACE "o a\n" FACE,
     BOX("a") BOX("b") BOX("a~2") BOX("a~3")},
    {"", "g a\ng b\no a\n" FACE "g a\n" FACE "g\n" FACE, BOX("a") BOX("unnamed")},
    {"", "G  Left Wall #2 \n" FACE, BOX("Left Wall #2")},
    {"", FACE "usemtl a\n" FACE "usemtl a\n" FACE, BOX("unnamed")},
    {"", "usemtl a\ng x\n" FACE "usemtl b\nusemtl a\n" FACE "usemtl A\n" FACE "usemtl c\n",
     BOX("x/m0") BOX("x/m1") BOX("x/m2")},
    {"--triangles", "o x\nl 1 2 3\np 1 2\n" FACE, BOX("x/t4")},
};

START_TEST(objects_groups_and_materials_give_the_ids) {
    const char *file = text_file("a.obj", kept_printf(VERTICES "%s", named[_i][1]));
    expect_boxes(run_import(named[_i][0], file), named[_i][2]);
}
END_TEST

static const char *const damaged[][2] = {
    {"v 0 0 0\r\n\r\nv 0,5 0 0\r\n", "line 3: a vertex needs three numbers"},
    {"v 0,5 0 0\n", "\"0,5\"; export it with decimal points"},
    {"v 0 0\nv 1 1 1\n", "line 1: a vertex needs three numbers, and the line ends"},
    {"v 0 nan 0\n", "has \"nan\""},
    {VERTICES "f 0 1 2\n", "line 4: \"0\" is not"},
    {VERTICES "f -4 1 2\n", "line 4: \"-4\" is not"},
    {VERTICES "f 1 2 4294967297\n", "line 4: \"4294967297\" is not"},
    {VERTICES "f 1 2 4\n" FACE, "line 4: vertex 4 is out of range"},
    {VERTICES FACE "cstype bspline\n", "line 5: \"cstype\" is for curves and surfaces; convert"},
    {"\x1B[2J\n", "\"?[2J\" is no statement"},
    {VERTICES "v 1e16 0 0\no a\n" FACE "o b\nf 2 3 4\n", "\"b\" has a vertex at (1e+16"},
    {VERTICES "f 1 2", "line 4: a face needs three corners"},
    {VERTICES "f 1//1 2//1 3//", "line 4: the last corner is incomplete"},
    {VERTICES FACE "o b\nv 1 2 3.", "line 6: no face follows"},
    {"v 0 0 0.000000\nv 0.5 2 3.00", "line 2: no face follows"},
    {VERTICES "vn 0 0", "may be cut short"},
    {VERTICES "vt 0 0\n", "texture coordinates and no faces"},
};

START_TEST(damage_is_named) {
    expect_refusal(run_import("", text_file("a.obj", damaged[_i][0])), 1, damaged[_i][1]);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("imported OBJ", &tests);
    tcase_add_loop_test(tests, spellings_give_one_box, 0, COUNT(alike));
    tcase_add_test(tests, zero_bytes_may_only_follow_the_text);
    tcase_add_test(tests, coordinates_are_doubles);
    tcase_add_test(tests, a_polygon_has_any_number_of_corners);
    tcase_add_loop_test(tests, objects_groups_and_materials_give_the_ids, 0, COUNT(named));
    tcase_add_loop_test(tests, damage_is_named, 0, COUNT(damaged));
    return suite;
}
