/* A harness as a Check fixture, and what tests assert of it. */
#ifndef TESTS_SERVER_FIXTURE_H
#define TESTS_SERVER_FIXTURE_H

#include "tests/server/harness.h"
#include "tests/support/suite.h"

#define UNIT_BOX "\"min\":[0,0,0],\"max\":[1,1,1]"

extern harness the_harness;

/* A suite whose tests start with the harness's settings ready, and end by checking that all counted
 * memory came back. */
Suite *suite_with_harness(const char *name, TCase **tests);
void start_harness(void);

/* Sends a request, requires the status, and returns the reply's body. */
const char *expect(int status, const char *line, const char *body);
void assert_contains(const char *text, const char *part);
/* The first number that follows `"name":` in the last reply. */
uint64_t number_in_reply(const char *name);

/* Sends a request, and requires that the loop is then free while the engine has it unanswered. The
 * client lasts until the test ends. `headers` is whole lines. */
harness_client *begin_request(const char *line, const char *headers, aabb_text body);
/* Waits for the reply, requires the status, and returns the body. */
const char *expect_reply(int status, harness_client *client);

/* Replaces the boxes of the set "s" with row_of_boxes, and returns its revision. */
uint64_t load_row(int count);
/* JSON Lines for a row of unit boxes b0, b1, ... along x. The caller frees it. */
char *row_of_boxes(int count);

#endif
