/* glTF's accessors, primitives, poses and instances. */
#include "tests/import/importer.h"

#define ARRAY(type, ...)                                                                           \
    { (const char *)(const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}) }

#define ACCESSOR(view, component, type, count, more)                                               \
    "{'bufferView':" #view ",'componentType':" #component ",'type':'" #type                        \
    "','count':" #count more "}"
#define NORMALIZED ",'normalized':true"
#define SPARSE(indices, values)                                                                    \
    ",'sparse':{'count':1,'indices':{'componentType':5121,'bufferView':" #indices "},"             \
    "'values':{'bufferView':" #values "}}"

#define TRIANGLE ARRAY(float, 0, 0, 0, 1, 0, 0, 0, 1, 0)
#define POSITIONS ACCESSOR(0, 5126, VEC3, 3, "")
#define MESH(more) "'meshes':[{'primitives':[{'attributes':{'POSITION':0}" more "}]}]"
#define ONE_NODE "'nodes':[{'name':'a','mesh':0}]"
#define BOX(id, min, max) "{'id':'" id "','min':[" min "],'max':[" max "],'layers':1}\n"

enum {
    VIEWS_MAX = 6
};

typedef struct model {
    const char *members, *accessors;
    aabb_text views[VIEWS_MAX];
    const char *expected;   /* the boxes, or the cause of a refusal */
    const char *first_view; /* more members for it */
} model;

static const char *model_file(const model *of) {
    kept_stream binary;
    FILE *file = kept_stream_open(&binary);
    const char *views = "";
    for (int i = 0; i < VIEWS_MAX && of->views[i].bytes; i++) {
        views = kept_printf("%s%s{'buffer':0,'byteOffset':%ld,'byteLength':%zu%s}", views,
                            i > 0 ? "," : "", ftell(file), of->views[i].length,
                            i == 0 && of->first_view ? of->first_view : "");
        fwrite(of->views[i].bytes, 1, of->views[i].length, file);
    }
    aabb_text bytes = kept_stream_close(&binary);
    scratch_file("a.bin", bytes);
    const char *json =
        kept_printf("{'asset':{'version':'2.0'},%s,'accessors':[%s],"
                    "'bufferViews':[%s],'buffers':[{'uri':'a.bin','byteLength':%zu}]}",
                    of->members, of->accessors, views, bytes.length);
    return text_file("a.gltf", kept_json(json));
}

static const model stored[] = {
    {ONE_NODE "," MESH(""),
     ACCESSOR(0, 5122, VEC3, 3, ""),
     {ARRAY(int16_t, -300, 0, 0, 999, 0, 2, 0, 999, 0, 0, 3, 999)},
     .first_view = ",'byteStride':8",
     .expected = BOX("a", "-300,0,0", "0,2,3")},
    {ONE_NODE "," MESH(""),
     ACCESSOR(0, 5120, VEC3, 3, NORMALIZED),
     {ARRAY(int8_t, -128, 0, 0, 0, 127, 0, 0, 0, -127)},
     .expected = BOX("a", "-1,0,-1", "0,1,0")},
    {ONE_NODE "," MESH(""),
     ACCESSOR(0, 5123, VEC3, 3, NORMALIZED),
     {ARRAY(uint16_t, 65535, 0, 0, 0, 13107, 0, 0, 0, 0)},
     .expected = BOX("a", "0,0,0", "1,0.2,0")},
    /* Interleaved, and the sparse element replaces the farthest one. */
    {ONE_NODE "," MESH(""),
     ACCESSOR(0, 5126, VEC3, 3, ",'byteOffset':4" SPARSE(1, 2)),
     {ARRAY(float, 99, 0, 0, 0, 99, 50, 0, 0, 99, 0, 2, 0), ARRAY(uint8_t, 1),
      ARRAY(float, 1, 0, 3)},
     .first_view = ",'byteStride':16",
     .expected = BOX("a", "0,0,0", "1,2,3")},
    {ONE_NODE "," MESH(""),
     "{'componentType':5126,'type':'VEC3','count':3" SPARSE(0, 1) "}",
     {ARRAY(uint8_t, 2), ARRAY(float, 1, 2, 3)},
     .expected = BOX("a", "0,0,0", "1,2,3")},
    /* Primitives share an accessor, and one without positions keeps its number. */
    {ONE_NODE ",'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1,'mode':0},"
              "{'attributes':{}},{'attributes':{'POSITION':0},'indices':2,'mode':1}]}]",
     POSITIONS "," ACCESSOR(1, 5125, SCALAR, 1, "") "," ACCESSOR(2, 5121, SCALAR, 2, ""),
     {TRIANGLE, ARRAY(uint32_t, 1), ARRAY(uint8_t, 0, 2)},
     .expected = BOX("a/m0", "1,0,0", "1,0,0") BOX("a/m2", "0,0,0", "0,1,0")},
    /* Some exporters leave an empty array out. */
    {"'nodes':[{'name':'a','mesh':0},{'name':'a','mesh':1}],"
     "'meshes':[{},{'primitives':[{'attributes':{'POSITION':0}}]}]",
     POSITIONS,
     {TRIANGLE},
     .expected = BOX("a", "0,0,0", "1,1,0")},
    /* A node's weights replace its mesh's. */
    {"'nodes':[{'name':'a','mesh':0},{'name':'b','mesh':0,'weights':[0,-1]},{'name':'c','mesh':0}],"
     "'meshes':[{'weights':[0.5,1],'primitives':[{'attributes':{'POSITION':0},"
     "'targets':[{'POSITION':1},{'POSITION':0}]}]}]",
     POSITIONS "," ACCESSOR(1, 5126, VEC3, 3, ""),
     {TRIANGLE, ARRAY(float, 0, 0, 4, 0, 0, 4, 0, 0, 6)},
     .expected = BOX("a", "0,0,2", "2,2,3") BOX("b", "0,0,0", "0,0,0") BOX("c", "0,0,2", "2,2,3")},
    /* Instances are in their node's frame, and its children are not repeated. */
    {"'nodes':[{'name':'a','mesh':0,'scale':[1,1,10],'children':[1],'extensions':{"
     "'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':1,'ROTATION':2,'SCALE':3}}}},"
     "{'name':'b','mesh':0}]," MESH(""),
     POSITIONS "," ACCESSOR(1, 5126, VEC3, 2, "") "," ACCESSOR(2, 5122, VEC4, 2, NORMALIZED) "," //
     ACCESSOR(3, 5126, VEC3, 2, ""),
     {TRIANGLE, ARRAY(float, 0, 0, 1, 5, 0, 2), ARRAY(int16_t, 0, 0, 0, 32767, 0, 0, 23170, 23170),
      ARRAY(float, 1, 1, 1, 2, 3, 1)},
     .expected =
         BOX("a", "0,0,10", "1,1,10") BOX("a~2", "2,0,20", "5,2,20") BOX("b", "0,0,0", "1,1,0")},
};

