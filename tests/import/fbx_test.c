#include "tests/import/importer.h"

#include <endian.h>
#include <zlib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): these join string literals. */
/* Files are written with ' for ". */
#define P(name, values) "P: '" name "', '', '', ''," values "\n"
#define PROPERTIES(rows) "Properties70: {\n" rows "}\n"
#define MODEL(id, name, rows) "Model: " id ", 'Model::" name "', 'Mesh' {\n" PROPERTIES(rows) "}\n"
#define LINK(child, parent) "C: 'OO'," child "," parent "\n"
#define SETTINGS(rows) "GlobalSettings: {\n" PROPERTIES(rows) "}\n"
#define FILE_OF(top, objects, links)                                                               \
    "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n" top                   \
    "Objects: {\n" objects "}\nConnections: {\n" links "}\n"
#define IN_METRES SETTINGS(P("UnitScaleFactor", "100"))

/* Its box is from the origin to (1, 2, 3). */
#define TRIANGLE                                                                                   \
    "Geometry: 1, 'Geometry::', 'Mesh' {\nVertices: *9 {\na: 0,0,0,1,0,0,0,2,3\n}\n"               \
    "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\n"
#define WITH(rows, objects, links)                                                                 \
    FILE_OF(IN_METRES, TRIANGLE MODEL("2", "a", rows) objects, LINK("1", "2") links)
#define ALONE(rows) WITH(rows, "", LINK("2", "0"))
#define UNDER(above, rows) WITH(rows, MODEL("3", "b", above), LINK("3", "0") LINK("2", "3"))

/* A shape that lifts the third vertex. */
#define SHAPE(id, lift)                                                                            \
    "Geometry: " id ", 'Geometry::', 'Shape' {\nIndexes: *1 { a: 2 }\nVertices: *3 { a: 0," lift   \
    ",0 }\n}\n"
#define KEYED(channel, shapes, links)                                                              \
    WITH("",                                                                                       \
         "Deformer: 4, 'Deformer::', 'BlendShape' {}\n"                                            \
         "Deformer: 5, 'SubDeformer::', 'BlendShapeChannel' {\n" channel "}\n" shapes,             \
         LINK("2", "0") LINK("4", "1") LINK("5", "4") links)
#define BETWEEN(percent)                                                                           \
    KEYED("DeformPercent: " percent "\nFullWeights: *3 { a: -100,50,100 }\n",                      \
          SHAPE("6", "1") SHAPE("7", "4") SHAPE("8", "12"),                                        \
          LINK("6", "5") LINK("7", "5") LINK("8", "5"))

/* The bone was bound at a height of 1, and is now at 5. It alone holds the third vertex. */
#define SKINNED(skin)                                                                              \
    WITH(P("Lcl Translation", "-1,0,0"),                                                           \
         MODEL("3", "bone",                                                                        \
               P("Lcl Translation",                                                                \
                 "0,5,0")) "Deformer: 4, 'Deformer::', 'Skin' "                                    \
                           "{" skin                                                                \
                           "}\nDeformer: 5, 'SubDeformer::', 'Cluster' {\nIndexes: *1 { a: 2 }\n"  \
                           "Weights: *1 { a: 0.5 }\nTransform: *16 { a: "                          \
                           "1,0,0,0,0,1,0,0,0,0,1,0,0,-1,0,1 }\n}\n",                              \
         LINK("2", "0") LINK("3", "0") LINK("4", "1") LINK("5", "4") LINK("3", "5"))

#define VERSION_6(geometry)                                                                        \
    "FBXHeaderExtension: {\nFBXVersion: 6100\n}\nObjects: {\nModel: 'Model::a', 'Mesh' {\n"        \
    "Properties60: {\nProperty: 'Lcl Scaling', '', 'A+',2,1,1\nProperty: 'Key', '', 'A',50\n}\n"   \
    "Shading: Y\n" geometry "}\nGlobalSettings: {\nProperties60: {\n"                              \
    "Property: 'UnitScaleFactor', 'double', '',100\n}\n}\n}\n"                                     \
    "Connections: {\nConnect: 'OO', 'Model::a', 'Model::Scene'\n}\n"
