/* Tries every way of naming a set with a token that may not see it. The routes, and the members
 * that hold a set's name, come from the OpenAPI document, so new ones are tried without a change
 * here.
 *
 * The sets of the document's examples exist twice, as red.yard and red.props and as blue.yard and
 * blue.props. The token `red` sees the first two. */
#include "tests/api/events.h"
#include "tests/api/fixture.h"

#include <ctype.h>

#define RED "Authorization: Bearer secret-red"
#define BLUE "Authorization: Bearer secret-blue"
#define ALL "Authorization: Bearer secret-all"
#define FORBIDDEN "{'code':'forbidden'}"
#define SLOT "@"

enum {
    MAX_SLOTS = 64
};

/* The first exists. No reply to `red` may tell it from the others. */
static const char *const hidden_names[] = {
    "blue.props", "blue.none", "red", "RED.props", "red-props", "xred.props", NULL,
};

static const cJSON *document;
static const char *blue_before;

static reply call_with(const char *const *headers, const char *line, const char *body) {
    return client_send(served,
                       (request){line, body ? aabb_text_of(body) : (aabb_text){0}, headers});
}

static reply as_red(const char *line, const char *body) {
    return call_with(LIST(RED), line, body);
}

/* NULL if any step of the way is missing. */
static const cJSON *at(const cJSON *json, const char *const *names) {
    for (; *names; names++) {
        json = cJSON_GetObjectItemCaseSensitive(json, *names);
    }
    return json;
}

static const char *printed(const cJSON *json) {
    return json ? keep(cJSON_PrintUnformatted(json)) : NULL;
}

static const cJSON *json_body_of(const cJSON *operation) {
    return at(operation, LIST("requestBody", "content", "application/json"));
}

/* NULL if it has none. */
static const cJSON *example_of(const cJSON *operation) {
    const cJSON *body = json_body_of(operation);
    const cJSON *several = at(body, LIST("examples"));
    return several ? at(several->child, LIST("value")) : at(body, LIST("example"));
}

static void fill_sets(const char *token, const char *prefix) {
    const cJSON *forms = at(document, LIST("components", "requestBodies", "Bulk", "content"));
    const char *const bodies[][2] = {
        {"yard", printed(at(forms, LIST("application/json", "example")))},
        {"props", at(forms, LIST("application/x-ndjson", "example"))->valuestring},
    };
    for (size_t i = 0; i < 2; i++) {
        const char *line = kept_printf("PUT /v1/sets/%s%s/boxes", prefix, bodies[i][0]);
        ck_assert_int_eq(call_with(LIST(token), line, bodies[i][1]).status, 200);
    }
}

static const char *blue_state(void) {
    return kept_printf("%s%s", call_with(LIST(BLUE), "GET /v1/sets/blue.yard", NULL).body,
                       call_with(LIST(BLUE), "GET /v1/sets/blue.props", NULL).body);
}

static void start(void) {
    static const char *const flags[] = {"--memory", "--tokens-file", "tokens", NULL};
    scratch_file("tokens",
                 aabb_text_of(kept_json(
                     "{'name':'red','token':'secret-red','prefix':'red.','write':true}\n"
                     "{'name':'blue','token':'secret-blue','prefix':'blue.','write':true}\n"
                     "{'name':'guest','token':'secret-guest','prefix':'red.'}\n"
                     "{'name':'all','token':'secret-all'}\n")));
    served = daemon_start(flags, NULL);
    document = call("GET /openapi.json", NULL).json;
    fill_sets(RED, "red.");
    fill_sets(BLUE, "blue.");
    blue_before = blue_state();
}

static void stop(void) {
    ck_assert_str_eq(blue_state(), blue_before);
    assert_reply_has(call_with(LIST(ALL), "GET /v1/sets", NULL),
                     "{'sets':[{'name':'blue.props'},{'name':'blue.yard'},{'name':'red.props'},"
                     "{'name':'red.yard'}]}");
    daemon_stop(served);
}

