/* Holds proto/openapi.json to its descriptors and to the router. tests/clients tries it on a
 * daemon. */
#include "proto/http/route.h"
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

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("openapi", &tests);
    tcase_add_checked_fixture(tests, read_saved, free_saved);
    tcase_add_test(tests, the_paths_are_the_routes);
    return suite;
}
