#include "proto/call/calculator.h"
#include "tests/proto/fake_world.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <stdio.h>

#define B "'box':{'min':[5,50,10],'max':[45,60,45]}"
#define U "'box':" BOX(0, 1)

/* The result, or the problem. */
static const char *calculate(const char *name, const char *members) {
    const aabb_text opening = TEXT("{\"result\":");
    const calculator_op *op = calculator_op_named(aabb_text_of(name));
    ck_assert_ptr_nonnull(op);
    char body[256];
    snprintf(body, sizeof body, "{%s}", members);
    arena memory = {0};
    buffer out = {0};
    problem error;
    const char *answer;
    if (calculator_run(op, with_double_quotes(body), (json_style){0}, &memory, &out, &error)) {
        ck_assert_mem_eq(out.bytes, opening.bytes, opening.length);
        ck_assert_int_eq(out.bytes[out.length - 1], '}');
        answer = with_single_quotes(
            (aabb_text){out.bytes + opening.length, out.length - opening.length - 1});
    } else {
        answer = answer_of_problem(&error);
    }
    buffer_free(&out);
    arena_free(&memory);
    return answer;
}

static const struct {
    const char *op, *members, *answer;
} sums[] = {
    {"describe", "'box':{'min':[0,0,0],'max':[2,4,4]}",
     "{'min':[0,0,0],'max':[2,4,4],'center':[1,2,2],'size':[2,4,4],'half_extent':[1,2,2],'width':2,"
     "'height':4,'length':4,'outer_radius':3,'outer_radius_sq':9,'inner_radius':1,'inner_radius_sq'"
     ":1,'volume':32,'surface_area':64,'empty':false,'has_volume':true}"},
    {"corner", B ",'corner':'right_top_near'", "[45,60,10]"},
    {"corner", B ",'corner':'LeftBottomFar'", "[5,50,45]"},
    {"corner", B ",'corner':7", "[45,50,45]"},
    {"contains", B ",'point':[30,55,25],'other':null", "true"},
    {"contains", B ",'point':[0,55,25]", "false"},
    {"contains", "'box':" BOX(0, 3) ",'other':" BOX(1, 3), "true"},
    {"within", B ",'other':{'min':[0,40,5],'max':[50,60,60]}", "true"},
    {"within", B ",'other':{'min':[6,40,5],'max':[50,60,60]}", "false"},
    {"intersects", U ",'other':" BOX(1, 2), "true"},
    {"intersects", U ",'sphere':{'center':[3,0,0],'radius':2}", "true"},
    {"intersects", U ",'sphere':{'center':[3,0,0],'radius':1.9}", "false"},
    {"equals", U ",'other':{'points':[[1,1,1],[0,0,0]]}", "true"},
    {"equals", U ",'other':" BOX(0, 2), "false"},
    {"segment", B ",'from':[0,0,0],'to':[100,100,100]", "null"},
    {"segment", B ",'from':[10,20,30],'to':[30,40,35]", "null"},
    {"segment", U ",'from':[-1,0,0.5],'to':[3,0,0.5]",
     "{'t':0.25,'distance':1,'point':[0,0,0.5],'normal':[-1,0,0],'inside':false,'t_exit':0.5}"},
    {"segment", U ",'from':[-1,1,0.5],'to':[3,1,0.5]",
     "{'t':0.25,'distance':1,'point':[0,1,0.5],'normal':[-1,0,0],'inside':false,'t_exit':0.5}"},
    {"segment", "'box':" BOX(10, 11) ",'from':[0,1,0.5],'to':[0,5,0.5]", "null"},
    {"segment", "'box':{'min':[1,1,1],'max':[2,2,2]},'from':[4,1.5,1.5],'to':[0,1.5,1.5]",
     "{'t':0.5,'distance':2,'point':[2,1.5,1.5],'normal':[1,0,0],'inside':false,'t_exit':0.75}"},
    {"closest_point", B ",'point':[10,55,30]", "[10,55,30]"},
    {"closest_point", B ",'point':[90,80,0]", "[45,60,10]"},
    {"furthest_point", B ",'point':[10,55,30]", "[45,60,10]"},
    {"furthest_point", B ",'point':[90,80,0]", "[5,50,45]"},
    {"distance", B ",'point':[10,55,30]", "0"},
    {"distance", B ",'point':[90,80,0]", "50.24937810560445"},
    {"support_point", B ",'direction':[-1,0,1]", "[5,60,45]"},
    {"plane_side", U ",'plane':{'normal':[2,0,0],'offset':-1}", "1"},
    {"plane_side", U ",'plane':{'normal':[2,0,0],'offset':2}", "0"},
    {"plane_side", U ",'plane':{'normal':[2,0,0],'offset':3}", "-1"},
    {"translate", B ",'by':[10,20,30]", "{'min':[15,70,40],'max':[55,80,75]}"},
    {"scale", B ",'by':[1.5,2,2.5]", "{'min':[7.5,100,25],'max':[67.5,120,112.5]}"},
    {"scale", "'box':" BOX(1, 3) ",'by':[-1,1,1]", BOX(-3, -1)},
    {"scale_from_center", B ",'by':[1.5,2,2.5]", "{'min':[-5,45,-16.25],'max':[55,65,71.25]}"},
    {"transform", B ",'matrix':[0,1,0,0,-1,0,0,0,0,0,1,0,100,0,0,1]",
     "{'min':[40,5,10],'max':[50,45,45]}"},
    {"include", B ",'point':[-10,20,35]", "{'min':[-10,20,10],'max':[45,60,45]}"},
    {"include", B ",'other':{'min':[20,45,5],'max':[55,55,35]}",
     "{'min':[5,45,5],'max':[55,60,45]}"},
    {"intersection", U ",'other':" BOX(1, 2), BOX(1, 1)},
    {"intersection", U ",'other':" BOX(3, 4), "null"},
    {"clamp", B ",'other':{'min':[0,0,20],'max':[10,1,30]}", "{'min':[5,50,20],'max':[10,60,30]}"},
    /* the empty box */
    {"describe", "'box':{'points':[]}",
     "{'min':null,'max':null,'center':null,'size':[0,0,0],'half_extent':[0,0,0],'width':0,'height':"
     "0,'length':0,'outer_radius':0,'outer_radius_sq':0,'inner_radius':0,'inner_radius_sq':0,'"
     "volume':0,'surface_area':0,'empty':true,'has_volume':false}"},
    {"include", "'box':null,'other':" BOX(-2, -1), BOX(-2, -1)},
    {"include", U ",'other':null,'point':null", BOX(0, 1)},
    {"contains", U ",'other':null", "false"},
    {"within", "'box':null,'other':" BOX(0, 1), "false"},
    {"equals", "'box':null,'other':{'points':null}", "true"},
    {"corner", "'box':null,'corner':0", "null"},
    {"closest_point", "'box':null,'point':[0,0,0]", "null"},
    {"distance", "'box':null,'point':[0,0,0]", "null"},
    {"plane_side", "'box':null,'plane':{'normal':[1,0,0],'offset':0}", "null"},
    {"translate", "'box':null,'by':[1,1,1]", "null"},
    /* refusals */
    {"describe", "", "missing_member /box"},
    {"describe", "'box':" BOX(1, 0), "inverted_box /box"},
    {"describe", U ",'by':[1,1,1]", "unknown_member /by"},
    {"within", U ",'point':[0,0,0]", "unknown_member /point"},
    {"within", U, "missing_member /other"},
    {"include", U, "missing_member "},
    {"include", U ",'point':[0,0,0],'other':" BOX(0, 1), "bad_value "},
    {"corner", U ",'corner':8", "bad_value /corner"},
    {"corner", U ",'corner':'top'", "bad_value /corner"},
    {"distance", U ",'point':{'id':'a'}", "unknown_member /point/id"},
    {"transform", U ",'matrix':[1,0,0,5,0,1,0,0,0,0,1,0,0,0,0,1]", "bad_value /matrix"},
    {"transform", U ",'matrix':[1,0,0,0,1,0,0,0,1]", "bad_value /matrix"},
};

