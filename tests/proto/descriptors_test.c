/* What the compiler cannot check of the descriptors: that each table fits its struct. */
#include "proto/base/limits.h"
#include "proto/calculator/formula.h"
#include "proto/call/call.h"
#include "proto/ops/one_item.h"
#include "proto/ops/watchable.h"
#include "proto/run/revisions.h"
#include "proto/schema/set.h"
#include "tests/support/suite.h"

typedef enum direction {
    IN_REQUEST,
    IN_REPLY,
} direction;

/* The names of one object, through its groups. */
typedef struct name_set {
    const char *name[MEMBERS_MAX];
    size_t count;
} name_set;

static void check_type(const value_type *type, direction way);

static void add_name(name_set *seen, const char *name) {
    ck_assert_msg(strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == strlen(name), "%s",
                  name);
    for (size_t i = 0; i < seen->count; i++) {
        ck_assert_msg(strcmp(seen->name[i], name) != 0, "%s is there twice", name);
    }
    ck_assert_uint_lt(seen->count, MEMBERS_MAX);
    seen->name[seen->count++] = name;
}

static bool requires_any(const value_type *group) {
    bool any = false;
    for (const member *line = group->members; line->type; line++) {
        any |= line->name.bytes ? line->presence != PRESENCE_OPTIONAL : requires_any(line->type);
    }
    return any;
}

static void check_sparse(const value_type *type) {
    unsigned used = 0;
    for (const member *line = type->members; line->type; line++) {
        ck_assert(line->when && !(used & line->when));
        used |= line->when;
    }
}

static void check_others(const value_type *type, name_set *seen) {
    for (const member *line = type->other_members; line && line->type; line++) {
        ck_assert(line->presence == PRESENCE_OPTIONAL && line->column == COLUMN_NEVER);
        add_name(seen, line->name.bytes);
    }
}

/* `offset` is that of the table's struct in the whole, which has `whole_bytes`. */
static void check_table(const member *table, direction way, size_t offset, size_t whole_bytes,
                        name_set *seen) {
    for (const member *line = table; line->type; line++) {
        const char *name = line->name.bytes;
        const size_t bytes = type_bytes(line->type);
        ck_assert_msg(line->bytes == 0 || line->bytes == bytes, "the field of %s has %zu bytes",
                      name ? name : "a group", line->bytes);
        ck_assert_uint_le(offset + line->offset + bytes, whole_bytes);
        if (name) {
            add_name(seen, name);
            check_type(line->type, way);
            ck_assert_msg((line->when != 0) ==
                              (way == IN_REPLY && line->presence == PRESENCE_OPTIONAL),
                          "the `when` of %s", name);
        } else {
            ck_assert(line->type != &read_options_group || offset + line->offset == 0);
            ck_assert(!line->type->is_optional || !requires_any(line->type));
            check_table(line->type->members, way, offset + line->offset, whole_bytes, seen);
            check_others(line->type, seen);
        }
    }
}

static void check_cases(const value_type *type) {
    for (size_t i = 0; i < type->words.count; i++) {
        const value_type *body = type->variant->body(i);
        name_set seen = {{type->variant->tag}, 1};
        check_table(type->variant->options(i)->members, IN_REQUEST, 0, body->bytes, &seen);
        check_table(body->members, IN_REQUEST, 0, body->bytes, &seen);
    }
}

static void check_type(const value_type *type, direction way) {
    const bool is_for_requests = type->kind >= VALUE_ID && type->kind < VALUE_SEQUENCE;
    const bool is_for_replies = type->kind >= VALUE_SEQUENCE;
    ck_assert(way == IN_REQUEST ? !is_for_replies : !is_for_requests);
    if (way == IN_REQUEST && (type->kind == VALUE_NUMBER || type->kind == VALUE_TEXT)) {
        ck_assert_ptr_nonnull(type->expected);
    }
    if (way == IN_REQUEST && (type->kind == VALUE_INTEGER || type->kind == VALUE_REVISION)) {
        ck_assert_msg(type_is_bounded(type) && type->least >= -LIMIT_WHOLE &&
                          type->most <= LIMIT_WHOLE,
                      "an integer of a request needs bounds that a double holds exactly");
    }
    ck_assert(type->kind != VALUE_ARRAY || type->least == 0);
    if (type->members) {
        name_set seen = {{0}, 0};
        check_table(type->members, way, 0, type_bytes(type), &seen);
        check_others(type, &seen);
    }
    if (type->members && type->is_sparse) {
        check_sparse(type);
    }
    if (type->element) {
        check_type(type->element, way);
    }
    if (type->variant) {
        check_cases(type);
    }
}

static void check_op(const op_kind *kind) {
    ck_assert_uint_ge(kind->request->bytes, sizeof(op));
    ck_assert_msg(kind->run, "%s needs a way to run", kind->name);
    ck_assert_msg(!kind->run_rows ==
                      !(kind->request->members && type_has_member(kind->request, "each")),
                  "%s", kind->name);
    ck_assert(kind->reply->name && kind->doc.summary && kind->doc.reply && kind->doc.examples);
    check_type(kind->request, IN_REQUEST);
    check_type(kind->reply, IN_REPLY);
}

START_TEST(each_op_is_described_soundly) {
    const op_kind *kind = op_kind_at((size_t)_i);
    check_op(kind);
    ck_assert_msg(!kind->watch == !type_has_member(kind->request, "since"), "%s", kind->name);
}
END_TEST

START_TEST(each_formula_is_described_soundly) {
    ck_assert_ptr_nonnull(formulas[_i].name);
    ck_assert_str_eq(formulas[_i].request->members[0].name.bytes, "box");
    check_type(formulas[_i].request, IN_REQUEST);
    check_type(formulas[_i].reply, IN_REPLY);
}
END_TEST

START_TEST(the_other_routes_are_described_soundly) {
    check_op(&get_item_op);
    check_op(&put_item_op);
    check_op(&delete_item_op);
    check_type(&watch_request_type, IN_REQUEST);
    check_type(&sent_set_options_type, IN_REQUEST);
    check_type(&set_info_type, IN_REPLY);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("descriptors", &tests);
    tcase_add_loop_test(tests, each_op_is_described_soundly, 0, (int)op_kind_count());
    tcase_add_loop_test(tests, each_formula_is_described_soundly, 0, FORMULA_COUNT);
    tcase_add_test(tests, the_other_routes_are_described_soundly);
    return suite;
}