/* NOLINTEND(bugprone-macro-parentheses) */

static import_run import_text(const char *flags, const char *fbx) {
    return run_import(flags, text_file("a.fbx", kept_json(fbx)));
}

/* A file, and the corners of its box. */
static const char *const placed[][3] = {
    {ALONE(P("Lcl Translation", "4800000.25,0.1,0")), "4800000.25,0.1,0", "4800001.25,2.1,3"},
    {ALONE(P("Lcl Translation", "1,0,0") P("Lcl Translation", "5,0,0")), "5,0,0", "6,2,3"},
    {WITH("", MODEL("3", "deleted", ""), LINK("2", "0") LINK("1", "3")), "0,0,0", "1,2,3"},
    {WITH("", "", LINK("2", "0") LINK("1", "2")), "0,0,0", "1,2,3"},
    {WITH("", "}\nDocuments: {\nDocument: 8 {\nRootNode: 9\n}\n", LINK("2", "9")), "0,0,0",
     "1,2,3"},
    {KEYED("DeformPercent: 25\n", SHAPE("6", "4"), LINK("6", "5") LINK("5", "4")), "0,0,0",
     "1,3,3"},
    {ALONE(P("Lcl Rotation", "90,90,0")), "0,-3,-1", "2,0,0"},
    {ALONE(P("Lcl Rotation", "90,90,0") P("RotationOrder", "5")), "0,0,0", "3,1,2"},
    {ALONE(P("GeometricRotation", "90,90,0") P("RotationOrder", "5")), "0,-3,-1", "2,0,0"},
    {ALONE(P("PreRotation", "90,0,0") P("Lcl Rotation", "0,90,0")), "0,0,0", "3,1,2"},
    {ALONE(P("PostRotation", "90,90,0")), "-3,0,-2", "0,1,0"},
    {ALONE(P("PreRotation", "90,0,0") P("RotationActive", "0")), "0,0,0", "1,2,3"},
    {ALONE(P("PreRotation", "90,0,0") P("RotationSpaceForLimitOnly", "1")), "0,0,0", "1,2,3"},
    {ALONE(P("Lcl Rotation", "0,0,90") P("RotationPivot", "1,0,0") P("RotationOffset", "0,0,1")),
     "-1,-1,1", "1,0,4"},
    {ALONE(P("Lcl Scaling", "3,1,1") P("ScalingPivot", "1,0,0") P("ScalingOffset", "0,1,0")),
     "-2,1,0", "1,3,3"},
    {UNDER(P("GeometricTranslation", "9,9,9"), P("GeometricScaling", "2,1,1")), "0,0,0", "2,2,3"},
    {UNDER(P("Lcl Scaling", "4,1,1"), P("Lcl Rotation", "0,0,90")), "-8,0,0", "0,1,3"},
    {UNDER(P("Lcl Scaling", "4,1,1"), P("Lcl Rotation", "0,0,90") P("InheritType", "0")), "-2,0,0",
     "0,4,3"},
    {UNDER(P("Lcl Scaling", "3,3,3"), P("Lcl Translation", "1,0,0") P("InheritType", "2")), "3,0,0",
     "4,2,3"},
    {FILE_OF(IN_METRES "Definitions: {\nObjectType: 'Model' {\nPropertyTemplate: 'FbxNode' "
                       "{\n" PROPERTIES(P("RotationActive", "0")) "}\n}\n}\n",
             TRIANGLE MODEL("2", "a", P("PreRotation", "90,0,0")), LINK("1", "2") LINK("2", "0")),
     "0,0,0", "1,2,3"},
    {FILE_OF(SETTINGS(P("UpAxis", "2") P("FrontAxis", "1") P("FrontAxisSign", "-1")
                          P("UnitScaleFactor", "50")),
             TRIANGLE MODEL("2", "a", ""), LINK("1", "2") LINK("2", "0")),
     "0,0,-1", "0.5,1.5,0"},
    {KEYED("DeformPercent: 0\n" PROPERTIES(P("DeformPercent", "25")), SHAPE("6", "4"),
           LINK("6", "5")),
     "0,0,0", "1,3,3"},
    {KEYED("DeformPercent: 50\nFullWeights: *2 { a: 100,25 }\n",
           "Geometry: 6, 'Geometry::', 'Shape' {\nIndexes: *2 { a: 1,2 }\n"
           "Vertices: *6 { a: 2,0,0,0,8,0 }\n}\n",
           LINK("6", "5")),
     "0,0,0", "2,3,3"},
    {BETWEEN("25"), "0,0,0", "1,4,3"},
    {BETWEEN("75"), "0,0,0", "1,10,3"},
    {BETWEEN("150"), "0,0,0", "1,22,3"},
    {BETWEEN("-50"), "0,0,0", "1,2.5,3"},
    {SKINNED(""), "-1,0,0", "0,6,3"},
    {VERSION_6("Vertices: 0,0,0,1,0,0,\n0,2\n,3\nPolygonVertexIndex: 0,1,-3\n"
               "Shape: 'Key' {\nIndexes: 2\nVertices: 0,4,0\n}\n"),
     "0,0,0", "2,4,3"},
    {WITH("", "Material: 9, 'Material::', '' {\nColor: 1.#INF, nan(ind)\nContent: ,'{;'\n}\n",
          LINK("2", "0")),
     "0,0,0", "1,2,3"},
};

