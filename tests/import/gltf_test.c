/* glTF's containers, URIs and node trees. */
#include "tests/import/importer.h"

#define ONE_NODE "'scenes':[{'nodes':[0]}],'nodes':[{'name':'a','mesh':0}]"
#define TWO_ROOTS                                                                                  \
    "'nodes':[{'name':'a','mesh':0},{'translation':[0,0,5],'children':[2]},{'mesh':0}]"
#define BOX_A "{'id':'a','min':[0,0,0],'max':[1,1,0],'layers':1}\n"
#define BOX_2 "{'id':'nodes[2]','min':[0,0,5],'max':[1,1,5],'layers':1}\n"

static const float triangle[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};

static import_run run_text(const char *flags, const char *json) {
    return run_import(flags, text_file("a.gltf", json));
}

/* With a buffer of these members in place of the usual one. */
static const char *with_buffer(const char *members) {
    char *json = kept_copy(aabb_text_of(gltf_text(ONE_NODE)));
    *strstr(json, "\"buffers\"") = '\0';
    return kept_printf("%s\"buffers\":[{%s}]}", json, kept_json(members));
}

static aabb_text glb_of_triangle(const char *buffer) {
    const char *json = with_buffer(buffer);
    uint32_t length = ((uint32_t)strlen(json) + 3) / 4 * 4;
    const uint32_t header[] = {2, 28 + length + sizeof triangle, length};
    kept_stream stream;
    FILE *file = kept_stream_open(&stream);
    fputs("glTF", file);
    fwrite(header, sizeof header, 1, file);
    fprintf(file, "JSON%-*s", (int)length, json);
    fwrite("\x24\0\0\0BIN", 8, 1, file);
    fwrite(triangle, sizeof triangle, 1, file);
    return kept_stream_close(&stream);
}

START_TEST(an_empty_uri_means_the_binary_chunk) {
    aabb_text glb = glb_of_triangle("'byteLength':36,'uri':''");
    expect_boxes(run_import("", scratch_file("a.glb", glb)), BOX_A);
}
END_TEST

START_TEST(any_file_name_serves) {
    expect_boxes(run_import("", scratch_file("avatar.vrm", glb_of_triangle("'byteLength':36"))),
                 BOX_A);
    const char *marked = kept_printf("\xEF\xBB\xBF\r\n%s\r\n", gltf_text(ONE_NODE));
    expect_boxes(run_import("", text_file("level", marked)), BOX_A);
}
END_TEST

START_TEST(a_cut_file_is_refused) {
    aabb_text glb = glb_of_triangle("'byteLength':36");
    expect_refusal(run_import("", scratch_file("a.glb", (aabb_text){glb.bytes, glb.length - 1})), 1,
                   "is cut short");
    expect_refusal(run_import("", scratch_file("a.glb", (aabb_text){glb.bytes, 14})), 1,
                   "is cut short");
    expect_refusal(run_text("", "{\"asset\":{"), 1, "cut short or damaged");
    scratch_file("a.bin", (aabb_text){(const char *)triangle, 30});
    expect_refusal(run_text("", with_buffer("'byteLength':36,'uri':'a.bin'")), 1,
                   "has 30 of its 36 bytes");
}
END_TEST

/* A file's name, and its URI. */
static const char *const uris[][2] = {
    {"my château.bin", "my%20ch%C3%A2teau.bin"},
    {"100% a+b.bin", "100% a+b.bin"},
    {"a%20b.bin", "a%20b.bin"},
    {"data/a.bin", ".\\\\data\\\\a.bin"},
    {"data/a.bin", "C:/level/data/a.bin"},
};

START_TEST(a_uri_names_a_file_beside_the_document) {
    scratch_file(uris[_i][0], (aabb_text){(const char *)triangle, sizeof triangle});
    expect_boxes(run_text("", with_buffer(kept_printf("'byteLength':36,'uri':'%s'", uris[_i][1]))),
                 BOX_A);
}
END_TEST

START_TEST(a_uri_that_is_no_file_is_named) {
    expect_refusal(run_text("", with_buffer("'byteLength':36,'uri':'scheme://nowhere/a.bin'")), 1,
                   "\"scheme://nowhere/a.bin\", which is not a file here");
}
END_TEST

/* Members of the document, and its boxes. */
static const char *const trees[][2] = {
    {"'scene':1,'scenes':[{'nodes':[0]},{'nodes':[1]}]," TWO_ROOTS, BOX_2},
    {"'scenes':[{'nodes':[0]},{'nodes':[1]}]," TWO_ROOTS, BOX_A},
    {TWO_ROOTS, BOX_A BOX_2},
    /* A node with two parents. */
    {"'nodes':[{'children':[2]},{'translation':[0,0,5],'children':[2]},{'name':'a','mesh':0}]",
     BOX_A "{'id':'a~2','min':[0,0,5],'max':[1,1,5],'layers':1}\n"},
    /* A quarter turn by a quaternion that is too long, after the scale. */
    {"'nodes':[{'name':'a','mesh':0,'rotation':[0,0,3,3],'scale':[2,3,1]}]",
     "{'id':'a','min':[-3,0,0],'max':[0,2,0],'layers':1}\n"},
    {"'nodes':[{'name':'a','mesh':0,'rotation':[0,0,0,0]}]", BOX_A},
    {"'nodes':[{'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,4800000.125,0,0,1],'children':[1]},"
     "{'name':'a','mesh':0,'translation':[0.0625,0,4800000.1]}]",
     "{'id':'a','min':[4800000.1875,0,4800000.1],'max':[4800001.1875,1,4800000.1],'layers':1}\n"},
    {"'extensionsRequired':['CESIUM_RTC'],"
     "'extensions':{'CESIUM_RTC':{'center':[1000000.25,20,30]}}," ONE_NODE,
     "{'id':'a','min':[1000000.25,30,-20],'max':[1000001.25,31,-20],'layers':1}\n"},
    /* Nothing but geometry is read. */
    {"'extensionsRequired':['KHR_texture_basisu','KHR_materials_unlit','KHR_lights_punctual'],"
     "'extensionsUsed':['ACME_unknown'],'images':[{'uri':'gone.png'}],'materials':7,"
     "'cameras':[{'name':'a'},{'name':'a'}],'animations':[{'channels':[{'sampler':9}]}]," ONE_NODE,
     BOX_A},
};

