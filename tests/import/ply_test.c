/* PLY in each of its formats, with elements and properties of any kind. */
#include "tests/import/importer.h"

#define START "ply\nformat ascii 1.0\n"
#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define CORNERS "property list uchar int vertex_indices\n"
#define HEADER START "element vertex 4\n" XYZ "element face 1\n" CORNERS "end_header\n"
#define VERTICES "0 0 0\n0.5 0 0\n0 2 3\n9 9 9\n"
#define BOX(id) "{'id':'" id "','min':[0,0,0],'max':[0.5,2,3],'layers':1}\n"

static const char *const alike[] = {
    HEADER VERTICES "3 0 1 2",
    HEADER "0 0 0\n0,5 0 0\n0 2,0 3\n9 9 9\n3 0 1 2\n",
    HEADER "\n" VERTICES "4 0 1 2 2 255 0 0\n\nwritten by hand\n",
    "\xEF\xBB\xBFPLY\r\nFORMAT ASCII 1.0\r\nELEMENT VERTEX 2\r\nPROPERTY FLOAT32 X\r\n"
    "PROPERTY DOUBLE Y\r\nPROPERTY INT Z\r\nEND_HEADER\r\n0 0 0\r\n+.5\t2 3\r\n",
    START "Made by hand\nelement camera 1\n" XYZ "element nothing 4000000000\nelement face 1\n"
          "property list uchar float texcoord\nproperty list int uint vertex_index\n"
          "element vertex 3\nproperty float nx\nproperty float z\nproperty float y\n"
          "property float x\nproperty uchar red\nend_header\n"
          "50 60 70\n2 7 7 3 0 1 2\n1.#QNAN 0 0 0 1\n7 0 0 0.5\n7 3 2 0 1\n",
    START "element vertex 4\n" XYZ "element edge 1\nproperty int vertex1\nproperty int vertex2\n"
          "end_header\n" VERTICES "1 2\n",
    START "element vertex 3\n" XYZ "element face 0\nend_header\n0.5 0 0\nnan nan nan\n0 2 3\n",
};

START_TEST(layouts_give_one_box) {
    expect_boxes(run_import("", text_file("a.ply", alike[_i])), BOX("unnamed"));
}
END_TEST

START_TEST(strips_become_triangles_and_edges_come_last) {
    const char *text = START "element vertex 5\n" XYZ "element edge 1\nproperty int vertex1\n"
                             "property int vertex2\nelement tristrips 1\n"
                             "property list int int vertex_indices\nend_header\n" VERTICES
                             "0 0 0\n0 3\n13 0 1 2 4 -1 3 3 -1 4 1 2 2 3\n";
    expect_boxes(run_import("--triangles", text_file("a.ply", text)),
                 BOX("unnamed/t0") BOX("unnamed/t1") BOX("unnamed/t2"));
}
END_TEST

static void put(FILE *file, uint64_t bits, int bytes, bool is_big_endian) {
    for (int i = 0; i < bytes; i++) {
        fputc((int)(bits >> 8 * (is_big_endian ? bytes - 1 - i : i) & 0xFF), file);
    }
}

/* An edge from (-2, 0.5, 4800000.24) to (3, 0.5, 4800000.2). The body's first byte is an LF. */
static aabb_text binary_ply(bool is_big_endian, const char *line_end) {
    const char *header = kept_printf(
        "ply\nformat binary_%s_endian 1.0\nelement vertex 2\nproperty uchar red\nproperty short x\n"
        "property list ushort int8 marks\nproperty float y\nproperty double z\n"
        "element face 1\n" CORNERS "end_header\n",
        is_big_endian ? "big" : "little");
    kept_stream stream;
    FILE *file = kept_stream_open(&stream);
    fputs(kept_replace(header, "\n", line_end), file);
    for (int i = 0; i < 2; i++) {
        uint64_t z;
        memcpy(&z, &(double){i ? 4800000.2 : 4800000.24}, sizeof z);
        fputc('\n', file);
        put(file, i ? 3 : 0xFFFE, 2, is_big_endian);
        put(file, 3, 2, is_big_endian);
        fputs("abc", file);
        put(file, 0x3F000000, 4, is_big_endian);
        put(file, z, 8, is_big_endian);
    }
    fputc(2, file);
    put(file, 1, 4, is_big_endian);
    put(file, 0, 4, is_big_endian);
    return kept_stream_close(&stream);
}

static const char *const line_ends[] = {"\n", "\r\n", "\r"};

START_TEST(binary_is_read_in_either_byte_order) {
    aabb_text content = binary_ply(_i % 2, line_ends[_i / 2]);
    expect_boxes(run_import("", scratch_file("a.ply", content)),
                 "{'id':'unnamed','min':[-2,0.5,4800000.2],'max':[3,0.5,4800000.24],'layers':1}\n");
}
END_TEST

START_TEST(binary_of_the_wrong_length_is_refused) {
    aabb_text content = binary_ply(false, "\n");
    const char *file = scratch_file("a.ply", content);
    expect_refusal(run_shell(kept_printf("cat '%s' '%s' >'%s2' && \"$AABB_IMPORT\" '%s2'", file,
                                         file, file, file)),
                   1, "more data than its header states");
    content.length--;
    expect_refusal(run_import("", scratch_file("a.ply", content)), 1, "0 of its 1 \"face\"");
}
END_TEST

static const char *const damaged[][2] = {
    {HEADER "0 0 0\n0.5 0 0\n", "cut short: it has 2 of its 4 \"vertex\""},
    {HEADER VERTICES "3 0 1", "line 14: the header asks for a number, and the line ends"},
    {START "element vertex 1\n" XYZ "property float nx\nend_header\n1 2 3.", "cut short"},
    {START "element vertex 4000000000\n" XYZ "end_header\n1 2 3\n", "1 of its 4000000000"},
    {START "element vertex 1\n", "no \"end_header\""},
    {HEADER "0,5,1\n", "line 10: the header asks for a number such as -1.5, and has \"0,5,1\""},
    {HEADER VERTICES "3 0 1 4\n", "line 14: 4 is not the number of a vertex"},
    {HEADER VERTICES "3 0 1 1.5\n", "1.5 is not the number of a vertex"},
    {HEADER VERTICES "-3 0 1 2\n", "-3 is not the length of a list"},
    {HEADER VERTICES "3 0 1 2\n3 1 2 3\n", "more data than its header states"},
    {START "element vertex 1\nproperty uint packed\nend_header\n7\n", "no property \"x\""},
    {START "element face 1\nproperty int a\nend_header\n7\n", "no property \"vertex_indices\""},
    {START "element vertex 1\n" XYZ "element vertex 1\n" XYZ "end_header\n", "two elements"},
    {START "element vertex 1\nproperty real x\n", "line 4: \"real\" is not a type"},
    {START XYZ, "line 3: a property comes before"},
    {"ply\nend_header\n", "no \"format\""},
};

START_TEST(damage_is_named) {
    expect_refusal(run_import("", text_file("a.ply", damaged[_i][0])), 1, damaged[_i][1]);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("imported PLY", &tests);
    tcase_add_loop_test(tests, layouts_give_one_box, 0, COUNT(alike));
    tcase_add_test(tests, strips_become_triangles_and_edges_come_last);
    tcase_add_loop_test(tests, binary_is_read_in_either_byte_order, 0, 2 * COUNT(line_ends));
    tcase_add_test(tests, binary_of_the_wrong_length_is_refused);
    tcase_add_loop_test(tests, damage_is_named, 0, COUNT(damaged));
    return suite;
}
