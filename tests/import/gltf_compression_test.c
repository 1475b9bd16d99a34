/* glTF under meshopt and Draco. The streams are in base64, from the encoders of meshoptimizer 1.3
 * and Draco 1.5. Unless said, they hold the points (0,0,0), (1,0,0), (0,2,0) and (0,0,3) as floats,
 * and the triangles 0 1 2 and 0 1 3. */
#include "tests/import/importer.h"

#include <aabb/box.h>

#define TRIANGLE_BOXES                                                                             \
    "{'id':'a/t0','min':[0,0,0],'max':[1,2,0],'layers':1}\n"                                       \
    "{'id':'a/t1','min':[0,0,0],'max':[1,0,3],'layers':1}\n"

static const char points_v0[] =
    "oAAAATwAAAD//wE8AAAAfn0AAAABDwAAAIB/AAABAwAAAIABAwAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
    "AAAAAA==";
static const char points_exponential[] =
    "oAABPAAAAAgHAAE4AAAAygABDwAAAAgHAAE4AAAAygABAwAAAAwAATgAAADKAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACR"
    "AAAAkQAAAJE=";
static const char triangles[] = "4fD+MgB2h1ZneKmGZYlomAFpAAA=";
static const char index_sequence[] = "0QAEBAYECAAAAAA=";
/* The quaternion (0,0,1,0). */
static const char half_turn[] = "oAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA/gc=";
/* The points of long_point, which take two blocks and every form of delta. */
static const char long_points_v1[] =
    "oYmhllSpqqoAEAKAggiIiIiiioqKqqqqqqrqBEIiQiQiQkJCQkJCQkQkQkRCREJERERERERERERERGREZERkRkRkZGRk"
    "ZGRkZkZkZmRmZGZmZmZmZmZmZmZmhmaGZoZoZoaGhoaGhoaIaIaIhoiGiIiIiIgRRBBBAgABAAMCAQMAAgEAAwIBAwAC"
    "AQADAgEDAAIB/wAAAAASERIREhESERIREhESERIREhESERIREhESERIREhESEYyLjIuMi4yLjIuMi4yLjIuMi4yLjIuM"
    "i4yLjIuMi4wBAW8CAQECAgEBAgIBAQICAQECAgEBAgIBAQICAQECAgEBAgIBAQICAQECAgEBAgIAAQAAAQACqqqqqgMT"
    "ExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMT"
    "ExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTExMTqqqqqgEyEyEyEyEy"
    "EyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEy"
    "EyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEyEy6amWAoiIiIiIiKgAAErejQaa"
    "0T1W6oESpsUAAQECAgITExMTExMTAAITITITITITAAAAAAAAAAAAAAAAAQD6AAAAAAAAAAABEg==";
/* Its attributes are joints, weights and positions. Each point follows joint 0. */
static const char draco_mesh[] =
    "RFJBQ08CAgEAAAACBAEAAQIAAQMBAwQCBAAABAIEAAEACQMAAgEBAAABAQEBAQFAAQAAAAAAAAAAAAABAQACAwFAAQAB"
    "AAAAAAD/AAAAAAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAAEAAAAAAAAAAAAAAAAAAAEBA";
static const char draco_cloud[] =
    "RFJBQ08CAwAAAAAEAAAAAQEACQMAAAAAAAAAAAAAAAAAAAAAAIA/AAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAAAAA"
    "QEA=";

static size_t decoded_length(const char *base64) {
    return strcspn(base64, "=") * 3 / 4;
}

static const char *data_buffer(const char *base64) {
    return kept_printf("'byteLength':%zu,'uri':'data:application/gltf-buffer;base64,%s'",
                       decoded_length(base64), base64);
}

/* A view of all of a buffer. The view's own buffer is the fallback, whose file is missing. */
static const char *meshopt_view(const char *prefix, int buffer, const char *base64,
                                const char *members) {
    return kept_printf("{'buffer':2,'byteLength':4000,'extensions':{'%s_meshopt_compression':"
                       "{'buffer':%d,'byteLength':%zu,%s}}}",
                       prefix, buffer, decoded_length(base64), members);
}

