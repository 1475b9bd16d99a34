/* Requests as game engines and scripting languages write them. */
#include "proto/base/revision_text.h"
#include "tests/proto/fake_world.h"
#include "tests/support/kept.h"
#include "tests/support/suite.h"

#define XYZ(x, y, z) "{'x':" #x ",'y':" #y ",'z':" #z "}"

/* Each place where a request has a box: what comes before it and after it. The last is an item. */
static const struct {
    const char *op, *before, *after, *pointer;
} box_places[] = {
    {"intersecting", "{'box':", "}", "/box"},
    {"nearest", "{'each':{'box':[" BOX(0, 1) ",", "]}}", "/each/box/1"},
    {"nearest", "{'Each_':{'box':[", "]}}", "/Each_/box/0"},
    {"batch", "{'ops':[{'op':'move','moves':[{'id':'a','box':", "}]},{'op':'get','ids':['a']}]}",
     "/ops/0/moves/0/box"},
    {"PUT", "", "", ""},
};

static const char *ask_with_box(int place, const char *box) {
    return kept_printf(
        "%s", world_ask(box_places[place].op, kept_printf("%s%s%s", box_places[place].before, box,
                                                          box_places[place].after)));
}

/* Each is the box from (2.5, -1, 0.25) to (4.5, 3, 1.25). */
static const char *const boxes[] = {
    "{'min':'(2.5, -1, 0.25)','max':'(4.5, 3.0, 1.25)'}",
    "{'min':[2.5,-1,0.25],'size':[2,4,1]}",
    "{'position':'(2.5, -1.0, 0.25)','size':'(2.0, 4.0, 1.0)'}",
    "'[P: (2.5, -1, 0.25), S: (2, 4, 1)]'",
    "'2.5, -1, 0.25 - 2, 4, 1'",
    "{'center':[3.5,1,0.75],'extents':[1,2,0.5]}",
    "{'m_Center':" XYZ(3.5, 1.0, 0.75) ",'m_Extent':" XYZ(1.0, 2.0, 0.5) "}",
    "{'center':[3.5000002,1,0.75],'size':[2,4,1],'extents':[1,2,0.5],'min':[2.5,-1,0.25],'max':[4."
    "5,3,1.25]}",
    "{'min':" XYZ(2.5, -1, 0.25) ",'max':" XYZ(4.5, 3, 1.25) ",'isValid':1}",
    "{'Min':{'X':2.5,'Y':-1,'Z':0.25},'Max':{'X':4.5,'Y':3,'Z':1.25},'IsValid':true}",
    "{'isBox3':true,'min':" XYZ(2.5, -1, 0.25) ",'max':" XYZ(4.5, 3, 1.25) "}",
    "{'center':[3.5,1,0.75],'size':[2,4,1],'extents':null,'position':null,'isValid':null}",
};

START_TEST(every_form_of_a_box_gives_the_same_answer_everywhere) {
    const bool fits_in_an_item = boxes[_i][0] == '{';
    for (int place = 0; place < ROWS(box_places) - !fits_in_an_item; place++) {
        const char *answer = ask_with_box(place, boxes[_i]);
        ck_assert_int_eq(answer[0], '\'');
        ck_assert_str_eq(answer, ask_with_box(place, "{'min':[2.5,-1,0.25],'max':[4.5,3,1.25]}"));
    }
}
END_TEST