START_TEST(nodes_are_placed) {
    expect_boxes(run_text("", gltf_text(trees[_i][0])), trees[_i][1]);
}
END_TEST

/* Nodes of which each has the next as its child, or as both of its children. */
static const char *chain(int depth, bool doubled) {
    kept_stream stream;
    FILE *file = kept_stream_open(&stream);
    fputs("'nodes':[", file);
    for (int i = 1; i <= depth; i++) {
        fprintf(file, "{'children':[%d%s]},", i, doubled ? kept_printf(",%d", i) : "");
    }
    fputs("{'name':'a','mesh':0}]", file);
    return gltf_text(kept_stream_close(&stream).bytes);
}

START_TEST(depth_takes_no_stack) {
    const char *file = text_file("a.gltf", chain(20000, false));
    expect_boxes(run_shell(kept_printf("ulimit -s 512 && \"$AABB_IMPORT\" '%s'", file)), BOX_A);
}
END_TEST

START_TEST(shared_nodes_cannot_multiply_without_end) {
    expect_refusal(run_text("", chain(64, true)), 1, "repeats nodes under other parents");
}
END_TEST

/* Members of the document, and the cause. */
static const char *const faults[][2] = {
    {"'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0,'children':[1]},{'children':[0]}]",
     "nodes[0] is its own ancestor"},
    {"'nodes':[{'mesh':0},{'children':[1]}]", "nodes[1] has a cycle of ancestors"},
    {"'nodes':[{'mesh':2}]", "nodes[0] refers to one of the meshes that does not exist"},
    {"'nodes':[{'mesh':0,'scale':[2,2]}]", "nodes[0] needs 3 numbers as \"scale\""},
    {"'scenes':[{},{'nodes':[0]}],'nodes':[{'mesh':0}]", "no meshes in its default scene"},
    {"'extensionsRequired':['ACME_displacement']," ONE_NODE, "requires ACME_displacement"},
};

START_TEST(faults_are_named) {
    expect_refusal(run_text("", gltf_text(faults[_i][0])), 1, faults[_i][1]);
}
END_TEST

START_TEST(other_json_is_named) {
    expect_refusal(run_text("", "{\n\"name\": \"level\"\n}"), 1, "not glTF");
}
END_TEST

static const char *version_1(const char *members) {
    scratch_file("a.bin", (aabb_text){(const char *)triangle, sizeof triangle});
    return kept_json(kept_printf(
        "{%s'asset':{'version':'1.0'},'scene':'s','scenes':{'s':{'nodes':['a']}},"
        "'nodes':{'a':{'meshes':['m']}},"
        "'meshes':{'m':{'primitives':[{'attributes':{'POSITION':'p'}}]}},"
        "'accessors':{'p':{'bufferView':'v','componentType':5126,'count':3,'type':'VEC3'}},"
        "'bufferViews':{'v':{'buffer':'b','byteLength':36}},"
        "'buffers':{'b':{'byteLength':36,'uri':'a.bin'}}}",
        members));
}

START_TEST(version_1_is_read_unless_it_would_be_misread) {
    expect_boxes(run_text("", version_1("")), BOX_A);
    expect_refusal(run_text("", version_1("'extensionsUsed':['CESIUM_RTC'],")), 1,
                   "glTF 1.0 with CESIUM_RTC");
    expect_refusal(run_text("", version_1("'skins':{'k':{}},")), 1, "glTF 1.0 with skins");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("glTF documents", &tests);
    tcase_add_test(tests, an_empty_uri_means_the_binary_chunk);
    tcase_add_test(tests, any_file_name_serves);
    tcase_add_test(tests, a_cut_file_is_refused);
    tcase_add_loop_test(tests, a_uri_names_a_file_beside_the_document, 0, COUNT(uris));
    tcase_add_test(tests, a_uri_that_is_no_file_is_named);
    tcase_add_loop_test(tests, nodes_are_placed, 0, COUNT(trees));
    tcase_add_test(tests, depth_takes_no_stack);
    tcase_add_test(tests, shared_nodes_cannot_multiply_without_end);
    tcase_add_loop_test(tests, faults_are_named, 0, COUNT(faults));
    tcase_add_test(tests, other_json_is_named);
    tcase_add_test(tests, version_1_is_read_unless_it_would_be_misread);
    return suite;
}