typedef struct stream {
    const char *base64, *members;
} stream;

#define POINTS "'mode':'ATTRIBUTES','count':4,'byteStride':12"
#define POINTS_ACCESSOR "{'bufferView':0,'componentType':5126,'type':'VEC3','count':4}"
#define INDEXED                                                                                    \
    "'nodes':[{'name':'a','mesh':0}],"                                                             \
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1}]}],"                       \
    "'accessors':[" POINTS_ACCESSOR ","                                                            \
    "{'bufferView':1,'componentType':5123,'type':'SCALAR','count':6}]"

static const stream plain_points = {points_v0, POINTS};
static const stream plain_triangles = {triangles, "'mode':'TRIANGLES','count':6,'byteStride':2"};

static const char *meshopt_file(const char *prefix, const char *members, stream first,
                                stream second) {
    const char *json = kept_printf(
        "{'asset':{'version':'2.0'},%s,"
        "'extensionsRequired':['%s_meshopt_compression','KHR_mesh_quantization'],"
        "'bufferViews':[%s,%s],'buffers':[{%s},{%s},{'byteLength':4000,'uri':'fallback.bin'}]}",
        members, prefix, meshopt_view(prefix, 0, first.base64, first.members),
        meshopt_view(prefix, 1, second.base64, second.members), data_buffer(first.base64),
        data_buffer(second.base64));
    return text_file("a.gltf", kept_json(json));
}

START_TEST(meshopt_modes_are_decoded) {
    expect_boxes(
        run_import("--triangles", meshopt_file("EXT", INDEXED, plain_points, plain_triangles)),
        TRIANGLE_BOXES);
    stream points = {points_exponential, POINTS ",'filter':'EXPONENTIAL'"};
    stream indices = {index_sequence, "'mode':'INDICES','count':6,'byteStride':2"};
    expect_boxes(run_import("--triangles", meshopt_file("KHR", INDEXED, points, indices)),
                 TRIANGLE_BOXES);
}
END_TEST

START_TEST(meshopt_rotations_are_decoded) {
    const char *members =
        "'nodes':[{'name':'a','mesh':0,"
        "'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'ROTATION':1}}}}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'mode':0}]}],"
        "'accessors':[" POINTS_ACCESSOR ","
        "{'bufferView':1,'componentType':5122,'normalized':true,'type':'VEC4','count':1}]";
    stream rotation = {half_turn,
                       "'mode':'ATTRIBUTES','count':1,'byteStride':8,'filter':'QUATERNION'"};
    expect_boxes(run_import("", meshopt_file("EXT", members, plain_points, rotation)),
                 "{'id':'a','min':[-1,-2,0],'max':[0,0,3],'layers':1}\n");
}
END_TEST

static aabb_vec long_point(uint32_t i) {
    uint32_t x =
        (i * i >> 7) % 256 + (i % 40 == 0 ? 1 << 16 : 0) + (i < 256 ? 0 : i * i * 37 << 24);
    uint32_t y = i < 64 ? 250 + i % 2 * (i < 32 ? 9 : 70) : i >> 3;
    return aabb_vec_of(x, y, i * 7 % 4 << 7 | i % 3 << 15);
}

