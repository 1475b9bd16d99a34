#include "proto/call/set_info.h"
#include "proto/json/item.h"
#include "proto/json/placeholders.h"
#include "tests/proto/fake_world.h"
#include "tests/support/suite.h"

#include <stdlib.h>

static problem error;
static size_t fault_offset;

/* The item as it would be returned, or the problem. */
static const char *echo(const char *json) {
    arena memory = {0};
    sent_item sent;
    buffer out = {0};
    bool parsed = item_parse(with_double_quotes(json), &memory, &sent, &fault_offset, &error);
    if (parsed) {
        const aabb_item item = sent_item_at(&sent, 1000);
        item_write_members(&out, &item);
    }
    const char *answer = parsed ? with_single_quotes(buffer_text(&out)) : answer_of_problem(&error);
    buffer_free(&out);
    arena_free(&memory);
    return answer;
}

#define UNIT SPAN(0, 1)
#define PLAIN "'id':'a'," UNIT ",'layers':1"

static const struct {
    const char *json, *answer;
} items[] = {
    /* boxes and vectors */
    {"{" PLAIN "}", PLAIN},
    {"{'id':'a','center':[0.5,0.5,0.5],'half_extent':[0.5,0.5,0.5]}", PLAIN},
    {"{'id':'a','center':[0.5,0.5,0.5],'size':[1,1,1],'min':null,'points':null}", PLAIN},
    {"{'id':'a','points':[[1,0,1],{'x':0,'y':1,'z':0}]}", PLAIN},
    {"{'ID':'a','Center':{'Z':0.5,'Y':0.5,'X':0.5},'halfExtent':[0.5,0.5,0.5]}", PLAIN},
    {"{'_id':'a'," UNIT ",'revision':7,'layers':null,'data':null}", PLAIN},
    {"{'id':'a','min':[-1e15,-0.0,0.1],'max':[1e15,0,0.1]}",
     "'id':'a','min':[-1000000000000000,-0,0.1],'max':[1000000000000000,0,0.1],'layers':1"},
    {"{'id':'a'," SPAN(2, 1) "}", "inverted_box "},
    {"{'id':'a','center':[1,1,1],'Size':[1,-1e-300,1]}", "inverted_box /Size"},
    {"{'id':'a','center':[1e15,0,0],'size':[2,2,2]}", "bad_value "},
    {"{'id':'a'," SPAN(0, 1e999) "}", "bad_value /max/0"},
    {"{'id':'a'," SPAN(-1e200, 1) "}", "bad_value /min/0"},
    {"{'id':'a','min':[0,0],'max':[1,1,1]}", "bad_value /min"},
    {"{'id':'a','min':[0,0,0,0],'max':[1,1,1]}", "bad_value /min"},
    {"{'id':'a','min':0,'max':[1,1,1]}", "bad_value /min"},
    {"{'id':'a','min':[0,null,0],'max':[1,1,1]}", "bad_value /min/1"},
    {"{'id':'a','Min':{'x':0,'y':0},'max':[1,1,1]}", "missing_member /Min/z"},
    {"{'id':'a','min':{'x':0,'y':0,'z':0,'w':1},'max':[1,1,1]}", "unknown_member /min/w"},
    {"{'id':'a','min':[0,0,0]}", "missing_member /max"},
    {"{'id':'a','size':[0,0,0]}", "missing_member /center"},
    {"{'id':'a','center':[0,0,0]}", "missing_member "},
    {"{'id':'a'}", "missing_member "},
    {"{" PLAIN ",'center':[0,0,0]}", "bad_value /center"},
    {"{'id':'a','center':[0,0,0],'size':[1,1,1],'half_extent':[1,1,1]}", "bad_value "},
    {"{'id':'a','points':[]}", "bad_value /points"},
    {"{'id':'a','points':null}", "bad_value /points"},
    /* members */
    {"[1]", "bad_value "},
    {"{" PLAIN ",'a/b~':null}", "unknown_member /a~1b~0"},
    {"{" PLAIN ",'MIN':[0,0,0]}", "unknown_member /MIN"},
    {"{" PLAIN ",'data\\u0000x':1}", "unknown_member /data" JSON_NUL "x"},
    /* deadlines */
    {"{" PLAIN ",'ttlMs':5}", PLAIN ",'expires_at_ms':1005"},
    {"{" PLAIN ",'ttl_ms':1e15}", PLAIN ",'expires_at_ms':1000000000001000"},
    {"{" PLAIN ",'ttl_ms':null,'expires_at_ms':5}", PLAIN ",'expires_at_ms':5"},
    {"{" PLAIN ",'expires_at_ms':9007199254740991}", PLAIN ",'expires_at_ms':9007199254740991"},
    {"{" PLAIN ",'ttl_ms':0}", "bad_value /ttl_ms"},
    {"{" PLAIN ",'ttl_ms':1.5}", "bad_value /ttl_ms"},
    {"{" PLAIN ",'ttl_ms':1000000000000001}", "bad_value /ttl_ms"},
    {"{" PLAIN ",'expires_at_ms':0}", "bad_value /expires_at_ms"},
    {"{" PLAIN ",'expires_at_ms':9007199254740992}", "bad_value /expires_at_ms"},
    {"{" PLAIN ",'ttl_ms':5,'expires_at_ms':5}", "bad_value "},
    /* ids */
    {"{'id':-9007199254740991," UNIT "}", "'id':'-9007199254740991'," UNIT ",'layers':1"},
    {"{'id':-0.0," UNIT "}", "'id':'0'," UNIT ",'layers':1"},
    {"{'id':'\\u00e9\\\\'," UNIT "}", "'id':'\xC3\xA9\\\\'," UNIT ",'layers':1"},
    {"{'id':9007199254740992," UNIT "}", "bad_value /id"},
    {"{'id':1.5," UNIT "}", "bad_value /id"},
    {"{'id':''," UNIT "}", "bad_value /id"},
    {"{'id':'..'," UNIT "}", "bad_value /id"},
    {"{'id':'a\\n'," UNIT "}", "bad_value /id"},
    {"{'id':'a\\u0000b'," UNIT "}", "bad_value /id"},
    {"{'Id':null," UNIT "}", "missing_member /Id"},
    {"{" UNIT "}", "missing_member /id"},
    /* layers */
    {"{'id':'a'," UNIT ",'layers':-1}", "'id':'a'," UNIT ",'layers':4294967295"},
    {"{'id':'a'," UNIT ",'layers':0}", "'id':'a'," UNIT ",'layers':0"},
    {"{'id':'a'," UNIT ",'layers':4294967296}", "bad_value /layers"},
    {"{'id':'a'," UNIT ",'layers':-2147483649}", "bad_value /layers"},
    {"{'id':'a'," UNIT ",'layers':1.5}", "bad_value /layers"},
    /* data */
    {"{" PLAIN ",'data':{ 'B':[1.0, 0.1, {}, [], null, true], 'b':'[', 'b':false }}",
     PLAIN ",'data':{'B':[1,0.1,{},[],null,true],'b':'[','b':false}"},
    {"{" PLAIN ",'data':{'\\u0000':'a\\u0000\\u0000b\\\\u0000'}}",
     PLAIN ",'data':{'\\u0000':'a\\u0000\\u0000b\\\\u0000'}"},
    {"{" PLAIN ",'data':''}", PLAIN ",'data':''"},
    {"{" PLAIN ",'data':9007199254740991}", PLAIN ",'data':9007199254740991"},
    {"{" PLAIN ",'data':{'user':[-9007199254740993]}}", "bad_value /data/user/0"},
    {"{" PLAIN ",'data':1e999}", "bad_value /data"},
};

