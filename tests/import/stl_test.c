/* STL as text and binary, whole, joined and cut short. */
#include "tests/import/importer.h"

#include <endian.h>

#define VERTICES "vertex 0 0 0\nvertex 0.5 0 0\nvertex 0 2 3\n"
#define FACET "facet normal 0 0 1\nouter loop\n" VERTICES "endloop\nendfacet\n"
#define BOX(id) "{'id':'" id "','min':[0,0,0],'max':[0.5,2,3],'layers':1}\n"

static const char *const solids[][2] = {
    {"solid\n" FACET "endsolid", BOX("unnamed")},
    {"SOLID Part\r FACET NORMAL NaN 0 0\r OUTER LOOP\r\tVERTEX 0 0 0\rVERTEX +5.0E-001 0 0\r"
     "VERTEX 0 2 3\rEND LOOP\rEND FACET\rEND SOLID Part\r",
     BOX("Part")},
    {"solid\nfacet\nvertex 0 0 0\nvertex 0,5 0 0\nvertex 0 2,0 3,0e+000\nendfacet\nendsolid\n",
     BOX("unnamed")},
    {"solid a facet normal 0 0 1 outer loop vertex 0 0 0 vertex 0.5 0 0 vertex 0 2 3 endloop "
     "endfacet endsolid a",
     BOX("a")},
    {"solid Left wall\ncolor 1 0 0\n" FACET "endsolid\nsolid none\nendsolid none\n\xEF\xBB\xBF"
     "solid solid vertex \r\n" FACET "endsolid solid vertex\nthe last vertex is above\n",
     BOX("Left wall") BOX("solid vertex")},
    {"solid a\n" FACET "endsolid asolid b\n" FACET "endsolidsolid a\n" FACET "endsolid\n",
     BOX("a") BOX("b") BOX("a~2")},
    {"solid\nfacet\nvertex 4800000.2 0 0\nvertex 4800000.24 0 0\nvertex 4800000.2 1 0\n"
     "vertex 4800000.2 1 0.1\nendfacet\nendsolid\n",
     "{'id':'unnamed','min':[4800000.2,0,0],'max':[4800000.24,1,0.1],'layers':1}\n"},
};

START_TEST(each_solid_of_text_gives_a_box) {
    expect_boxes(run_import("", text_file("a.stl", solids[_i][0])), solids[_i][1]);
}
END_TEST

static const char *const damaged[][2] = {
    {"solid a\n" FACET, "line 8: the solid \"a\" is cut short"},
    {"solid a\n" FACET "solid b\n" FACET "endsolid\n", "line 9: the solid \"a\" is cut short"},
    {"solid\nfacet\nvertex 0 0 0\nendfacet\n" FACET "endsolid\n", "line 4: a facet needs three"},
    {"solid\nfacet\nvertex 0,5,1\n", "line 3: a vertex needs three numbers"},
    {"solid\nendsolid\n", "has no facets"},
};

START_TEST(damaged_text_is_named) {
    expect_refusal(run_import("", text_file("a.stl", damaged[_i][0])), 1, damaged[_i][1]);
}
END_TEST

typedef struct binary_case {
    const char *name, *header;
    uint32_t stated, written;
    int copies;
    int zeros; /* added at the end, or if negative the bytes that are cut off */
    const char *tail;
    const char *expected;
} binary_case;

static const char *binary_file(const binary_case *of) {
    /* The normal, and then the vertices of FACET, as the bits of floats. */
    const uint32_t triangle[12] = {
        [6] = htole32(0x3F000000), [10] = htole32(0x40000000), [11] = htole32(0x40400000)};
    kept_stream stream;
    FILE *file = kept_stream_open(&stream);
    for (int copy = 0; copy < of->copies; copy++) {
        fprintf(file, "%-80s", of->header);
        fwrite(&(uint32_t){htole32(of->stated)}, sizeof(uint32_t), 1, file);
        for (uint32_t i = 0; i < of->written; i++) {
            fwrite(triangle, sizeof triangle, 1, file);
            fwrite("\0", 2, 1, file);
        }
    }
    for (int i = 0; i < of->zeros; i++) {
        fputc(0, file);
    }
    fputs(of->tail, file);
    aabb_text content = kept_stream_close(&stream);
    content.length -= of->zeros < 0 ? (size_t)-of->zeros : 0;
    return scratch_file(of->name, content);
}

static const binary_case sound_binaries[] = {
    {"a.stl", "solid part", 2, 2, 1, 0, "", BOX("unnamed")},
    {"a.obj", "\xFF\xFEv 1 2 3", 1, 1, 1, 0, "", BOX("unnamed")},
    {"a.stl", "solid part", 2, 2, 1, 0, "endsolid part\r\n", BOX("unnamed")},
    {"a.STL", "", 1, 1, 1, 378, "", BOX("unnamed")},
    {"a.stl", "", 2, 2, 2, 0, "solid a\n" FACET "endsolid\n",
     BOX("unnamed") BOX("unnamed~2") BOX("a")},
};

START_TEST(each_binary_solid_gives_a_box) {
    expect_boxes(run_import("", binary_file(&sound_binaries[_i])), sound_binaries[_i].expected);
}
END_TEST

static const binary_case damaged_binaries[] = {
    {"a.stl", "solid part", 2, 2, 1, -1, "", "cut short, or is not STL: it has 183 bytes"},
    {"a.stl", "", 2, 2, 2, -50, "", "more data than the 2 triangles"},
    {"a.stl", "", UINT32_MAX, 1, 1, 0, "", "cut short"},
    {"a.stl", "", 1, 2, 1, 0, "", "more data than the 1 triangles"},
    {"a.stl", "", 0, 2, 1, 0, "", "more data than the 0 triangles"},
};

START_TEST(a_wrong_count_is_refused) {
    const binary_case *each = &damaged_binaries[_i];
    expect_refusal(run_import("", binary_file(each)), 1, each->expected);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("imported STL", &tests);
    tcase_add_loop_test(tests, each_solid_of_text_gives_a_box, 0, COUNT(solids));
    tcase_add_loop_test(tests, damaged_text_is_named, 0, COUNT(damaged));
    tcase_add_loop_test(tests, each_binary_solid_gives_a_box, 0, COUNT(sound_binaries));
    tcase_add_loop_test(tests, a_wrong_count_is_refused, 0, COUNT(damaged_binaries));
    return suite;
}
