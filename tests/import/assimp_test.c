/* The formats that are left to assimp, mostly by way of DirectX's. */
#include "tests/import/importer.h"

#define X_HEADER "xof 0303txt 0032\n"
#define TRIANGLE "Mesh {3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3;0,1,2;;"

START_TEST(skinned_meshes_are_refused_or_left_out) {
    const char *file = text_file(
        "a.x", X_HEADER "Frame bone {}\nFrame wall { " TRIANGLE " } }\n"
                        "Frame guard { " TRIANGLE " SkinWeights {\"bone\"; 3; 0,1,2; 1, 1, 1; "
                        "1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1;; } } }\n");
    expect_refusal(run_import("", file), 1, "\"guard\" is skinned");
    expect_boxes(run_import("--skip-skinned", file),
                 "{'id':'wall','min':[0,0,0],'max':[1,1,0],'layers':1}\n");
}
END_TEST

/* A triangle from one X to another, which its node moves along X. */
static const char *post_file(const char *from, const char *to, const char *moved) {
    return text_file("a.x", kept_printf(X_HEADER
                                        "Frame post { FrameTransformMatrix { 1, 0, 0, 0, 0, 1, 0, "
                                        "0, 0, 0, 1, 0, %s, 0, 0, 1;; }\n"
                                        "Mesh {3; %s;0;0;, %s;0;0;, %s;1;0;; 1; 3;0,1,2;; } }\n",
                                        moved, from, to, from));
}

static const char *const coarse[][3] = {
    {"4800000.2", "4800000.24", "0"},        {"0", "0.04", "4800000.2"},
    {"4800000.2", "4800000.24", "-4800000"}, {"4800000.2", "4810000.2", "0"},
    {"150000.2", "150020.2", "0"},
};

START_TEST(floats_too_coarse_for_a_mesh_are_refused) {
    expect_refusal(run_import("", post_file(coarse[_i][0], coarse[_i][1], coarse[_i][2])), 1,
                   "\"post\" is so far from the origin");
}
END_TEST

START_TEST(floats_that_are_fine_enough_pass) {
    expect_boxes(run_import("", post_file("30000", "30001", "0")),
                 "{'id':'post','min':[30000,0,0],'max':[30001,1,0],'layers':1}\n");
    expect_boxes(run_import("", post_file("0", "90000", "0")),
                 "{'id':'post','min':[0,0,0],'max':[90000,1,0],'layers':1}\n");
    expect_boxes(run_import("--scale 0.125", post_file("80000", "80008", "0")),
                 "{'id':'post','min':[10000,0,0],'max':[10001,0.125,0],'layers':1}\n");
}
END_TEST

/* A triangle from one X to another, and one at the origin. */
static const char *wide_file(const char *from, const char *to) {
    return text_file("a.x",
                     kept_printf(X_HEADER "Frame far { Mesh {3; %s;0;0;, %s;0;0;, %s;1;0;; "
                                          "1; 3;0,1,2;; } }\nFrame near { " TRIANGLE " } }\n",
                                 from, to, from));
}

START_TEST(a_building_in_millimetres_passes_and_a_map_grid_does_not) {
    expect_boxes(run_import("", wide_file("150000", "150020")),
                 "{'id':'far','min':[150000,0,0],'max':[150020,1,0],'layers':1}\n"
                 "{'id':'near','min':[0,0,0],'max':[1,1,0],'layers':1}\n");
    expect_refusal(run_import("", wide_file("150000.2", "150000.24")), 1, "\"far\" is so far");
    expect_refusal(run_import("", wide_file("4800000.2", "4801000.2")), 1, "\"far\" is so far");
}
END_TEST

START_TEST(a_lamp_is_no_cause) {
    const char *file = text_file(
        "a.ogex",
        "GeometryNode $n { Name {string {\"a\"}} ObjectRef {ref {$g}} }\n"
        "GeometryObject $g { Mesh (primitive = \"triangles\") {\n"
        "VertexArray (attrib = \"position\") { float[3] {{0, 0, 0}, {1, 0, 0}, {0, 2, 3}} }\n"
        "IndexArray { unsigned_int32[3] {{0, 1, 2}} } } }\n"
        "LightObject $unplaced (type = \"point\") { Color (attrib = \"light\") "
        "{float[3] {{1, 1, 1}}} }\n");
    expect_boxes(run_import("", file), "{'id':'a','min':[0,0,0],'max':[1,2,3],'layers':1}\n");
}
END_TEST