START_TEST(items_are_normalised_or_refused) {
    ck_assert_str_eq(echo(items[_i].json), items[_i].answer);
}
END_TEST

static const struct {
    const char *json, *detail;
} details[] = {
    {"{'id':'a'," SPAN(2.5, 1) "}", "min is above max on x: 2.5 > 1"},
    {"{'id':'a','min':[0,'1',0],'max':[1,1,1]}",
     "expected a number of magnitude at most 1e15, not \"1\""},
    {"{'id':'a'," UNIT ",'Layers':[1,2]}",
     "\"Layers\" must be 32 bits, as a whole number, not an array of 2"},
    {"{" PLAIN ",'Min':1}", "member \"Min\" repeats \"min\""},
    {"{'id':'a','min':{'r':0},'max':[1,1,1]}", "unknown member \"r\"; allowed here: x, y, z"},
    {"{'id':'\\u0000'," UNIT "}", "an id cannot hold the control character \\u0000"},
};

START_TEST(details_name_the_value) {
    echo(details[_i].json);
    ck_assert_str_eq(error.detail, details[_i].detail);
}
END_TEST

START_TEST(a_syntax_error_has_an_offset) {
    ck_assert_str_eq(echo("{'id':'a',}"), "bad_json");
    ck_assert_uint_eq(fault_offset, 9);
}
END_TEST

