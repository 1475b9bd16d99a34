#include "tests/import/importer.h"

#include <minizip/zip.h>

#define INPUT "<input semantic='VERTEX' source='#v' offset='0'/>"
#define TRIANGLES "<triangles count='1'>" INPUT "<p>0 1 2</p></triangles>"
#define INSTANCE "<instance_geometry url='#g'/>"
#define GEOMETRY(id, numbers)                                                                      \
    "<geometry id='" id "'><mesh><source id='s'><float_array id='f' count='12'>" numbers           \
    "</float_array><technique_common><accessor source='#f' count='4' stride='3'>"                  \
    "<param name='X'/><param name='Y'/><param name='Z'/></accessor></technique_common></source>"   \
    "<vertices id='v'><input semantic='POSITION' source='#s'/></vertices>" TRIANGLES               \
    "</mesh></geometry>"
#define CONTROLLERS                                                                                \
    "<library_controllers><controller id='skin'><skin source='#g'/></controller>"                  \
    "<controller id='morph'><morph source='#g'><source id='w'><float_array>0 0</float_array>"      \
    "</source><targets><input semantic='MORPH_WEIGHT' source='#w'/></targets></morph>"             \
    "</controller></library_controllers>"

/* Its one box is from the origin to (1, 2, 3). */
static const char plain[] =
    "<?xml version='1.0'?>\n<COLLADA version='1.4.1'>\n<asset/>" CONTROLLERS
    "<library_geometries>" GEOMETRY("other", "0 0 0 5 0 0 0 5 5 5 5 5") GEOMETRY(
        "g",
        "0 0 0 1 0 0 0 2 3 1 2 4") "</library_geometries><library_nodes/"
                                   "><library_visual_scenes><visual_scene id='top'>"
                                   "<node id='g' name='a'>" INSTANCE
                                   "</node></visual_scene></library_visual_scenes>"
                                   "<scene><instance_visual_scene url='#top'/></scene></COLLADA>";

static import_run import_text(const char *flags, const char *collada) {
    return run_import(flags, text_file("a.dae", collada));
}

/* A part of the plain file, what it becomes, and the corners of the box. */
static const char *const placed[][4] = {
    {"<asset/>", "<asset><unit meter='0,5'/><up_axis> Z_UP </up_axis></asset>", "0,0,-1",
     "0.5,1.5,0"},
    {"<asset/>", "<asset><up_axis>X_UP</up_axis></asset>", "-2,0,0", "0,1,3"},
    {"<asset/>", "<library_effects><color> 1 R&D \xFC </color></library_effects>", "0,0,0",
     "1,2,3"},
    {"0 0 0 1 0 0", "\r\n 4800000.04 0 0 <!-- x --> +1e0\t0 0", "0,0,0", "4800000.04,2,3"},
    {"count='4' stride='3'><param", "count='3' stride='4'><param/><param", "0,0,1", "1,2,4"},
    {INSTANCE, "<translate>5 0 0</translate><rotate>0 0 2 90</rotate><scale>2 1 1</scale>" INSTANCE,
     "3,0,0", "5,2,3"},
    {INSTANCE, "<matrix>0 1 0 7 1 0 0 0 0 0 1 0 0 0 0 1</matrix><rotate>0 0 0 0</rotate>" INSTANCE,
     "7,0,0", "9,1,3"},
    {INSTANCE, "<lookat>1 0 0 0 0 0 1 1 0</lookat>" INSTANCE, "1,0,-1", "4,2,0"},
    {INSTANCE, "<translate>8 0 0</translate><skew>45 0 1 0 1 0 0</skew>" INSTANCE, "8,0,0",
     "10,2,3"},
    {INSTANCE, "<instance_controller url='#morph'/>", "0,0,0", "1,2,3"},
    {INSTANCE, INSTANCE "<node><scale/><instance_light url='#gone'/></node>", "0,0,0", "1,2,3"},
    {"<param name='X'/><param name='Y'/><param name='Z'/>", "<param name='P' type='float3'/>",
     "0,0,0", "1,2,3"},
    {TRIANGLES, "<triangles count='0'/>", "0,0,0", "1,2,4"},
    {TRIANGLES, "<polylist count='2'>" INPUT "<vcount>3 0</vcount><p>0 1 2</p></polylist>", "0,0,0",
     "1,2,3"},
    {TRIANGLES, "<tristrips count='2'>" INPUT "<p>0 1 2</p><p>0 1</p></tristrips>", "0,0,0",
     "1,2,3"},
    {TRIANGLES, "<triangles count='0'/><linestrips>" INPUT "<p>1 3</p></linestrips>", "1,0,0",
     "1,2,4"},
    {TRIANGLES, "<polygons>" INPUT "<ph><p>0 1 2</p><h>0 1 2</h></ph></polygons>", "0,0,0",
     "1,2,3"},
};

