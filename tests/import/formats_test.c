/* Files as people save them, and those that must be refused. */
#include "tests/import/importer.h"

START_TEST(skinned_meshes_are_refused_or_left_out) {
    const char *triangle = "{3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3;0,1,2;;";
    const char *file = text_file(
        "a.x", kept_printf("xof 0303txt 0032\nFrame bone {}\nFrame wall { Mesh %s } }\n"
                           "Frame guard { Mesh %s SkinWeights {\"bone\"; 3; 0,1,2; 1, 1, 1; "
                           "1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1;; } } }\n",
                           triangle, triangle));
    expect_refusal(run_import("", file), 1, "\"guard\" is skinned");
    expect_boxes(run_import("--skip-skinned", file),
                 "{'id':'wall','min':[0,0,0],'max':[1,1,0],'layers':1}\n");
}
END_TEST

/* Z up, in half metres. */
START_TEST(fbx_comes_in_metres_with_y_up) {
    const char *fbx = kept_json(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
        "GlobalSettings: {\nProperties70: {\n"
        "P: 'UpAxis', 'int', 'Integer', '',2\nP: 'UpAxisSign', 'int', 'Integer', '',1\n"
        "P: 'FrontAxis', 'int', 'Integer', '',1\nP: 'FrontAxisSign', 'int', 'Integer', '',-1\n"
        "P: 'CoordAxis', 'int', 'Integer', '',0\nP: 'CoordAxisSign', 'int', 'Integer', '',1\n"
        "P: 'UnitScaleFactor', 'double', 'Number', '',50\n}\n}\n"
        "Objects: {\nGeometry: 1, 'Geometry::', 'Mesh' {\n"
        "Vertices: *9 {\na: 0,0,0,2,0,0,0,4,6\n}\nPolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\n"
        "Model: 2, 'Model::ramp', 'Mesh' {\nVersion: 232\n}\n}\n"
        "Connections: {\nC: 'OO',2,0\nC: 'OO',1,2\n}\n");
    expect_boxes(run_import("", text_file("a.fbx", fbx)),
                 "{'id':'ramp','min':[0,0,-2],'max':[1,3,0],'layers':1}\n");
}
END_TEST

static const char *const mistakes[][2] = {
    {"--scale 0", "--scale is"},
    {"--scale 0,01", "--scale is"},
    {"--layers -1", "32-bit"},
    {"--layers a=4294967296", "32-bit"},
    {"--prefix \"$(printf 'a\\tb')\"", "control character"},
    {"--prefix $(printf %049d 0)", "at most 48"},
    {"--sideways", "--sideways"},
    {"second.obj", "name one file"},
};

START_TEST(mistaken_flags_are_named) {
    expect_refusal(run_import(mistakes[_i][0], "a.obj"), 2, mistakes[_i][1]);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("imported formats", &tests);
    tcase_add_test(tests, skinned_meshes_are_refused_or_left_out);
    tcase_add_test(tests, fbx_comes_in_metres_with_y_up);
    tcase_add_loop_test(tests, mistaken_flags_are_named, 0, COUNT(mistakes));
    return suite;
}