START_TEST(data_is_measured_as_compact_text) {
    enum {
        ZEROS = (AABB_DATA_MAX_BYTES - 4) / 2
    };
    char *fits = repeated("{" PLAIN ",'data':[10,", "  0", ZEROS, "]}");
    char *over = repeated("{" PLAIN ",'data':[100,", "0", ZEROS, "]}");
    ck_assert_uint_eq(strlen(echo(fits)), strlen(PLAIN ",'data':") + AABB_DATA_MAX_BYTES);
    ck_assert_str_eq(echo(over), "too_large /data");
    free(fits);
    free(over);
}
END_TEST

static const struct {
    const char *json, *failure;
    set_options_change change;
} options[] = {
    {"", NULL, {0}},
    {"{'Durable':true,'history':null}", NULL, {.has_durable = true, .to.durable = true}},
    {"{'durable':false,'history':0}", NULL, {.has_durable = true, .has_history = true}},
    {"{'durable':1}", "bad_value /durable", {0}},
    {"{'history':65536}", NULL, {.has_history = true, .to.history = 65536}},
    {"{'history':-1}", "bad_value /history", {0}},
    {"{'history':65537}", "too_large /history", {0}},
    {"{'checkpoint_ms':0,'durable':true}",
     NULL,
     {.has_durable = true, .has_checkpoint = true, .to.durable = true}},
    {"{'checkpointMs':100}", NULL, {.has_checkpoint = true, .to.checkpoint_ms = 100}},
    {"{'checkpoint_ms':99}", "bad_value /checkpoint_ms", {0}},
    {"{'checkpoint_ms':-1}", "bad_value /checkpoint_ms", {0}},
    {"{'checkpoint_ms':4294967396}", "bad_value /checkpoint_ms", {0}},
    {"{'checkpoint_ms':100,'durable':true}", "bad_value /checkpoint_ms", {0}},
    {"{'name':'x'}", "unknown_member /name", {0}},
};

START_TEST(set_options_name_what_changes) {
    arena memory = {0};
    set_options_change got;
    bool decoded = set_options_decode(with_double_quotes(options[_i].json), &memory, &got, &error);
    arena_free(&memory);
    ck_assert_pstr_eq(decoded ? NULL : answer_of_problem(&error), options[_i].failure);
    const set_options_change *wanted = &options[_i].change;
    ck_assert(!decoded ||
              (got.has_durable == wanted->has_durable && got.has_history == wanted->has_history &&
               got.has_checkpoint == wanted->has_checkpoint &&
               set_options_equal(got.to, wanted->to)));
}
END_TEST

START_TEST(an_empty_set_has_no_bounds) {
    aabb_set *set = aabb_set_new(1);
    const aabb_version *version = aabb_set_pin(set);
    buffer out = {0};
    set_info_write(&out, (json_style){0}, TEXT("s"), (set_options){.durable = true}, version,
                   1798200000000000);
    ck_assert_str_eq(with_single_quotes(buffer_text(&out)),
                     "{'name':'s','count':0,'bounds':null,'revision':1798200000000000,"
                     "'durable':true,'history':0}");
    buffer_free(&out);
    aabb_version_unpin(version);
    aabb_set_free(set);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("values", &tests);
    tcase_add_loop_test(tests, items_are_normalised_or_refused, 0, ROWS(items));
    tcase_add_loop_test(tests, details_name_the_value, 0, ROWS(details));
    tcase_add_test(tests, a_syntax_error_has_an_offset);
    tcase_add_test(tests, data_is_measured_as_compact_text);
    tcase_add_loop_test(tests, set_options_name_what_changes, 0, ROWS(options));
    tcase_add_test(tests, an_empty_set_has_no_bounds);
    return suite;
}