START_TEST(nodes_lie_where_the_file_puts_them) {
    expect_box(import_text("", kept_replace(plain, placed[_i][0], placed[_i][1])), placed[_i][2],
               placed[_i][3]);
}
END_TEST

static const char *const two_triangles[] = {
    "<triangles><input semantic='NORMAL' offset='0'/><input semantic='VERTEX' offset='1'/>"
    "<p>-1 0 9 1 9 2 9 1 9 3 9 2</p></triangles>",
    "<polylist>" INPUT "<vcount>3 3</vcount><p>0 1 2 1 3 2</p></polylist>",
    "<polygons>" INPUT "<p>0 1 2</p><p>1 3 2</p></polygons>",
    "<tristrips>" INPUT "<p>0 1 2 3</p></tristrips>",
    "<trifans>" INPUT "<p>2 0 1 3</p></trifans>",
};

START_TEST(each_kind_of_list_gives_its_faces) {
    expect_boxes(import_text("--triangles", kept_replace(plain, TRIANGLES, two_triangles[_i])),
                 "{'id':'a/t0','min':[0,0,0],'max':[1,2,3],'layers':1}\n"
                 "{'id':'a/t1','min':[0,0,0],'max':[1,2,4],'layers':1}\n");
}
END_TEST

START_TEST(an_instance_under_another_material_keeps_its_faces) {
    const char *bound = "<instance_geometry url='#g'><bind_material><technique_common>"
                        "<instance_material symbol='roof' target='#blue'/></technique_common>"
                        "</bind_material></instance_geometry>";
    const char *collada = kept_replace(
        kept_replace(plain, TRIANGLES,
                     TRIANGLES "<triangles material='roof'>" INPUT "<p>1 3 3</p></triangles>"),
        INSTANCE, kept_printf(INSTANCE "<node name='b'>%s</node>", bound));
    expect_boxes(import_text("", collada),
                 "{'id':'a/m0','min':[0,0,0],'max':[1,2,3],'layers':1}\n"
                 "{'id':'a/m1','min':[1,0,0],'max':[1,2,4],'layers':1}\n"
                 "{'id':'b/m0','min':[0,0,0],'max':[1,2,3],'layers':1}\n"
                 "{'id':'b/m1','min':[1,0,0],'max':[1,2,4],'layers':1}\n");
}
END_TEST

static const char *with_library(const char *content, const char *nodes) {
    return kept_replace(kept_replace(plain, INSTANCE, content), "<library_nodes/>",
                        kept_printf("<library_nodes>%s</library_nodes>", nodes));
}

START_TEST(ids_are_names_and_layers_reach_instances) {
    const char *collada =
        with_library("<node id='ID9' name='Trigger zone'><instance_node url='#door'/></node>"
                     "<node>" INSTANCE "</node><instance_node url='#door'/>",
                     "<node id='door'><translate>1 0 0</translate>" INSTANCE "</node>");
    expect_boxes(import_text("--layers 'Trigger*=2'", collada),
                 "{'id':'door','min':[1,0,0],'max':[2,2,3],'layers':2}\n"
                 "{'id':'$ColladaAutoName_$_0','min':[0,0,0],'max':[1,2,3],'layers':1}\n"
                 "{'id':'door~2','min':[1,0,0],'max':[2,2,3],'layers':1}\n");
}
END_TEST

START_TEST(instances_cannot_multiply_without_end) {
    const char *nodes = "<node id='40'>" INSTANCE "</node>";
    for (int i = 0; i < 40; i++) {
        const char *next = kept_printf("<instance_node url='#%d'/>", i + 1);
        nodes = kept_printf("%s<node id='%d'>%s%s</node>", nodes, i, next, next);
    }
    expect_refusal(import_text("", with_library("<instance_node url='#0'/>", nodes)), 1,
                   "nodes with their instances");
}
END_TEST

