/* Models and forms that are sent in place of JSON. */
#include "tests/api/fixture.h"
#include "tests/support/gzipped.h"

#include <stdlib.h>

#define BYTES(literal)                                                                             \
    { literal, sizeof(literal) - 1 }
#define IMPORT "; turn it into boxes with aabb-import"

static const struct {
    aabb_text body;
    const char *cause;
} mistakes[] = {
    {BYTES("glTF\2\0\0\0\x30\0\0\0\x1C\0\0\0JSON{\"asset\":{\"version\":\"2.0\"}} "),
     "GLB (binary glTF) model" IMPORT},
    {BYTES("{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"mesh\":0}]}"), "glTF model" IMPORT},
    {BYTES("\xEF\xBB\xBF{\r\n  \"accessors\" : [\r\n{\"componentType\":5126}]}"), "glTF model"},
    {BYTES("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"), "OBJ model" IMPORT},
    {BYTES("# Made by hand\r\n\r\no Floor\r\n  v\t-.5 0 0\r\n"), "OBJ model"},
    {BYTES("# A level\nmtllib level.mtl\n"), "OBJ model"},
    {BYTES("# Sent by curl -dmtllib level.mtlo Floorv 0 0 0"), "OBJ model"},
    {BYTES("Kaydara FBX Binary  \0\x1A\0\xE8\x1C\0\0"), "FBX model" IMPORT},
    {BYTES("; FBX 7.4.0 project file\nFBXHeaderExtension:  {\n}\n"), "FBX model"},
    {BYTES("<?xml version=\"1.0\"?>\n<COLLADA version=\"1.4.1\"/>"), "Collada model" IMPORT},
    {BYTES("ply\r\nformat binary_little_endian 1.0\r\nend_header\r\n\0\0"), "PLY model" IMPORT},
    {BYTES("SOLID part\n FACET NORMAL 0 0 1\n"), "STL model" IMPORT},
    {BYTES("BLENDER-v304REND"), "Blender file; export it as glTF"},
    {BYTES("BLENDER_v248REND"), "Blender file"},
    {BYTES("#usda 1.0\n"), "USD scene; export it as glTF"},
    {BYTES("PXR-USDC\0\x08"), "USD scene"},
    {BYTES("version https://git-lfs.github.com/spec/v1\nsize 9\n"), "git lfs pull"},
    {BYTES("------3f\r\nContent-Disposition: form-data; name=\"f\"\r\n\r\nv 1 2 3\r\n------3f--"),
     "multipart form; send the content alone, as with curl --data-binary"},
    {BYTES("%7b%22point%22%3a+%5b0%2c0%2c0%5d%7d"), "URL-encoded form; send the JSON text itself"},
    {BYTES("%5B%5D"), "URL-encoded"},
    {BYTES("json=%7B%7D\n"), "URL-encoded"},
    {BYTES("json={\"point\":[0,0,0]}"), "URL-encoded"},
    {BYTES("point=0&point=0&point=0"), "URL-encoded"},
};

static const char *detail_of(const char *line, aabb_text body, const char *header) {
    reply got = client_send(served, (request){line, body, LIST(header)});
    ck_assert_msg(got.status == 400 || got.status == 413, "%s: %s", line, got.body);
    return reply_member(got, "detail")->valuestring;
}

static void assert_named(aabb_text body, const char *cause) {
    for (const char *const *line =
             LIST("PUT /v1/sets/s/boxes", "POST /v1/sets/s/boxes", "PUT /v1/sets/s",
                  "PUT /v1/sets/s/boxes/a", "POST /v1/sets/s/nearest", "POST /v1/sets/s/batch",
                  "POST /v1/sets/s/watch", "POST /v1/box/describe");
         *line; line++) {
        assert_contains(detail_of(*line, body, NULL), cause);
        assert_contains(detail_of(*line, gzipped(body), "Content-Encoding: gzip"), cause);
        assert_contains(detail_of(*line, gzipped(body), NULL), cause);
    }
}

