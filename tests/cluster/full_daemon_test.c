/* A daemon without the memory to run a retry still tells that its write was applied. */
#include "tests/cluster/matches.h"

#define PUT "POST /v1/sets/s/put"

static const char *boxes_to_put(int first_id, int count) {
    kept_stream body;
    FILE *out = kept_stream_open(&body);
    for (int id = first_id; id < first_id + count; id++) {
        fprintf(out, "%s{'id':%d,'min':[%d,0,0],'max':[%d,1,1]}",
                id == first_id ? "{'items':[" : ",", id, id, id + 1);
    }
    fputs("]}", out);
    return kept_stream_close(&body).bytes;
}

static void fill_until_refused(void) {
    int count = 0;
    for (int step_count = 2000; step_count >= 20; step_count /= 10) {
        while (call(PUT, boxes_to_put(count, step_count)).status == 200) {
            count += step_count;
        }
    }
}

/* The retry fails for memory, evicts the other set and fails again. The watch keeps "s" in memory.
 */
START_TEST(a_retry_that_evicts_in_vain_gets_the_first_reply) {
    served = cluster_join(LIST("--max-memory", "32M"));
    first = cluster_join(NULL);
    create_set(first, "other");
    create_set(first, "s");
    const char *boxes = boxes_to_put(1000000, 200);
    reply applied = call_with_key(first, "k", PUT, boxes);
    create_set(first, "s");

    fill_until_refused();
    event_stream watch = watch_match(served);
    assert_reply_has(call("GET /v1/sets/other", NULL), "{'count':1}");
    ck_assert_str_eq(call_with_key(served, "k", PUT, boxes).body, applied.body);
    assert_problem(call(PUT, boxes), 507, "{'code':'out_of_memory'}");
    raw_close(watch.client);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster full daemon", &tests);
    tcase_add_test(tests, a_retry_that_evicts_in_vain_gets_the_first_reply);
    return suite;
}
