/* How the importer tells what a file is, whatever its name. */
#include "tests/import/importer.h"

#define OBJ "# a triangle\n\nv 0 0 0\nv .5 0 0\nv 0 2 3\nf 1 2 3\n"
#define PLY                                                                                        \
    "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\n"                \
    "property float z\nend_header\n0 0 0\n.5 2 3\n"
#define STL "solid\nfacet\nvertex 0 0 0\nvertex .5 0 0\nvertex 0 2 3\nendfacet\nendsolid\n"
#define BOX "{'id':'unnamed','min':[0,0,0],'max':[0.5,2,3],'layers':1}\n"

static const char *const misnamed[][2] = {
    {"my château 100%.OBJ", "s off\n" OBJ},
    {"v1.2/level", OBJ},
    {"a.txt", "s off\n" OBJ},
    {"a.stl", OBJ},
    {"a.glb", PLY},
    {"a.obj", STL},
};

START_TEST(content_decides_before_the_name) {
    expect_boxes(run_import("", text_file(misnamed[_i][0], misnamed[_i][1])), BOX);
}
END_TEST

static aabb_text as_utf16(const char *ascii, bool is_big_endian) {
    kept_stream stream;
    FILE *file = kept_stream_open(&stream);
    fputs(is_big_endian ? "\xFE\xFF" : "\xFF\xFE", file);
    for (const char *at = ascii; *at; at++) {
        fputc(is_big_endian ? 0 : *at, file);
        fputc(is_big_endian ? *at : 0, file);
    }
    return kept_stream_close(&stream);
}

START_TEST(utf16_is_read_or_named) {
    aabb_text whole = as_utf16(_i ? STL : OBJ "# the end\n", _i);
    expect_boxes(run_import("", scratch_file("a", whole)), BOX);
    aabb_text cut = {whole.bytes, whole.length - 1};
    expect_refusal(run_import("", scratch_file("a", cut)), 1, "UTF-16");
    aabb_text unmarked = {whole.bytes + 2, whole.length - 2};
    expect_refusal(run_import("", scratch_file("a", unmarked)), 1, "UTF-16 with no byte-order");
}
END_TEST

static const char *const no_models[][3] = {
    {"a.obj", "", "it is empty"},
    {"a.obj", "\xEF\xBB\xBF", "it is empty"},
    {"a.fbx", "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 9\n",
     "git lfs pull"},
    {"a.glb", "\n\n<!DOCTYPE html>\n<html lang=\"en\">", "a web page"},
    {"a.dae", "<?xml version=\"1.0\"?>\n<Error><Code>AccessDenied</Code></Error>", "a web page"},
    {"a.obj", "404: Not Found", "a web page"},
    {"a.jsonl", "{\"id\":\"a\",\"min\":[0,0,0],\"max\":[1,1,1]}\n", "straight to the daemon"},
    {"a.mtl", "# Blender\nnewmtl stone\n", "name the .obj file"},
    {"a.glb", "PK\3\4\x14level.glb", "an archive"},
    {"a.obj.gz", "\x1F\x8B\x08", "gunzip"},
    {"a.stl", "\x28\xB5\x2F\xFD", "zstd"},
    {"a.obj", "OFF\n3 1 0\n", "\"OFF\" is no statement of OBJ"},
    {"a.ply", "OFF\n3 1 0\n", "does not start with \"ply\""},
    {"a.stl", "OFF\n3 1 0\n", "has no facets of STL"},
    {"a.txt", "a list of things to buy\n", "a.txt"},
};

START_TEST(what_is_no_model_is_named) {
    const char *const *each = no_models[_i];
    expect_refusal(run_import("", text_file(each[0], each[1])), 1, each[2]);
}
END_TEST

START_TEST(a_tar_file_is_an_archive) {
    char block[512] = "level.obj";
    memcpy(block + 257, "ustar", sizeof "ustar");
    aabb_text content = {block, sizeof block};
    expect_refusal(run_import("", scratch_file("a.tar", content)), 1, "an archive");
}
END_TEST

START_TEST(the_path_must_be_a_file) {
    expect_refusal(run_import("", scratch_path("gone.glb")), 1, "No such file");
    expect_refusal(run_import("", scratch_path(".")), 1, "it is a folder");
    expect_refusal(run_shell("true | \"$AABB_IMPORT\" /dev/stdin"), 1, "a pipe");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("kinds of file", &tests);
    tcase_add_loop_test(tests, content_decides_before_the_name, 0, COUNT(misnamed));
    tcase_add_loop_test(tests, utf16_is_read_or_named, 0, 2);
    tcase_add_loop_test(tests, what_is_no_model_is_named, 0, COUNT(no_models));
    tcase_add_test(tests, a_tar_file_is_an_archive);
    tcase_add_test(tests, the_path_must_be_a_file);
    return suite;
}