static const struct {
    const char *box, *code, *pointer;
} bad_boxes[] = {
    {"{" SPAN(0, 1) ",'isValid':false}", "bad_value", "/isValid"},
    {"{" SPAN(0, 1) ",'isBox3':0}", "bad_value", "/isBox3"},
    {"{" SPAN(0, 1) ",'isValid':'true'}", "bad_value", "/isValid"},
    {"{" SPAN(0, 1) ",'isValid':1,'is_valid':1}", "unknown_member", "/is_valid"},
    {"{" SPAN(0, 1) ",'size':[1,1,1]}", "bad_value", "/size"},
    {"{" SPAN(0, 1) ",'extents':[1,1,1]}", "bad_value", "/min"},
    {"{" SPAN(0, 2) ",'center':[1,0.5,0.5],'size':[2,1,1],'extents':[2,1,1]}", "bad_value", ""},
    {"{" SPAN(0, 2) ",'center':[1,0.5,0.5],'size':[3,1,1],'extents':[1,0.5,0.5]}", "bad_value", ""},
    {"{'isValid':true}", "missing_member", ""},
    {"{'position':[0,0,0]}", "missing_member", "/size"},
    {"{'position':[0,0,0],'max':[1,1,1]}", "bad_value", "/max"},
    {"{'position':[0,0,0],'min':[0,0,0],'size':[1,1,1]}", "bad_value", "/min"},
    {"{'position':[0,0],'size':[1,1,1]}", "bad_value", "/position"},
    {"{'position':[0,0,0],'size':[1,-1,1]}", "inverted_box", "/size"},
    {"{'min':[1e15,0,0],'size':[1,1,1]}", "bad_value", ""},
    {"{'min':[0,0,0],'size':[1,1,1],'center':[0,0,0]}", "bad_value", "/center"},
    {"{'center':[0,0,0],'extents':[1,1,1],'size':[2,2,2]}", "bad_value", "/size"},
    {"{'m_Center':[0,0,0],'m_Extent':[-1,1,1]}", "inverted_box", "/m_Extent"},
    {"{'m_Extent':[1,1,1]}", "missing_member", "/m_center"},
    {"'[P: (0, 0, 0), S: (1, -1, 1)]'", "bad_value", ""},
    {"'[P: (1e15, 0, 0), S: (1, 1, 1)]'", "bad_value", ""},
    {"'0, 0, 0 - -1, 1, 1'", "bad_value", ""},
    {"'(1, 2, 3)'", "bad_value", ""},
};

START_TEST(a_doubtful_box_is_refused_everywhere) {
    for (int place = 0; place < ROWS(box_places); place++) {
        const char *outer = box_places[place].pointer;
        const bool is_cell = strcmp(box_places[place].op, "nearest") == 0;
        ck_assert_str_eq(ask_with_box(place, bad_boxes[_i].box),
                         kept_printf("%s %s%s", bad_boxes[_i].code, outer,
                                     is_cell ? "" : bad_boxes[_i].pointer));
    }
}
END_TEST

/* A request, and one in the main forms that must get the same answer. */
static const struct {
    const char *op, *body, *usual;
} alike[] = {
    {"get", "{'ids':{}}", "{'ids':[]}"},
    {"batch", "{'ops':{}}", "{'ops':[]}"},
    {"put", "{'items':{ }}", "{'items':[]}"},
    {"within", "{'planes':{},'exclude':{},'also':{},'fields':{}}", "{'planes':[],'fields':[]}"},
    {"within", "{'planes':[],'where':[]}", "{'planes':[],'where':{}}"},
    {"within", "{'planes':[],'where':{'hp':{}}}", "{'planes':[],'where':{'hp':[]}}"},
    {"containing", "{'each':{'point':{}}}", "{'each':{'point':[]}}"},
    {"nearest", "{'point':[9,0,0],'visible':[]}", "{'point':[9,0,0],'visible':{}}"},
    {"hull", "[]", "{}"},
    {"hull", " [ ]\n", "{}"},

    {"nearest", "{'point':'(-1.5, 2e-1, 3)'}", "{'point':[-1.5,0.2,3]}"},
    {"nearest", "{'point':' ( 0.1,-0,1e15 ) '}", "{'point':[0.1,-0,1e15]}"},
    {"nearest", "{'point':{'id':'c','offset':'(0, 4, 0)'}}", "{'point':[5,4.5,0.5]}"},
    {"nearest", "{'each':{'point':['(9, 0, 0)',{'id':'a'},'\\u00280, 7, 0)']}}",
     "{'each':{'point':[[9,0,0],{'id':'a'},[0,7,0]]}}"},
    {"nearest",
     "{'point':{'x':0,'y':-5,'z':0,'normalized':{'x':0,'y':-1,'z':0,'magnitude':1},'magnitude':5,'"
     "sqrMagnitude':'Infinity'}}",
     "{'point':[0,-5,0]}"},
    {"nearest", "{'each':{'point':[{'x':0,'y':-5,'z':0,'magnitude':5}]}}",
     "{'each':{'point':[[0,-5,0]]}}"},
    {"fit", "{'box':" BOX(0, 1) ",'max_distance':9,'down':'(0, -1, 0)'}",
     "{'box':" BOX(0, 1) ",'max_distance':9,'down':[0,-1,0]}"},

    {"batch", "{'ops':[{'op':'hull','at':'101'}],'min_revision':'103'}",
     "{'ops':[{'op':'hull','at':101}]}"},
    {"within", "{'planes':[],'since':'101'}", "{'planes':[],'since':101}"},
    {"within", "{'planes':[],'each':{'at':['101',1.02e+2,null]}}",
     "{'planes':[],'each':{'at':[101,102,null]}}"},
    {"PUT", "{" SPAN(1, 2) ",'revision':1.7985170308485e+15}", "{" SPAN(1, 2) "}"},
};

