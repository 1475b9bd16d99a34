/* A fit with no bound on its distance, deep inside a solid. */
#include "tests/api/fixture.h"

#define BURIED "'id':'ann','down':[0,-1,0],'apply':true"

/* Unit cubes fill the space from -8 to 8, and "ann" is in the middle. */
static void load_a_solid(void) {
    kept_stream stream;
    FILE *lines = kept_stream_open(&stream);
    fprintf(lines, "{'id':'ann'," UNIT "}\n");
    for (int i = 0; i < 16 * 16 * 16; i++) {
        fprintf(lines, "{'id':%d,'center':[%g,%g,%g],'size':[1,1,1]}\n", i, (i & 15) - 7.5,
                (i >> 4 & 15) - 7.5, (i >> 8) - 7.5);
    }
    load(kept_json(kept_stream_close(&stream).bytes));
}

START_TEST(it_comes_out_on_top) {
    load_a_solid();
    assert_reply_has(op("fit", "{" BURIED ",'max_distance':1e300}"), "{'distance':8}");
    assert_reply_has(call("GET /v1/sets/s/boxes/ann", NULL), "{'min':[0,8,0],'max':[1,9,1]}");
}
END_TEST

/* Each row but the last searches most of the solid, and finds no place. */
START_TEST(the_limit_on_time_ends_it_and_nothing_changes) {
    daemon_stop(served);
    served = daemon_start(LIST("--request-timeout", "50ms"), LIST("AABBD_MEMORY=1"));
    load_a_solid();
    const char *rows = kept_repeat("7.5,", 20000);
    assert_problem(op("fit", kept_printf("{" BURIED ",'each':{'max_distance':[%s1e300]}}", rows)),
                   422, "{'code':'too_much_work'}");
    assert_reply_has(call("GET /v1/sets/s/boxes/ann", NULL), "{" UNIT "}");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_daemon("fit", &tests);
    tcase_add_test(tests, it_comes_out_on_top);
    tcase_add_test(tests, the_limit_on_time_ends_it_and_nothing_changes);
    return suite;
}