START_TEST(models_lie_where_the_file_puts_them) {
    expect_box(import_text("", placed[_i][0]), placed[_i][1], placed[_i][2]);
}
END_TEST

/* A part of a plain file, and what it becomes. */
static const char *const alike[][2] = {
    {"\n", "\r\n"},
    {"\n", "\r"},
    {"; FBX", "\xEF\xBB\xBF; FBX"},
    {",", " , "},
    {"FBXVersion: 7400", ""},
    {"PolygonVertexIndex: *3 {\na: 0,1,-3\n}",
     "PolygonVertexIndex: *6 { a: 0,1,-3,0,2,-2 }\nLayerElementMaterial: 0 {\n"
     "MappingInformationType: 'ByPolygon'\nReferenceInformationType: 'IndexToDirect'\n"
     "Materials: *2 { a: 0,1 }\n}"},
    {"PolygonVertexIndex", "Unknown"},
    {"'Mesh' {\nVertices: *9 {\na: 0,0,0,1,0,0,0,2,3\n}\nPolygonVertexIndex",
     "'Line' {\nPoints: *12 {\na: 0,0,0,1,0,0,0,2,3,9,9,9\n}\nPointsIndex"},
};

START_TEST(spellings_points_and_lines_give_the_same_box) {
    expect_box(import_text("", kept_replace(ALONE(""), alike[_i][0], alike[_i][1])), "0,0,0",
               "1,2,3");
}
END_TEST

START_TEST(materials_divide_a_mesh_that_models_share) {
    const char *fbx = FILE_OF(
        IN_METRES,
        "Geometry: 1, 'Geometry::', 'Mesh' {\nVertices: *12 { a: 0,0,0,1,0,0,0,2,0,0,0,3 }\n"
        "PolygonVertexIndex: *9 { a: 0,1,-3,0,1,-4,0,2,-2 }\nLayerElementMaterial: 0 {\n"
        "MappingInformationType: 'ByPolygon'\nReferenceInformationType: 'Direct'\n"
        "Materials: *3 { a: 1,0,1 }\n}\nLayer: 0 {}\n}\n" MODEL(
            "2", "ns:a", P("Lcl Translation", "0,0,5")) MODEL("3", "b", ""),
        LINK("3", "0") LINK("2", "3") LINK("1", "2") LINK("1", "3"));
    expect_boxes(import_text("--layers b=2", fbx),
                 "{'id':'b/m0','min':[0,0,0],'max':[1,2,0],'layers':2}\n"
                 "{'id':'b/m1','min':[0,0,0],'max':[1,0,3],'layers':2}\n"
                 "{'id':'ns:a/m0','min':[0,0,5],'max':[1,2,5],'layers':2}\n"
                 "{'id':'ns:a/m1','min':[0,0,5],'max':[1,0,8],'layers':2}\n");
}
END_TEST