START_TEST(other_forms_get_the_usual_answer) {
    const char *answer = kept_printf("%s", world_ask(alike[_i].op, alike[_i].body));
    ck_assert_msg(answer[0] == '\'', "%s", answer);
    ck_assert_str_eq(answer, world_ask(alike[_i].op, alike[_i].usual));
}
END_TEST

#define MOVED_BY_9(last_row) "[1,0,0,0, 0,1,0,0, 0,0,1," last_row "]"
#define COPIED "'count':1", WORLD_AT_FIRST " za 9..12"
#define COPY_ZONE(matrix) "{'from':['zone'],'add_prefix':'z','matrix':" matrix "}"

static const exchange exchanges[] = {
    {"PUT", "{" SPAN(1, 2) ",'data':{'l':[],'o':{},'v':'(1, 2, 3)'}}",
     "'id':'b'," SPAN(1, 2) ",'layers':1,'data':{'l':[],'o':{},'v':'(1, 2, 3)'}", NULL},
    {"get", "{'ids':{'1':'a'}}", "bad_value /ids", NULL},
    {"hull", "[{}]", "bad_value ", NULL},
    {"within", "{'planes':[],'where':{'hp':{'a':1}}}", "bad_value /where/hp", NULL},
    {"within", "{'planes':[],'each':[]}", "bad_value /each", NULL},
    {"nearest", "{'point':[]}", "bad_value /point", NULL},
    {"nearest", "{'point':[0,0,0],'magnitude':1}", "unknown_member /magnitude", NULL},
    {"nearest", "{'point':{'x':0,'y':0,'magnitude':1}}", "missing_member /point/z", NULL},
    {"fit", "{'id':'a','max_distance':9,'down':'(0, -1, 1)'}", "bad_value /down", NULL},

    {"hull", "{'at':''}", "bad_value /at", NULL},
    {"hull", "{'at':' 101'}", "bad_value /at", NULL},
    {"hull", "{'at':'-1'}", "bad_value /at", NULL},
    {"hull", "{'min_revision':'9007199254740992'}", "bad_value /min_revision", NULL},
    {"nearest", "{'point':[0,0,0],'limit':'1'}", "bad_value /limit", NULL},

    {"merge_sets", COPY_ZONE("{'elements':" MOVED_BY_9("0, 9,0,0,1") "}"), COPIED},
    {"merge_sets", COPY_ZONE(MOVED_BY_9("0, 9,0,0,0.9999999999999999")), COPIED},
    {"merge_sets", COPY_ZONE(MOVED_BY_9("-1e-6, 9,0,0,0.999999")), COPIED},
    {"merge_sets", COPY_ZONE(MOVED_BY_9("2e-6, 9,0,0,1")), "bad_value /matrix", NULL},
    {"merge_sets", COPY_ZONE("{'elements':" MOVED_BY_9("0, 9,0,0,2") "}"), "bad_value /matrix",
     NULL},
    {"merge_sets", COPY_ZONE("{'elements':{'elements':[]}}"), "bad_value /matrix/elements", NULL},
};

START_TEST(requests_are_answered) {
    world_check(&exchanges[_i]);
}
END_TEST

START_TEST(a_refused_last_row_is_quoted_exactly) {
    world_ask("merge_sets", COPY_ZONE(MOVED_BY_9("0, 9,0,0,1.0000011")));
    ck_assert_ptr_nonnull(strstr(world.error.detail, "not 0 0 0 1.0000011;"));
}
END_TEST