START_TEST(dropped_faces_are_refused) {
    const char *file = text_file("a.off", "OFF\n3 2 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 0 1 7\n");
    expect_refusal(run_import("", file), 1, "only a part");
}
END_TEST

#define DXF_FACE "0\n3DFACE\n10\n0\n11\n1\n12\n0\n22\n2\n13\n0\n23\n2\n"
#define DXF_SECTION(name, content) "0\nSECTION\n2\n" name "\n" content "0\nENDSEC\n"

#define DXF_INSERT(groups)                                                                         \
    DXF_SECTION("BLOCKS", "0\nBLOCK\n2\ndoor\n" DXF_FACE "0\nENDBLK\n")                            \
    DXF_SECTION("ENTITIES", "0\nINSERT\n2\ndoor\n10\n5\n" groups)

START_TEST(a_block_that_is_only_moved_is_read) {
    const char *dxf = DXF_INSERT(" 41\n1.0\n 50\n0.0\n 70\n1\n") "0\nEOF\n";
    expect_boxes(run_import("", text_file("a.dxf", dxf)),
                 "{'id':'<DXF_ROOT>','min':[5,0,-2],'max':[6,0,0],'layers':1}\n");
}
END_TEST

static const char *const dropped[][2] = {
    {DXF_INSERT(" 50\r\n90.0\r\n"), "a block that is turned"},
    {DXF_INSERT("42\n2\n"), "a block that is turned"},
    {DXF_INSERT("230\n-1\n"), "a block that is turned"},
    {DXF_INSERT("70\n3\n"), "a block that is turned"},
    {DXF_INSERT("0\nINSERT\n2\ngone\n"), "block reference: gone"},
    {DXF_SECTION("ENTITIES", DXF_FACE "0\nMESH\n100\nAcDbSubDMesh\n"), "smooth meshes"},
    {"0\nSECTION\n2\nENTITIES\n" DXF_FACE, "cut short"},
    {DXF_SECTION("ENTITIES", DXF_FACE "0\n3DSOLID\n100\nAcDbModelerGeometry\n"), "CAD solids"},
    {DXF_SECTION("BLOCKS", "0\nBLOCK\n2\nhouse\n0\nINSERT\n2\ndoor\n0\nENDBLK\n")
         DXF_SECTION("ENTITIES", DXF_FACE),
     "INSERT within a BLOCK"},
};

START_TEST(dropped_parts_of_a_drawing_are_refused) {
    const char *file = text_file("a.dxf", kept_printf("%s0\nEOF\n", dropped[_i][0]));
    expect_refusal(run_import("", file), 1, dropped[_i][1]);
}
END_TEST

/* assimp recurses for each frame, until its stack overflows. */
START_TEST(a_crash_is_a_refusal) {
    const char *file =
        text_file("a.x", kept_printf(X_HEADER "%s", kept_repeat("Frame a {\n", 50000)));
    expect_refusal(run_shell(kept_printf("ulimit -s 512 && \"$AABB_IMPORT\" '%s'", file)), 1,
                   "a.x: assimp crashes on it; export");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("formats of assimp", &tests);
    tcase_add_test(tests, skinned_meshes_are_refused_or_left_out);
    tcase_add_loop_test(tests, floats_too_coarse_for_a_mesh_are_refused, 0, COUNT(coarse));
    tcase_add_test(tests, floats_that_are_fine_enough_pass);
    tcase_add_test(tests, a_building_in_millimetres_passes_and_a_map_grid_does_not);
    tcase_add_test(tests, a_lamp_is_no_cause);
    tcase_add_test(tests, a_block_that_is_only_moved_is_read);
    tcase_add_test(tests, dropped_faces_are_refused);
    tcase_add_loop_test(tests, dropped_parts_of_a_drawing_are_refused, 0, COUNT(dropped));
    tcase_add_test(tests, a_crash_is_a_refusal);
    return suite;
}