START_TEST(stored_forms_give_their_boxes) {
    expect_boxes(run_import("", model_file(&stored[_i])), stored[_i].expected);
}
END_TEST

START_TEST(layers_pass_to_instances_and_children) {
    const model crates = {
        "'nodes':[{'name':'props','children':[1,2]},{'name':'a','mesh':0,'extensions':"
        "{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':1}}}},"
        "{'name':'trigger','children':[3]},{'name':'b','mesh':0}]," MESH(""),
        POSITIONS "," ACCESSOR(0, 5126, VEC3, 2, ""),
        .views = {TRIANGLE},
    };
    expect_boxes(run_import("--layers props=2 --layers trigger=4", model_file(&crates)),
                 "{'id':'a','min':[0,0,0],'max':[1,1,0],'layers':2}\n"
                 "{'id':'a~2','min':[1,0,0],'max':[2,1,0],'layers':2}\n"
                 "{'id':'b','min':[0,0,0],'max':[1,1,0],'layers':4}\n");
}
END_TEST

#define MODE(number) "{'attributes':{'POSITION':0},'mode':" #number "}"

START_TEST(every_mode_has_its_faces) {
    const model modes = {
        ONE_NODE ",'meshes':[{'primitives':[" MODE(2) "," MODE(3) "," MODE(5) "," MODE(6) "]}]",
        ACCESSOR(0, 5126, VEC3, 4, ""),
        .views = {ARRAY(float, 0, 0, 0, 1, 1, 0, 2, 0, 0, 3, 0, 1)},
    };
    const char *file = model_file(&modes);
    expect_boxes(run_import("", file),
                 BOX("a/m0", "0,0,0", "3,1,1") BOX("a/m1", "0,0,0", "3,1,1")
                     BOX("a/m2", "0,0,0", "3,1,1") BOX("a/m3", "0,0,0", "3,1,1"));
    expect_boxes(run_import("--triangles", file),
                 BOX("a/m2/t0", "0,0,0", "2,1,0") BOX("a/m2/t1", "1,0,0", "3,1,1")
                     BOX("a/m3/t0", "0,0,0", "2,1,0") BOX("a/m3/t1", "0,0,0", "3,0,1"));
}
END_TEST

/* The second joint is outside the scene. The vertices follow the first joint, both by weights that
 * do not sum to 1, and the second through the second set. */
#define RIG(skin)                                                                                  \
    "'scenes':[{'nodes':[0,1]}],'skins':[{" skin "}],"                                             \
    "'nodes':[{'name':'guard','mesh':0,'skin':0,'translation':[70,0,0],'children':[3]},"           \
    "{'translation':[0,0,4800000]},{'translation':[0,0,4800008]},{'name':'hat','mesh':0}],"        \
    "'meshes':[{'primitives':[{'attributes':"                                                      \
    "{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2,'JOINTS_1':3,'WEIGHTS_1':4}}]}]"