static const char *line_of(const cJSON *path, const cJSON *operation, const char *set) {
    char *method = kept_copy(aabb_text_of(operation->string));
    for (char *letter = method; *letter; letter++) {
        *letter = (char)toupper(*letter);
    }
    return kept_printf("%s %s", method,
                       kept_replace(kept_replace(path->string, "{set}", set), "{id}", "barrel"));
}

static void assert_path_is_forbidden(const cJSON *path, const cJSON *operation) {
    const char *body = printed(example_of(operation));
    const char *line = line_of(path, operation, hidden_names[0]);
    bool is_get = strcmp(operation->string, "get") == 0;
    reply refusal = as_red(line, body);
    assert_problem(refusal, 403, FORBIDDEN);

    const char *const *other_lines =
        LIST(line_of(path, operation, "%62lue%2Eprops"),
             kept_printf("%s?%s_revision=9000000000000000", line, is_get ? "min" : "if"));
    for (; *other_lines; other_lines++) {
        ck_assert_str_eq(as_red(*other_lines, body).body, refusal.body);
    }
    for (const char *const *name = hidden_names; *name; name++) {
        ck_assert_str_eq(as_red(line_of(path, operation, *name), body).body, refusal.body);
    }
    const char *const *headers =
        LIST(RED, "Idempotency-Key: k", "If-None-Match: *", "Last-Event-ID: 1");
    ck_assert_str_eq(call_with(headers, line, "{malformed").body, refusal.body);
    assert_problem(as_red(line_of(path, operation, "red.x%2F..%2Fblue.props"), body), 400,
                   "{'code':'bad_value'}");

    raw_client client = raw_connect(served);
    raw_send(client, raw_request(kept_replace(line, " /", " http://localhost/"), RED "\r\n", NULL));
    ck_assert_str_eq(raw_read_reply(client).body, refusal.body);
    if (is_get) {
        raw_send(client, raw_request(kept_replace(line, "GET ", "HEAD "), RED "\r\n", NULL));
        ck_assert_int_eq(raw_read_head(client).status, 403);
    }
    raw_close(client);
}

START_TEST(in_a_path) {
    int count = 0;
    for (const cJSON *path = at(document, LIST("paths"))->child; path; path = path->next) {
        for (const cJSON *operation = path->child; operation; operation = operation->next) {
            if (strstr(path->string, "{set}") && cJSON_IsObject(operation)) {
                assert_path_is_forbidden(path, operation);
                count++;
            }
        }
    }
    ck_assert_int_gt(count, 25);
    assert_reply_has(as_red("GET /v1/sets/%72ed%2Eprops", NULL), "{'name':'red.props'}");
}
END_TEST

/* Values of a schema, one for each place where it has a set's name, with SLOT in that place. */
typedef struct slots {
    const char *value[MAX_SLOTS];
    size_t count;
} slots;

static void find_slots(const cJSON *schema, const char *before, const char *after, slots *found) {
    const char *reference = cJSON_GetStringValue(at(schema, LIST("$ref")));
    const char *name = reference ? strrchr(reference, '/') + 1 : NULL;
    if (name && strcmp(name, "SetName") == 0) {
        ck_assert_uint_lt(found->count, MAX_SLOTS);
        found->value[found->count++] = kept_printf("%s\"" SLOT "\"%s", before, after);
    } else if (name && strcmp(name, "Step") != 0) { /* each op is also tried as a step */
        find_slots(at(document, LIST("components", "schemas", name)), before, after, found);
    }
    const cJSON *part;
    for (const char *const *keyword = LIST("allOf", "anyOf", "oneOf"); *keyword; keyword++) {
        cJSON_ArrayForEach(part, at(schema, LIST(*keyword))) {
            find_slots(part, before, after, found);
        }
    }
    cJSON_ArrayForEach(part, at(schema, LIST("properties"))) {
        find_slots(part, kept_printf("%s{\"%s\":", before, part->string), kept_printf("}%s", after),
                   found);
    }
    if ((part = at(schema, LIST("items")))) {
        find_slots(part, kept_printf("%s[", before), kept_printf("]%s", after), found);
    }
}