START_TEST(each_mistake_is_named_on_every_route) {
    load("{'id':'a'," UNIT "}");
    const char *before = call("GET /v1/sets", NULL).body;
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        assert_named(mistakes[i].body, mistakes[i].cause);
    }
    ck_assert_str_eq(call("GET /v1/sets", NULL).body, before);
}
END_TEST

static aabb_text binary_stl(char filler, uint8_t triangles, size_t trailing_bytes) {
    size_t length = 84 + (size_t)50 * triangles + trailing_bytes;
    char *bytes = memset(keep(malloc(length)), filler, length);
    memcpy(bytes + 80, (uint8_t[4]){triangles}, 4);
    return (aabb_text){bytes, length};
}

/* Numbers that hardly compress, so that the first piece to be inflated ends within them. */
static const char *long_comment(void) {
    const char *text = "#";
    for (unsigned i = 1; i < 200; i++) {
        text = kept_printf("%s %x", text, i * i * 2654435761U);
    }
    return text;
}

START_TEST(a_model_is_known_by_more_than_its_first_line) {
    assert_named(binary_stl(' ', 1, 0), "binary STL model" IMPORT);
    assert_named(binary_stl('\0', 200, 0), "binary STL model");
    assert_named(binary_stl('x', 12, 2), "binary STL model");
    assert_named(aabb_text_of(kept_printf("%s\nv 0 0 0\n", long_comment())), "OBJ model");
    const char *embedded = kept_printf("{'buffers':[{'byteLength':75000,'uri':'data:;base64,%s'}]}",
                                       kept_repeat("A", 100000));
    assert_named(aabb_text_of(kept_json(embedded)), "glTF model");
}
END_TEST

START_TEST(what_only_resembles_a_model_keeps_its_own_cause) {
    static const char *const bodies[][2] = {
        {"{'asset':'tree','version':2,'id':'a'," UNIT "}", "asset"},
        {"{'colour':1,'data':{'asset':{'version':'2.0'}}}", "colour"},
        {"{'nodes':[{'min':[0,0,0]}]}", "only wraps"},
        {"{'scene':'arena','version':1,'boxes':[{" UNIT "}]}", "scene"},
        {"{'scenes':[{'name':'arena'}],'version':1}", "scenes"},
        {"{'asset':'tree'," UNIT ",'data':{'version':1}}", "asset"},
        {"{'colour':'FBXHeaderExtension: mtllib a'}", "colour"},
        {"gltf/boxes.jsonl", "gltf/boxes.jsonl"},
        {"@day=1/boxes.jsonl", "a file's name"},
        {"# my level\n{'id':'v 1'," UNIT "}", "no comments"},
        {"sep=;\nid;x\n", "CSV"},
        {"solid,0,0,0\n", "CSV"},
        {"{'id':'%7B=1'}", "min"},
        {"W10=", "expected an item"},
    };
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
        aabb_text body = aabb_text_of(kept_json(bodies[i][0]));
        assert_contains(detail_of("PUT /v1/sets/s/boxes", body, NULL), bodies[i][1]);
    }
    aabb_text zeros = {keep(calloc(1, 5000)), 5000};
    assert_contains(detail_of("PUT /v1/sets/s/boxes", zeros, NULL), "binary, not UTF-8");
}
END_TEST

START_TEST(a_model_is_named_when_it_is_to_be_loaded_at_the_start) {
    scratch_file("level", mistakes[0].body);
    scratch_file("level.gz", gzipped(mistakes[0].body));
    for (const char *const *flag = LIST("s=level", "s=level.gz"); *flag; flag++) {
        finished_run run = daemon_run(LIST("--memory", "--load", *flag), NULL);
        ck_assert_int_eq(run.status, 1);
        assert_contains(run.errors, mistakes[0].cause);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_daemon("wrong formats", &tests);
    tcase_add_test(tests, each_mistake_is_named_on_every_route);
    tcase_add_test(tests, a_model_is_known_by_more_than_its_first_line);
    tcase_add_test(tests, what_only_resembles_a_model_keeps_its_own_cause);
    tcase_add_test(tests, a_model_is_named_when_it_is_to_be_loaded_at_the_start);
    return suite;
}