#define HAT BOX("hat", "70,0,0", "71,1,0")

static const char *rig_file(const char *members) {
    return model_file(&(model){
        members,
        POSITIONS
        "," ACCESSOR(1, 5121, VEC4, 3, "") "," ACCESSOR(2, 5121, VEC4, 3, NORMALIZED) "," //
        ACCESSOR(3, 5123, VEC4, 3, "") "," ACCESSOR(4, 5126, VEC4, 3, "") ","             //
        ACCESSOR(5, 5126, MAT4, 2, ""),
        .views = {TRIANGLE, ARRAY(uint8_t, 0, 9, 9, 9, 0, 1, 9, 9, 0, 9, 9, 9),
                  ARRAY(uint8_t, 255, 0, 0, 0, 127, 127, 0, 0, 0, 0, 0, 0),
                  ARRAY(uint16_t, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1),
                  ARRAY(float, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1),
                  ARRAY(float, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, //
                        3, 0, 0, 0, 0, 3, 0, 0, 0, 0, 3, 0, 0, 0, -2, 1)},
    });
}

START_TEST(joints_alone_place_a_skinned_mesh) {
    expect_boxes(run_import("", rig_file(RIG("'joints':[1,2],'inverseBindMatrices':5"))),
                 BOX("guard", "0,0,4800000", "2,3,4800006") HAT);
    const char *unbound = rig_file(RIG("'joints':[1,2]"));
    expect_boxes(run_import("", unbound), BOX("guard", "0,0,4800000", "1,1,4800008") HAT);
    expect_boxes(run_import("--skip-skinned", unbound), HAT);
    expect_refusal(run_import("", rig_file(RIG("'joints':[1]"))), 1, "joint is not in its skin");
}
END_TEST

/* Cells lie behind a floor, so they show which way it faces: up, also when a joint mirrors it. */
START_TEST(faces_keep_their_front) {
    const model floors = {
        "'nodes':[{'mesh':0,'skin':0},{'scale':[-1,1,1]}],'skins':[{'joints':[1]}],"
        "'meshes':[{'primitives':[{'mode':5,'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':1}}"
        "]}]",
        ACCESSOR(0, 5126, VEC3, 4, "") ",{'componentType':5121,'type':'VEC4','count':4}",
        .views = {ARRAY(float, 0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0, 1)},
    };
    import_run run = run_import("--voxel 1", model_file(&floors));
    ck_assert_msg(strstr(run.out, kept_json("'min':[-1,-1,0],'max':[0,0,1]")), "%s", run.out);
    ck_assert_str_eq(strchr(run.out, '\n'), "\n");
}
END_TEST

static const model damaged[] = {
    {ONE_NODE "," MESH(""),
     ACCESSOR(0, 5126, VEC3, 3, ",'byteOffset':4"),
     {TRIANGLE},
     .expected = "accessors[0] goes past the end of its buffer view"},
    {ONE_NODE "," MESH(",'indices':1"),
     POSITIONS "," ACCESSOR(1, 5121, SCALAR, 3, ""),
     {TRIANGLE, ARRAY(uint8_t, 0, 1, 3)},
     .expected = "meshes[0] has a vertex index that is out of range"},
    {ONE_NODE "," MESH(""),
     ACCESSOR(0, 5126, VEC3, 2, ""),
     {TRIANGLE},
     .expected = "meshes[0] ends with a part of a face"},
    {ONE_NODE "," MESH(""),
     ACCESSOR(0, 5126, VEC3, 3, SPARSE(1, 0)),
     {TRIANGLE, ARRAY(uint8_t, 3)},
     .expected = "sparse index that is out of range"},
    {ONE_NODE "," MESH(""),
     "{'componentType':5126,'type':'VEC3','count':3000000000}",
     {TRIANGLE},
     .expected = "elements and no buffer view"},
    {"'nodes':[{'mesh':0,'weights':[1]}]," MESH(",'targets':[{'POSITION':1}]"),
     POSITIONS "," ACCESSOR(0, 5126, VEC3, 2, ""),
     {TRIANGLE},
     .expected = "accessors[1] has the wrong \"count\""},
};

START_TEST(damage_is_named) {
    expect_refusal(run_import("", model_file(&damaged[_i])), 1, damaged[_i].expected);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("glTF meshes", &tests);
    tcase_add_loop_test(tests, stored_forms_give_their_boxes, 0, COUNT(stored));
    tcase_add_test(tests, layers_pass_to_instances_and_children);
    tcase_add_test(tests, every_mode_has_its_faces);
    tcase_add_test(tests, joints_alone_place_a_skinned_mesh);
    tcase_add_test(tests, faces_keep_their_front);
    tcase_add_loop_test(tests, damage_is_named, 0, COUNT(damaged));
    return suite;
}