/* The example, with the one member of `slot` in place of any of that name and of its own `also`.
 * `visible` gets the eye that it may need. */
static const char *with_slot(const cJSON *example, const char *slot) {
    const cJSON *added = json_parse_kept(slot)->child;
    cJSON *copy = cJSON_Duplicate(example, true);
    cJSON_DeleteItemFromObjectCaseSensitive(copy, added->string);
    cJSON_DeleteItemFromObjectCaseSensitive(copy, "also");
    cJSON_AddItemToObject(copy, added->string, cJSON_Duplicate(added, true));
    cJSON *visible = cJSON_GetObjectItemCaseSensitive(copy, "visible");
    if (visible) {
        cJSON_AddItemToObject(visible, "from", cJSON_CreateIntArray((const int[]){0, 0, 0}, 3));
    }
    const char *text = printed(copy);
    cJSON_Delete(copy);
    return text;
}

/* The body works with a set of the token's own, so nothing but the name gets it refused. */
static void assert_slot_is_forbidden(const char *line, const char *body, int status) {
    fill_sets(RED, "red.");
    reply allowed = as_red(line, kept_replace(body, SLOT, "red.props"));
    ck_assert_msg(allowed.status == 200 && !strstr(allowed.body, "\"error\""), "%s %s: %s", line,
                  body, allowed.body);
    for (const char *const *name = hidden_names; *name; name++) {
        reply got = as_red(line, kept_replace(body, SLOT, *name));
        ck_assert_msg(got.status == status && strstr(got.body, "\"code\":\"forbidden\"") &&
                          !strstr(got.body, "barrel"),
                      "%s %s with %s: %s", line, body, *name, got.body);
    }
}

static void assert_member_is_forbidden(const cJSON *path, const char *body) {
    const char *batch = "POST /v1/sets/red.yard/batch";
    const char *step = kept_printf("\"op\":\"%s\",%s", strrchr(path->string, '/') + 1, body + 1);
    assert_slot_is_forbidden(line_of(path, path->child, "red.yard"), body, 403);
    assert_slot_is_forbidden(batch, kept_printf("{\"ops\":[{%s]}", step), 403);
    assert_slot_is_forbidden(batch, kept_printf("{\"ops\":[{\"optional\":true,%s]}", step), 200);
}

START_TEST(in_a_body) {
    size_t count = 0;
    for (const cJSON *path = at(document, LIST("paths"))->child; path; path = path->next) {
        for (const cJSON *operation = path->child; operation; operation = operation->next) {
            slots found = {.count = 0};
            find_slots(at(json_body_of(operation), LIST("schema")), "", "", &found);
            for (size_t i = 0; i < found.count; i++, count++) {
                assert_member_is_forbidden(path, with_slot(example_of(operation), found.value[i]));
            }
        }
    }
    ck_assert_uint_ge(count, 16);
}
END_TEST

START_TEST(after_a_set_of_its_own_or_in_another_spelling) {
    const char *const *bodies = LIST("{'point':[0,0,0],'also':['red.props','blue.props']}",
                                     "{'point':[0,0,0],'Also':['\\u0062lue.props']}",
                                     "{'point':[0,0,0],'mask':0,'also':['blue.props']}");
    for (; *bodies; bodies++) {
        assert_problem(as_red("POST /v1/sets/red.yard/nearest", kept_json(*bodies)), 403,
                       FORBIDDEN);
    }
}
END_TEST

START_TEST(as_the_other_set_of_pairs) {
    assert_problem(as_red("POST /v1/sets/red.yard/pairs", kept_json("{'other_set':'blue.props'}")),
                   403, FORBIDDEN);
    ck_assert_int_eq(
        as_red("POST /v1/sets/red.yard/pairs", kept_json("{'other_set':'red.props'}")).status, 200);
}
END_TEST

