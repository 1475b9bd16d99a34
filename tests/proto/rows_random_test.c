/* Rows equal the lone ops bit for bit, in both encodings of the request and of the reply, on one
 * thread or several. Both answers are reduced to the same text, which has a line for each column.
 */
#include "proto/packed/frame.h"
#include "tests/proto/fake_world.h"
#include "tests/proto/random_rows.h"
#include "tests/support/suite.h"

#include <cJSON.h>
#include <math.h>
#include <stdlib.h>

enum {
    ROUNDS = 12,
    REVISION = 107,
};

/* The last step of both batches, which shows what they wrote. */
#define CONTENT                                                                                    \
    "{\"op\":\"within\",\"planes\":[],\"fields\":[\"id\",\"box\",\"layers\"]},{\"op\":\"get\","    \
    "\"ids\":[0,1,2,3,4,5,6,7,8,9]}"
/* Between lone ops, so that none is answered together with its neighbour. */
#define SEPARATOR ",{\"op\":\"get\",\"ids\":[]},"

/* In three revisions, whose boxes differ. */
static void fill_the_world(rng *random) {
    world_give_clock("main", 0);
    for (int revision = 0; revision < 3; revision++) {
        buffer body = {0};
        buffer_printf(&body, "{\"time_ms\":%d,\"ops\":[{\"op\":\"put\",\"items\":[",
                      (revision + 1) * RANDOM_TICK_MS);
        for (int id = 0; id < RANDOM_IDS - 5; id += revision + 1) {
            buffer_printf(&body, "%s{\"id\":%d,\"layers\":%u,\"data\":[%d],", id > 0 ? "," : "", id,
                          rng_below(random, 8), id);
            random_box_write(random, &body);
            buffer_printf(&body, "}");
        }
        buffer_printf(&body, "]}]}");
        world_ask("batch", body.bytes);
        buffer_free(&body);
    }
    ck_assert_int_eq(world.error.kind, PROBLEM_NONE);
}