START_TEST(version_6_is_known_by_its_records) {
    const char *fbx = VERSION_6("Vertices: 0,0,0,1,0,0,0,2,3\nPolygonVertexIndex: 0,1,-3\n");
    expect_box(import_text("", kept_replace(fbx, "FBXVersion: 6100", "")), "0,0,0", "2,2,3");
}
END_TEST

START_TEST(a_bone_outside_the_scene_still_counts) {
    expect_box(import_text("", kept_replace(SKINNED(""), LINK("3", "0"), "")), "-1,0,0", "0,6,3");
}
END_TEST

START_TEST(a_skin_can_be_left_out) {
    expect_refusal(import_text("--skip-skinned", SKINNED("SkinningType: 'Blend'")), 1, "no meshes");
}
END_TEST

/* A file, a part of it, what that becomes, and the cause. */
static const char *const refused[][4] = {
    {ALONE(""), "::', 'Mesh'", "::', 'NurbsSurface'", "\"a\" is a NURBS"},
    {ALONE(""), "0,1,-3", "0,1,-4", "damaged vertices or faces"},
    {ALONE(""), "0,1,-3", "0,1,2", "damaged vertices or faces"},
    {ALONE(""), "0,2,3", "0,2,3,5,0,0", "damaged vertices or faces"},
    {ALONE(""), "Model: 2", "Model: 1", "another object's id"},
    {ALONE(""), "2,0\n}", "2,0", "cut short"},
    {ALONE(""), "7400", "5800", "version 5800"},
    {ALONE(""), "UnitScaleFactor", "UpAxis", "impossible unit or axes"},
    {UNDER("", ""), "3,0", "3,2", "its own ancestor"},
    {UNDER("", ""), "3,0", "2,0", "two parents"},
    {BETWEEN("25"), "a: 2 ", "a: 3 ", "damaged shape key"},
    {SKINNED(""), "a: 2 ", "a: 3 ", "damaged skin"},
    {SKINNED("x"), "{x}", "{SkinningType: 'DualQuaternion'}", "dual quaternions"},
    {SKINNED(""), "}\nConnections: {\n",
     "Deformer: 6, 'Deformer::', 'Skin' {}\n}\nConnections: {\n" LINK("6", "1") LINK("5", "6"),
     "several skins"},
    {VERSION_6(""), "Shading", "NodeAttributeName", "FBX 2011 or later"},
};

START_TEST(refusals_name_their_cause) {
    const char *fbx = kept_replace(refused[_i][0], refused[_i][1], refused[_i][2]);
    expect_refusal(import_text("", fbx), 1, refused[_i][3]);
}
END_TEST

typedef struct binary_file {
    char bytes[1024];
    size_t length, offset_bytes;
} binary_file;

static void put(binary_file *file, const void *bytes, size_t length) {
    memcpy(file->bytes + file->length, bytes, length);
    file->length += length;
}

static void put_number(binary_file *file, uint64_t number, size_t bytes) {
    put(file, &(uint64_t){htole64(number)}, bytes);
}

/* Returns its start, for end_record. */
static size_t begin_record(binary_file *file, const char *name, const char *values, size_t length) {
    size_t start = file->length;
    file->length += 2 * file->offset_bytes;
    put_number(file, length, file->offset_bytes);
    put_number(file, strlen(name), 1);
    put(file, name, strlen(name));
    put(file, values, length);
    return start;
}