START_TEST(controllers_that_move_vertices_are_refused) {
    const char *skinned = kept_replace(
        plain, INSTANCE, INSTANCE "<node id='b'><instance_controller url='#skin'/></node>");
    expect_refusal(import_text("", skinned), 1, "\"b\" is skinned");
    expect_box(import_text("--skip-skinned", skinned), "0,0,0", "1,2,3");
    const char *morphed = kept_replace(skinned, "#skin", "#morph");
    expect_refusal(import_text("", kept_replace(morphed, ">0 0<", ">0 1<")), 1, "weights other");
}
END_TEST

/* A part of the plain file, what it becomes, and the cause. */
static const char *const refused[][3] = {
    {"</COLLADA>", "", "cut short"},
    {"<p>0 1 2", "<p>0 1 4", "out of range"},
    {"<p>0 1 2", "<p>0 1", "does not agree"},
    {"count='1'", "count='2'", "does not agree"},
    {TRIANGLES, "<polylist count='1'>" INPUT "<vcount>3</vcount></polylist>", "does not agree"},
    {"count='12'", "count='15'", "does not agree"},
    {"url='#g'", "url='props.dae#g'", "\"props.dae#g\""},
    {INSTANCE, "<instance_node url='#g'/>", "holds itself"},
    {INSTANCE, "<scale>1 2</scale>" INSTANCE, "<scale> of \"a\" has too few"},
    {INSTANCE, "<asset><unit meter='2'/></asset>" INSTANCE, "of its own"},
    {"<asset/>", "<asset><unit meter='0'/></asset>", "impossible unit"},
    {"<mesh>", "<brep/><mesh>", "B-rep"},
    {TRIANGLES, "<polygons>" INPUT "<ph><p>0 1 2</p><h>0 1 2</h></ph></polygons>", "has holes"},
};

START_TEST(refusals_name_their_cause) {
    expect_refusal(import_text("--triangles", kept_replace(plain, refused[_i][0], refused[_i][1])),
                   1, refused[_i][2]);
}
END_TEST

START_TEST(utf16_is_read) {
    const char *declared = kept_replace(plain, "'1.0'", "'1.0' encoding='utf-16'");
    const char *wide = scratch_path("wide.xml");
    expect_box(run_shell(kept_printf("iconv -t UTF-16 '%s' >'%s' && \"$AABB_IMPORT\" '%s'",
                                     text_file("a.dae", declared), wide, wide)),
               "0,0,0", "1,2,3");
}
END_TEST

static const char *archive_with(const char *name, int mode) {
    const char *path = scratch_path("a.zae");
    zipFile archive = zipOpen(path, mode);
    zipOpenNewFileInZip(archive, name, NULL, NULL, 0, NULL, 0, NULL, Z_DEFLATED, 1);
    zipWriteInFileInZip(archive, plain, sizeof plain - 1);
    ck_assert_int_eq(zipClose(archive, NULL), ZIP_OK);
    return path;
}

START_TEST(an_archive_needs_one_model) {
    expect_refusal(run_import("", archive_with("a.txt", APPEND_STATUS_CREATE)), 1, "has 0 .dae");
    expect_box(run_import("", archive_with("in/A.DAE", APPEND_STATUS_ADDINZIP)), "0,0,0", "1,2,3");
    expect_refusal(run_import("", archive_with("b.dae", APPEND_STATUS_ADDINZIP)), 1, "has 2 .dae");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("imported Collada", &tests);
    tcase_add_loop_test(tests, nodes_lie_where_the_file_puts_them, 0, COUNT(placed));
    tcase_add_loop_test(tests, each_kind_of_list_gives_its_faces, 0, COUNT(two_triangles));
    tcase_add_test(tests, an_instance_under_another_material_keeps_its_faces);
    tcase_add_test(tests, ids_are_names_and_layers_reach_instances);
    tcase_add_test(tests, instances_cannot_multiply_without_end);
    tcase_add_test(tests, controllers_that_move_vertices_are_refused);
    tcase_add_loop_test(tests, refusals_name_their_cause, 0, COUNT(refused));
    tcase_add_test(tests, utf16_is_read);
    tcase_add_test(tests, an_archive_needs_one_model);
    return suite;
}