static int watch_status(const char *json) {
    event_stream stream =
        events_request(served, raw_request("POST /v1/sets/red.yard/watch", RED "\r\n", json));
    raw_close(stream.client);
    return stream.head.status;
}

START_TEST(in_a_watch) {
    ck_assert_int_eq(watch_status("{'op':'containing','point':[1,0,3]}"), 200);
    int status = watch_status("{'op':'containing','point':[1,0,3],'also':['blue.props']}");
    ck_assert_int_ge(status, 400);
    ck_assert_int_eq(watch_status("{'op':'containing','point':[1,0,3],'also':['blue.none']}"),
                     status);
}
END_TEST

/* Lists, stats, metrics and whatever else can be had without naming a set. */
START_TEST(by_asking_about_all_sets) {
    for (const cJSON *path = at(document, LIST("paths"))->child; path; path = path->next) {
        const cJSON *operation = at(path, LIST("get"));
        if (!operation || strchr(path->string, '{') || at(operation, LIST("security"))) {
            continue;
        }
        const char *line = line_of(path, operation, "");
        reply got = as_red(line, NULL);
        if (strcmp(path->string, "/metrics") == 0) {
            assert_problem(got, 403, FORBIDDEN);
        } else {
            assert_reply_has(got, "{'sets':[{'name':'red.props'},{'name':'red.yard'}]}");
        }
        ck_assert_int_eq(call_with(LIST(ALL), line, NULL).status, 200);
    }
}
END_TEST

START_TEST(by_another_tokens_key) {
    const char *key = "Idempotency-Key: tick-1";
    const char *nothing = "{\"items\":[]}";
    reply first = call_with(LIST(BLUE, key), "POST /v1/sets/blue.yard/put", nothing);
    blue_before = blue_state();
    assert_problem(call_with(LIST(RED, key), "POST /v1/sets/blue.yard/put", nothing), 403,
                   FORBIDDEN);
    assert_reply(call_with(LIST(RED, key), "POST /v1/sets/red.yard/put", nothing), "{'count':0}");
    ck_assert_str_eq(call_with(LIST(BLUE, key), "POST /v1/sets/blue.yard/put", nothing).body,
                     first.body);
}
END_TEST

START_TEST(after_another_token_on_one_connection) {
    raw_client client = raw_connect(served);
    const char *const tokens[] = {ALL "\r\n", RED "\r\n", BLUE "\r\n", RED "\r\n"};
    for (size_t i = 0; i < 4; i++) {
        raw_send(client, raw_request("GET /v1/sets/blue.props/boxes/barrel", tokens[i], NULL));
        ck_assert_int_eq(raw_read_reply(client).status, i % 2 ? 403 : 200);
    }
    raw_close(client);
}
END_TEST

START_TEST(a_prefix_gives_no_right_to_write) {
    const char *const *guest = LIST("Authorization: Bearer secret-guest");
    assert_reply_has(call_with(guest, "GET /v1/sets/red.props", NULL), "{'count':1}");
    assert_problem(call_with(guest, "DELETE /v1/sets/red.props", NULL), 403, FORBIDDEN);
    assert_problem(call_with(guest, "POST /v1/sets/red.props/put", "{\"items\":[]}"), 403,
                   FORBIDDEN);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("prefix", &tests);
    tcase_add_checked_fixture(tests, start, stop);
    tcase_add_test(tests, in_a_path);
    tcase_add_test(tests, in_a_body);
    tcase_add_test(tests, after_a_set_of_its_own_or_in_another_spelling);
    tcase_add_test(tests, as_the_other_set_of_pairs);
    tcase_add_test(tests, in_a_watch);
    tcase_add_test(tests, by_asking_about_all_sets);
    tcase_add_test(tests, by_another_tokens_key);
    tcase_add_test(tests, after_another_token_on_one_connection);
    tcase_add_test(tests, a_prefix_gives_no_right_to_write);
    return suite;
}