static const cJSON *member_of(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static void add_number(buffer *line, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    buffer_append_char(line, ' ');
    buffer_append_uint(line, isnan(number) ? UINT64_MAX : bits);
}

/* Every number, string and word of a value, in order. */
static void add_leaves(buffer *line, const cJSON *value) {
    if (!value) {
        return;
    }
    if (cJSON_IsNumber(value) || cJSON_IsNull(value)) {
        add_number(line, cJSON_IsNull(value) ? NAN : value->valuedouble);
    } else if (cJSON_IsString(value) || cJSON_IsBool(value)) {
        buffer_append_char(line, ' ');
        buffer_append(line, aabb_text_of(cJSON_IsString(value) ? value->valuestring
                                         : cJSON_IsTrue(value) ? "true"
                                                               : "false"));
    }
    for (const cJSON *child = value->child; child; child = child->next) {
        add_leaves(line, child);
    }
}

static void add_box(buffer *line, const cJSON *box) {
    for (int i = 0; !cJSON_IsObject(box) && i < 6; i++) {
        add_number(line, NAN);
    }
    add_leaves(line, cJSON_IsObject(box) ? box : NULL);
}

static const char *const fields[] = {"id", "id_number", "set",      "box",   "layers", "data",
                                     "t",  "t_exit",    "distance", "point", "normal", "inside"};

enum {
    COUNTS = ROWS(fields),
    BOXES,
    FAILED,
    TOTAL, /* of `count`, or `truncated` */
    WRITTEN,
    LINE_COUNT,
};

typedef struct summary {
    buffer line[LINE_COUNT];
} summary;

static void add_written(summary *sum, const cJSON *last_results) {
    add_leaves(&sum->line[WRITTEN], last_results);
    add_leaves(&sum->line[WRITTEN], last_results->next);
}

static void add_hit(summary *sum, const cJSON *hit) {
    for (int i = 0; i < ROWS(fields); i++) {
        add_leaves(&sum->line[i], member_of(hit, fields[i]));
    }
}

static void add_lone_result(summary *sum, const random_rows *rows, size_t row,
                            const cJSON *result) {
    const bool is_slide = strcmp(rows->op, "slide") == 0;
    const cJSON *hits = member_of(result, is_slide ? "contacts" : "hits");
    const cJSON *count = member_of(result, "count");
    const cJSON *error = member_of(result, "error");
    const bool has_place = cJSON_IsNumber(member_of(result, "distance"));
    if (!rows->list) {
        add_number(&sum->line[COUNTS], count ? count->valuedouble
                                             : cJSON_GetArraySize(hits) + has_place +
                                                   cJSON_IsTrue(member_of(result, "any")));
    }
    if (is_slide) {
        add_box(&sum->line[BOXES], member_of(result, "box"));
    }
    if (error) {
        add_number(&sum->line[FAILED], (double)row);
        add_leaves(&sum->line[FAILED], member_of(error, "code"));
    }
    for (const cJSON *hit = hits ? hits->child : NULL; hit; hit = hit->next) {
        add_hit(sum, hit);
    }
    if (has_place) {
        add_hit(sum, result);
    }
}

/* Takes the body. The reply's data stays in `reply`. */
static cJSON *send_batch(buffer *body, body_form form, body_form reply_form, buffer *reply,
                         aabb_text *data) {
    ck_assert_msg(world_send("batch", buffer_text(body), form, reply_form, reply), "%s at %s",
                  world.error.detail, world.error.pointer);
    buffer_free(body);
    aabb_text json = buffer_text(reply);
    ck_assert(reply_form == BODY_JSON || packed_split(json, &json, data, &world.error));
    cJSON *parsed = cJSON_ParseWithLength(json.bytes, json.length);
    ck_assert_ptr_nonnull(parsed);
    return parsed;
}

static void ask_alone(const random_rows *rows, summary *sum) {
    buffer body = {0};
    buffer reply = {0};
    buffer_printf(&body, "{\"ops\":[");
    for (size_t row = 0; row < rows->row_count; row++) {
        random_rows_write_lone(rows, row, &body);
        buffer_printf(&body, SEPARATOR);
    }
    buffer_printf(&body, CONTENT "]}");
    cJSON *parsed = send_batch(&body, BODY_JSON, BODY_JSON, &reply, NULL);
    const cJSON *result = member_of(parsed, "results")->child;
    int applied = 0;
    bool truncated = false;
    for (size_t row = 0; row < rows->row_count; row++, result = result->next->next) {
        add_lone_result(sum, rows, row, result);
        applied += !member_of(result, "error");
        truncated |= cJSON_IsTrue(member_of(result, "truncated"));
    }
    add_number(&sum->line[TOTAL], rows->list ? applied : truncated);
    add_written(sum, result);
    cJSON_Delete(parsed);
    buffer_free(&reply);
}

static void add_column(buffer *line, const cJSON *column, aabb_text data) {
    if (!cJSON_IsObject(column)) {
        add_leaves(line, column);
        return;
    }
    const bool is_u32 = strcmp(member_of(column, "type")->valuestring, "u32") == 0;
    const size_t number_bytes = is_u32 ? sizeof(uint32_t) : sizeof(double);
    const size_t offset = (size_t)member_of(column, "offset")->valuedouble;
    const size_t count = (size_t)member_of(column, "count")->valuedouble;
    ck_assert(data.bytes && offset % number_bytes == 0 &&
              offset + count * number_bytes <= data.length);
    for (size_t i = 0; i < count; i++) {
        union {
            uint32_t u32;
            double f64;
        } number;
        memcpy(&number, data.bytes + offset + i * number_bytes, number_bytes);
        add_number(line, is_u32 ? number.u32 : number.f64);
    }
}

static void add_rows_result(summary *sum, const cJSON *result, aabb_text data) {
    for (int i = 0; i < ROWS(fields); i++) {
        add_column(&sum->line[i], member_of(member_of(result, "columns"), fields[i]), data);
    }
    add_column(&sum->line[COUNTS], member_of(result, "counts"), data);
    const cJSON *boxes = member_of(result, "boxes");
    if (cJSON_IsArray(boxes)) {
        for (const cJSON *box = boxes->child; box; box = box->next) {
            add_box(&sum->line[BOXES], box);
        }
    } else {
        add_column(&sum->line[BOXES], boxes, data);
    }
    add_leaves(&sum->line[FAILED], member_of(result, "failed"));
    const cJSON *count = member_of(result, "count");
    add_number(&sum->line[TOTAL],
               count ? count->valuedouble : cJSON_IsTrue(member_of(result, "truncated")));
    add_written(sum, result->next);
}

static void ask_with_rows(const random_rows *rows, rng *random, body_form form,
                          body_form reply_form, summary *sum) {
    buffer json = {0};
    buffer numbers = {0};
    buffer packed = {0};
    buffer reply = {0};
    buffer_printf(&json, "{\"ops\":[");
    random_rows_write_each(rows, random, &json, form == BODY_PACKED ? &numbers : NULL);
    buffer_printf(&json, "," CONTENT "]}");
    pack_body(&packed, buffer_text(&json), buffer_text(&numbers));
    aabb_text data = {0};
    cJSON *parsed =
        send_batch(form == BODY_PACKED ? &packed : &json, form, reply_form, &reply, &data);
    add_rows_result(sum, member_of(parsed, "results")->child, data);
    cJSON_Delete(parsed);
    buffer_free(&json);
    buffer_free(&numbers);
    buffer_free(&packed);
    buffer_free(&reply);
}

static void summary_free(summary *sum) {
    for (int i = 0; i < LINE_COUNT; i++) {
        buffer_free(&sum->line[i]);
    }
}

static void compare_forms(const random_rows *rows, rng *random, const summary *lone) {
    const bool swaps = rng_below(random, 2);
    for (body_form form = BODY_JSON; form <= BODY_PACKED; form++) {
        summary each = {0};
        world.shares_jobs = rng_below(random, 2);
        ask_with_rows(rows, random, form, (form == BODY_PACKED) != swaps ? BODY_PACKED : BODY_JSON,
                      &each);
        for (int i = 0; i < LINE_COUNT; i++) {
            ck_assert_msg(aabb_text_equals(buffer_text(&lone->line[i]), buffer_text(&each.line[i])),
                          "line %d differs for %zu rows of %s%s", i, rows->row_count, rows->op,
                          rows->options);
        }
        summary_free(&each);
    }
}

START_TEST(rows_equal_lone_ops) {
    static random_rows rows;
    rng random = {(uint64_t)_i};
    fill_the_world(&random);
    world.drops_writes = true;
    size_t found_bytes = 0;
    for (int round = 0; round < ROUNDS; round++) {
        random_rows_make(&rows, &random, _i, REVISION);
        summary lone = {0};
        ask_alone(&rows, &lone);
        compare_forms(&rows, &random, &lone);
        for (int i = 0; i < ROWS(fields); i++) {
            found_bytes += lone.line[i].length;
        }
        summary_free(&lone);
    }
    ck_assert(rows.list || found_bytes > 0);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("rows_random", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_loop_test(tests, rows_equal_lone_ops, 0, RANDOM_OP_COUNT);
    return suite;
}
