/* Holds proto/openapi.json to its descriptors and to the router. tests/clients tries it on a
 * daemon. */
#include "proto/http/route.h"
#include "proto/openapi/document.h"
#include "proto/openapi/layout.h"
#include "proto/openapi/writer.h"
#include "proto/schema/scalars.h"
#include "tests/support/suite.h"

#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>

static char *saved;

static void read_saved(void) {
    FILE *file = fopen("proto/openapi.json", "r");
    ck_assert_ptr_nonnull(file);
    size_t room = 0;
    saved = NULL;
    ck_assert_int_gt(getdelim(&saved, &room, '\0', file), 0);
    fclose(file);
}

static void free_saved(void) {
    free(saved);
}

START_TEST(the_saved_document_is_what_the_descriptors_give) {
    buffer made = {0};
    problem error;
    ck_assert_msg(openapi_write(&made, &error), "%s", error.detail);
    ck_assert_msg(aabb_text_equals(buffer_text(&made), aabb_text_of(saved)),
                  "proto/openapi.json is out of date; run make openapi");
    buffer_free(&made);
}
END_TEST

/* Marks the routes of one path, which must have just the methods that the daemon allows. */
static void visit_path(const cJSON *item, bool *seen) {
    static const struct {
        const char *name;
        http_method method;
    } methods[] = {
        {"get", METHOD_GET}, {"post", METHOD_POST}, {"put", METHOD_PUT}, {"delete", METHOD_DELETE}};
    char target[64];
    snprintf(target, sizeof target, "%s", item->string);
    for (char *brace; (brace = strpbrk(target, "{}"));) {
        *brace = '_';
    }
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        route found;
        problem error;
        bool routed = route_find(methods[i].method, aabb_text_of(target), &found, &error);
        const cJSON *operation = cJSON_GetObjectItem(item, methods[i].name);
        ck_assert_msg(routed == (operation != NULL), "%s %s", methods[i].name, item->string);
        if (routed) {
            seen[route_label(&found)] = true;
            ck_assert_msg(route_rows[found.kind].open == cJSON_HasObjectItem(operation, "security"),
                          "the security of %s", item->string);
        }
    }
}

START_TEST(the_paths_are_the_routes) {
    bool seen[128] = {[ROUTE_NONE] = true, [ROUTE_PREFLIGHT] = true};
    ck_assert_uint_le(route_label_count(), sizeof seen / sizeof *seen);
    cJSON *document = cJSON_Parse(saved);
    const cJSON *paths = cJSON_GetObjectItem(document, "paths");
    for (const cJSON *item = paths ? paths->child : NULL; item; item = item->next) {
        visit_path(item, seen);
    }
    cJSON_Delete(document);
    for (size_t label = 0; label < route_label_count(); label++) {
        ck_assert_msg(seen[label], "no path leads to %s", route_label_name(label));
    }
}
END_TEST

START_TEST(two_types_cannot_share_a_name) {
    const value_type other = {.kind = VALUE_BOOLEAN, .name = id_type.name};
    problem error = {0};
    api_writer writer = {.error = &error};
    api_add_component(&writer, (component){.name = id_type.name, .type = &id_type});
    api_add_component(&writer, (component){.name = id_type.name, .type = &id_type});
    ck_assert_int_eq(error.kind, PROBLEM_NONE);
    api_add_component(&writer, (component){.name = other.name, .type = &other});
    ck_assert_str_eq(error.detail, "two types are named Id");
    buffer_free(&writer.components);
}
END_TEST

START_TEST(the_layout_breaks_only_what_is_too_long) {
    buffer compact = {0};
    buffer expected = {0};
    buffer laid_out = {0};
    buffer_printf(&compact, "{\"a\":[1,{}],\"b\":[\"%090d\",\"\\\",{:\"]}", 0);
    buffer_printf(&expected,
                  "{\n  \"a\": [1, {}],\n  \"b\": [\n    \"%090d\",\n    \"\\\",{:\"\n  ]\n}\n", 0);
    layout_json(&laid_out, buffer_text(&compact));
    ck_assert_msg(aabb_text_equals(buffer_text(&laid_out), buffer_text(&expected)), "%.*s",
                  TEXT_ARGS(buffer_text(&laid_out)));
    buffer_free(&compact);
    buffer_free(&expected);
    buffer_free(&laid_out);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("openapi", &tests);
    tcase_add_checked_fixture(tests, read_saved, free_saved);
    tcase_add_test(tests, the_saved_document_is_what_the_descriptors_give);
    tcase_add_test(tests, the_paths_are_the_routes);
    tcase_add_test(tests, two_types_cannot_share_a_name);
    tcase_add_test(tests, the_layout_breaks_only_what_is_too_long);
    return suite;
}