START_TEST(each_op_gives_its_result) {
    ck_assert_str_eq(calculate(sums[_i].op, sums[_i].members), sums[_i].answer);
}
END_TEST

START_TEST(slanted_segments_hit) {
    ck_assert_ptr_nonnull(
        strstr(calculate("segment", B ",'from':[35,40,0],'to':[20,70,60]"), "'normal':[0,-1,0]"));
    ck_assert_ptr_nonnull(
        strstr(calculate("segment", B ",'from':[10,20,30],'to':[30,70,35]"), "'t':0.6,"));
}
END_TEST

START_TEST(an_unknown_op_has_no_row) {
    ck_assert_ptr_null(calculator_op_named(TEXT("scale_from")));
}
END_TEST

START_TEST(every_failed_allocation_is_out_of_memory) {
    long spare = 0;
    for (;; spare++) {
        memory_fail_after(spare);
        const char *answer = calculate("describe", B);
        if (!memory_restore()) {
            break;
        }
        ck_assert_str_eq(answer, "out_of_memory");
    }
    ck_assert_int_ge(spare, 2);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("calculator", &tests);
    tcase_add_loop_test(tests, each_op_gives_its_result, 0, ROWS(sums));
    tcase_add_test(tests, slanted_segments_hit);
    tcase_add_test(tests, an_unknown_op_has_no_row);
    tcase_add_test(tests, every_failed_allocation_is_out_of_memory);
    return suite;
}
