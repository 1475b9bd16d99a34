/* Matching and patching data as it is stored, against the same done to a parse tree. */
#include "proto/data/merge_patch.h"
#include "proto/data/pattern.h"
#include "tests/proto/random_data.h"
#include "tests/support/suite.h"

#include <cJSON.h>
#include <stdlib.h>

enum {
    ROUNDS = 4000,
    MAX_CONDITIONS = 2,
    MAX_VALUES = 6,
};

static cJSON *parsed(aabb_text json) {
    return cJSON_ParseWithLength(json.bytes, json.length);
}

static bool are_equal(const cJSON *member, const cJSON *wanted) {
    if (!member || member->type != wanted->type) {
        return !member && cJSON_IsNull(wanted);
    }
    return cJSON_IsString(wanted) ? strcmp(member->valuestring, wanted->valuestring) == 0
                                  : member->valuedouble == wanted->valuedouble;
}

static bool is_plainly_met(const data_condition *condition, const cJSON *data) {
    cJSON *name = parsed(condition->name);
    const cJSON *last = NULL;
    for (const cJSON *each = cJSON_IsObject(data) ? data->child : NULL; each; each = each->next) {
        last = strcmp(each->string, name->valuestring) == 0 ? each : last;
    }
    cJSON_Delete(name);
    bool is_met = false;
    for (size_t i = 0; i < condition->values.count; i++) {
        cJSON *wanted = parsed(((const aabb_text *)condition->values.elements)[i]);
        is_met |= are_equal(last, wanted);
        cJSON_Delete(wanted);
    }
    return is_met;
}

static void choose_pattern(data_pattern *pattern, aabb_text (*values)[MAX_VALUES], rng *random) {
    pattern->count = rng_below(random, MAX_CONDITIONS + 1);
    for (size_t i = 0; i < pattern->count; i++) {
        data_condition *condition = &pattern->condition[i];
        do {
            condition->name = random_data_name(random);
        } while (i > 0 && aabb_text_equals(condition->name, pattern->condition[0].name));
        condition->values = (array){values[i], rng_below(random, MAX_VALUES + 1)};
        for (size_t j = 0; j < condition->values.count; j++) {
            do {
                values[i][j] = random_data_scalar(random);
            } while (aabb_text_equals(values[i][j], TEXT("-0")));
        }
    }
}

START_TEST(a_pattern_matches_as_it_would_a_tree) {
    rng random = {(uint64_t)_i};
    data_pattern *pattern = malloc(sizeof *pattern + MAX_CONDITIONS * sizeof *pattern->condition);
    aabb_text values[MAX_CONDITIONS][MAX_VALUES];
    int match_count = 0;
    for (int round = 0; round < ROUNDS; round++) {
        buffer text = {0};
        random_data_write(&random, &text);
        /* With nothing after it, so that a sanitizer sees any read past the end. */
        const aabb_text data = {memcpy(malloc(text.length), text.bytes, text.length), text.length};
        cJSON *tree = parsed(data);
        choose_pattern(pattern, values, &random);
        bool matches = true;
        for (size_t i = 0; i < pattern->count; i++) {
            matches &= is_plainly_met(&pattern->condition[i], tree);
        }
        if (!tree || data_pattern_matches(pattern, data) != matches) {
            ck_abort_msg("%.*s is misjudged", TEXT_ARGS(data));
        }
        match_count += matches && pattern->count > 0;
        cJSON_Delete(tree);
        free((void *)data.bytes);
        buffer_free(&text);
    }
    free(pattern);
    ck_assert_int_gt(match_count, ROUNDS / 40);
}
END_TEST

/* As a reader with a table of names sees it: the last value, in the place of the first. */
static cJSON *without_repeats(const cJSON *value) {
    if (!cJSON_IsObject(value)) {
        return cJSON_Duplicate(value, true);
    }
    cJSON *object = cJSON_CreateObject();
    for (const cJSON *each = value->child; each; each = each->next) {
        cJSON *copy = without_repeats(each);
        if (cJSON_GetObjectItemCaseSensitive(object, each->string)) {
            cJSON_ReplaceItemInObjectCaseSensitive(object, each->string, copy);
        } else {
            cJSON_AddItemToObject(object, each->string, copy);
        }
    }
    return object;
}

static cJSON *read_plainly(const buffer *json) {
    cJSON *tree = parsed(buffer_text(json));
    cJSON *plain = without_repeats(tree);
    cJSON_Delete(tree);
    return plain;
}

static cJSON *plainly_patched(const cJSON *target, const cJSON *patch) {
    if (!cJSON_IsObject(patch)) {
        return cJSON_Duplicate(patch, true);
    }
    cJSON *result = cJSON_IsObject(target) ? cJSON_Duplicate(target, true) : cJSON_CreateObject();
    for (const cJSON *each = patch->child; each; each = each->next) {
        const cJSON *old = cJSON_GetObjectItemCaseSensitive(result, each->string);
        if (cJSON_IsNull(each)) {
            cJSON_DeleteItemFromObjectCaseSensitive(result, each->string);
        } else if (old) {
            cJSON_ReplaceItemInObjectCaseSensitive(result, each->string,
                                                   plainly_patched(old, each));
        } else {
            cJSON_AddItemToObject(result, each->string, plainly_patched(NULL, each));
        }
    }
    return result;
}

static bool print_alike(const cJSON *a, const cJSON *b) {
    char *texts[] = {cJSON_PrintUnformatted(a), cJSON_PrintUnformatted(b)};
    const bool are_alike = texts[0] && texts[1] && strcmp(texts[0], texts[1]) == 0;
    cJSON_free(texts[0]);
    cJSON_free(texts[1]);
    return are_alike;
}

START_TEST(a_patch_merges_as_it_would_into_a_tree) {
    rng random = {(uint64_t)_i};
    for (int round = 0; round < ROUNDS; round++) {
        buffer target = {0};
        buffer patch = {0};
        buffer result = {0};
        arena memory = {0};
        random_data_write(&random, &target);
        random_data_write(&random, &patch);
        merge_patch_apply(buffer_text(&target), buffer_text(&patch), &memory, &result);
        cJSON *trees[] = {read_plainly(&target), read_plainly(&patch), read_plainly(&result), NULL};
        trees[3] = plainly_patched(trees[0], trees[1]);
        if (!print_alike(trees[2], trees[3]) || result.length > target.length + patch.length) {
            ck_abort_msg("%.*s is misapplied to %.*s", TEXT_ARGS(patch), TEXT_ARGS(target));
        }
        for (int i = 0; i < 4; i++) {
            cJSON_Delete(trees[i]);
        }
        buffer_free(&target);
        buffer_free(&patch);
        buffer_free(&result);
        arena_free(&memory);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("data", &tests);
    tcase_add_loop_test(tests, a_pattern_matches_as_it_would_a_tree, 0, 3);
    tcase_add_test(tests, a_patch_merges_as_it_would_into_a_tree);
    return suite;
}