static void end_record(binary_file *file, size_t start) {
    file->length += 3 * file->offset_bytes + 1;
    memcpy(file->bytes + start, &(uint64_t){htole64(file->length)}, file->offset_bytes);
}

#define BEGIN(name, values) begin_record(file, name, values, sizeof(values) - 1)
#define LEAF(name, values) end_record(file, BEGIN(name, values))
#define ID(byte) "L" byte "\0\0\0\0\0\0\0"
#define STRING(length, text) "S" length "\0\0\0" text

static void put_deflated_vertices(binary_file *file) {
    const uint32_t floats[9] = {[3] = htole32(0x42C80000), [7] = htole32(0x43480000)};
    Bytef deflated[64];
    uLongf length = sizeof deflated;
    ck_assert_int_eq(compress(deflated, &length, (const Bytef *)floats, sizeof floats), Z_OK);
    binary_file array = {0};
    put(&array, "f\11\0\0\0\1\0\0\0", 9);
    put_number(&array, length, 4);
    put(&array, deflated, length);
    end_record(file, begin_record(file, "Vertices", array.bytes, array.length));
}

/* In centimetres, from the origin to (100, 200, 0). */
static void write_binary(binary_file *file, unsigned version) {
    *file = (binary_file){.offset_bytes = version < 7500 ? 4 : 8};
    put(file, "Kaydara FBX Binary  \0\x1A", 23);
    put_number(file, version, 4);
    size_t objects = BEGIN("Objects", "");
    size_t geometry = BEGIN("Geometry", ID("\1") STRING("\0", "") STRING("\4", "Mesh"));
    put_deflated_vertices(file);
    LEAF("PolygonVertexIndex", "i\3\0\0\0\0\0\0\0\14\0\0\0\0\0\0\0\1\0\0\0\xFD\xFF\xFF\xFF");
    end_record(file, geometry);
    LEAF("Model", ID("\2") STRING("\10", "a\0\1Model") STRING("\4", "Mesh"));
    end_record(file, objects);
    size_t connections = BEGIN("Connections", "");
    LEAF("C", STRING("\2", "OO") ID("\1") ID("\2"));
    LEAF("C", STRING("\2", "OO") ID("\2") ID("\0"));
    end_record(file, connections);
    file->length += 3 * file->offset_bytes + 1;
}

static import_run import_binary(const binary_file *file, size_t length) {
    return run_import("", scratch_file("level", (aabb_text){file->bytes, length}));
}

START_TEST(binary_files_are_read_only_whole) {
    binary_file file;
    write_binary(&file, _i == 0 ? 7400 : 7500);
    expect_box(import_binary(&file, file.length), "0,0,0", "1,2,0");
    expect_refusal(import_binary(&file, file.length - 1), 1, "cut short");
    expect_refusal(import_binary(&file, file.length / 2), 1, "cut short");
    char *array = memmem(file.bytes, file.length, "f\11", 2);
    array[4] = 0x7F; /* two billion elements */
    expect_refusal(import_binary(&file, file.length), 1, "damaged vertices");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("imported FBX", &tests);
    tcase_add_loop_test(tests, models_lie_where_the_file_puts_them, 0, COUNT(placed));
    tcase_add_loop_test(tests, spellings_points_and_lines_give_the_same_box, 0, COUNT(alike));
    tcase_add_test(tests, materials_divide_a_mesh_that_models_share);
    tcase_add_test(tests, version_6_is_known_by_its_records);
    tcase_add_test(tests, a_bone_outside_the_scene_still_counts);
    tcase_add_test(tests, a_skin_can_be_left_out);
    tcase_add_loop_test(tests, refusals_name_their_cause, 0, COUNT(refused));
    tcase_add_loop_test(tests, binary_files_are_read_only_whole, 0, 2);
    return suite;
}