START_TEST(meshopt_version_1_is_decoded) {
    const char *members =
        "'nodes':[{'name':'a','mesh':0}],'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],"
        "'accessors':[{'bufferView':0,'componentType':5125,'type':'VEC3','count':270}]";
    kept_stream expected;
    FILE *lines = kept_stream_open(&expected);
    for (uint32_t t = 0; t < 90; t++) {
        aabb_box box = aabb_box_empty();
        for (uint32_t corner = 0; corner < 3; corner++) {
            box = aabb_box_include_point(box, long_point(3 * t + corner));
        }
        fprintf(lines, "{'id':'a/t%u','min':[%.0f,%.0f,%.0f],'max':[%.0f,%.0f,%.0f],'layers':1}\n",
                t, box.min.x, box.min.y, box.min.z, box.max.x, box.max.y, box.max.z);
    }
    stream points = {long_points_v1, "'mode':'ATTRIBUTES','count':270,'byteStride':12"};
    import_run run = run_import("--triangles", meshopt_file("KHR", members, points, points));
    ck_assert_msg(strcmp(run.out, kept_json(kept_stream_close(&expected).bytes)) == 0, "%.2000s%s",
                  run.out, run.err);
}
END_TEST

static const stream damaged[] = {
    {points_v0, "'mode':'ATTRIBUTES','count':4000000000,'byteStride':12"},
    {points_v0, "'mode':'ATTRIBUTES','count':4,'byteStride':6"},
    {points_v0, POINTS ",'filter':'QUATERNION'"},
    {long_points_v1, "'mode':'ATTRIBUTES','count':600,'byteStride':12"},
    {long_points_v1, POINTS},
};

START_TEST(damaged_meshopt_is_named) {
    expect_refusal(run_import("", meshopt_file("KHR", INDEXED, damaged[_i], plain_triangles)), 1,
                   "bufferViews[0] has meshopt data that cannot be decoded");
}
END_TEST

/* `node` has more members for it. */
static const char *draco_file(const char *base64, const char *node, int mode, int position_id) {
    const char *json = kept_printf(
        "{'asset':{'version':'2.0'},'extensionsRequired':['KHR_draco_mesh_compression'],"
        "'nodes':[{'name':'a','mesh':0%s},{'translation':[0,0,5]}],'skins':[{'joints':[1]}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2},"
        "'mode':%d,'extensions':{'KHR_draco_mesh_compression':"
        "{'bufferView':0,'attributes':{'POSITION':%d,'JOINTS_0':0,'WEIGHTS_0':1}}}}]}],"
        "'accessors':[{'componentType':5126,'type':'VEC3','count':4},"
        "{'componentType':5121,'type':'VEC4','count':4},"
        "{'componentType':5121,'type':'VEC4','count':4,'normalized':true}],"
        "'bufferViews':[{'buffer':0,'byteLength':%zu}],'buffers':[{%s}]}",
        node, mode, position_id, decoded_length(base64), data_buffer(base64));
    return text_file("a.gltf", kept_json(json));
}

START_TEST(draco_is_decoded) {
    expect_boxes(run_import("--triangles", draco_file(draco_mesh, "", 4, 2)), TRIANGLE_BOXES);
    expect_boxes(run_import("", draco_file(draco_mesh, ",'skin':0", 4, 2)),
                 "{'id':'a','min':[0,0,5],'max':[1,2,8],'layers':1}\n");
    expect_boxes(run_import("", draco_file(draco_cloud, "", 0, 0)),
                 "{'id':'a','min':[0,0,0],'max':[1,2,3],'layers':1}\n");
}
END_TEST

START_TEST(damaged_draco_is_named) {
    expect_refusal(run_import("", draco_file(kept_printf("%.100s", draco_mesh), "", 4, 2)), 1,
                   "meshes[0] has Draco data that cannot be decoded");
    expect_refusal(run_import("", draco_file(draco_mesh, "", 4, 1)), 1,
                   "lacks POSITION in its Draco data");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("compressed glTF", &tests);
    tcase_add_test(tests, meshopt_modes_are_decoded);
    tcase_add_test(tests, meshopt_rotations_are_decoded);
    tcase_add_test(tests, meshopt_version_1_is_decoded);
    tcase_add_loop_test(tests, damaged_meshopt_is_named, 0, COUNT(damaged));
    tcase_add_test(tests, draco_is_decoded);
    tcase_add_test(tests, damaged_draco_is_named);
    return suite;
}