START_TEST(text_that_is_no_vector_is_refused) {
    const char *const texts[] = {
        "",
        "(",
        "()",
        "1, 2, 3",
        "(1, 2)",
        "(1, 2, 3",
        "(1, 2, 3, 4)",
        "(1, 2, 3)x",
        "(1 2 3)",
        "(1,5, 2,0, 3,0)",
        "(nan, 0, 0)",
        "(0, -inf, 0)",
        "(0, 0, 2e15)",
        "(1e999, 0, 0)",
        "(0x1, 0, 0)",
        "(1, 2, 3)\\u0000",
    };
    for (int i = 0; i < ROWS(texts); i++) {
        ck_assert_str_eq(world_ask("nearest", kept_printf("{'point':'%s'}", texts[i])),
                         "bad_value /point");
    }
}
END_TEST

static const struct {
    const char *op, *before, *after, *pointer;
} revision_places[] = {
    {"hull", "{'at':", "}", "/at"},
    {"hull", "{'min_revision':", "}", "/min_revision"},
    {"restore", "{'at':", "}", "/at"},
    {"pairs", "{'since':", "}", "/since"},
    {"batch", "{'ops':[],'min_revision':", "}", "/min_revision"},
    {"within", "{'planes':[],'each':{'at':[101,", "]}}", "/each/at/1"},
    {"within", "{'planes':[],'each_':{'at':[", "]}}", "/each_/at/0"},
};

static bool is_refused_as_rounded(int place, const char *revision) {
    world.error.detail[0] = '\0';
    const char *answer =
        world_ask(revision_places[place].op, kept_printf("%s%s%s", revision_places[place].before,
                                                         revision, revision_places[place].after));
    return strcmp(answer, kept_printf("bad_value %s", revision_places[place].pointer)) == 0 &&
           strstr(world.error.detail, "revisions=string");
}

START_TEST(only_a_rounded_revision_is_refused_as_one) {
    const char *const rounded[] = {"1.7985170308485e+15", "'1.7985170308485e+15'", "1.7982e+15",
                                   "2e+15", "1.7985170308485e+015"};
    const char *const exact[] = {"1798517030848500",      "'1798517030848500'",
                                 "1798517030848500.0",    "1.7985170308485E15",
                                 "1.7985170308485E+15",   "1.7985170308485e15",
                                 "1.798517030848500e+15", "1.79851703084851e+15",
                                 "1.798517030848512e+15", "17985170308485e+2"};
    for (int i = 0; i < ROWS(rounded); i++) {
        ck_assert_msg(is_refused_as_rounded(_i, rounded[i]), "%s", rounded[i]);
    }
    for (int i = 0; i < ROWS(exact); i++) {
        ck_assert_msg(!is_refused_as_rounded(_i, exact[i]), "%s", exact[i]);
    }
}
END_TEST

START_TEST(whatever_printf_rounds_is_known_as_rounded) {
    problem error;
    for (int64_t revision = 100000000000000; revision < 1LL << 53; revision += revision / 97) {
        const char *text = kept_printf("%.14g", (double)revision);
        ck_assert_msg(!revision_text_check_unrounded(aabb_text_of(text), &error), "%s", text);
        text = kept_printf("%.17g", (double)revision);
        ck_assert_msg(revision_text_check_unrounded(aabb_text_of(text), &error), "%s", text);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("engine json", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, every_form_of_a_box_gives_the_same_answer_everywhere, 0,
                        ROWS(boxes));
    tcase_add_loop_test(tests, a_doubtful_box_is_refused_everywhere, 0, ROWS(bad_boxes));
    tcase_add_loop_test(tests, other_forms_get_the_usual_answer, 0, ROWS(alike));
    tcase_add_loop_test(tests, requests_are_answered, 0, ROWS(exchanges));
    tcase_add_test(tests, a_refused_last_row_is_quoted_exactly);
    tcase_add_test(tests, text_that_is_no_vector_is_refused);
    tcase_add_loop_test(tests, only_a_rounded_revision_is_refused_as_one, 0, ROWS(revision_places));
    tcase_add_test(tests, whatever_printf_rounds_is_known_as_rounded);
    return suite;
}
