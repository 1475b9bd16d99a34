#include "tests/proto/random_rows.h"

#include <math.h>
#include <stdio.h>

#define PICK(random, ...)                                                                          \
    ((const char *[]){                                                                             \
        __VA_ARGS__})[rng_below(random, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))]

#define ITEM_FIELDS "\"id\",\"id_number\",\"set\",\"box\",\"layers\",\"data\""
#define SEEN_FROM_AFAR ",\"visible\":{\"from\":[-3,6,6],\"mask\":1,\"also\":[\"level\"]}"

/* `shapes` has the columns that it needs, as a choice of lists, and `extras` those that it may
 * have. */
static const struct {
    const char *op, *list;
    const char *shapes[3][2], *extras[4];
    const char *option, *fields;
} kinds[RANDOM_OP_COUNT] = {
    {"containing", NULL, {{"point"}, {"box"}}, {"mask", "self_id", "at"}, SEEN_FROM_AFAR, ""},
    {"within", NULL, {{"box"}, {"sphere"}}, {"mask", "self_id", "at"}, "", ""},
    {"intersecting", NULL, {{"box"}, {"sphere"}}, {"mask", "self_id", "at"}, SEEN_FROM_AFAR, ""},
    {"segment",
     NULL,
     {{"from", "to"}, {"from", "by"}},
     {"mask", "self_id", "at"},
     ",\"skip_inside\":true,\"touching\":false",
     ",\"t\",\"t_exit\",\"distance\",\"point\",\"normal\",\"inside\""},
    {"nearest",
     NULL,
     {{"point"}},
     {"mask", "self_id", "at", "max_distance"},
     ",\"visible\":{\"mask\":4,\"exclude\":[4]}",
     ",\"distance\",\"point\""},
    {"nearest",
     NULL,
     {{"box"}, {"id"}},
     {"mask", "self_id", "at", "max_distance"},
     SEEN_FROM_AFAR,
     ",\"distance\""},
    {"nearest",
     NULL,
     {{"box", "by"}, {"id", "by"}},
     {"mask", "self_id", "at", "max_distance"},
     SEEN_FROM_AFAR,
     ",\"t\",\"distance\""},
    {"furthest", NULL, {{"point"}}, {"mask", "self_id", "at"}, "", ",\"distance\",\"point\""},
    {"sweep",
     NULL,
     {{"box", "by"}, {"id", "by"}},
     {"mask", "self_id", "at"},
     ",\"skin\":0",
     ",\"t\",\"normal\""},
    {"slide",
     NULL,
     {{"box", "by"}, {"id", "by"}},
     {"mask", "self_id"},
     ",\"step\":[0,1,0]",
     ",\"normal\""},
    {"slide", NULL, {{"id", "by"}}, {"mask", "self_id"}, ",\"apply\":true", ",\"normal\""},
    {"move", "moves", {{"id", "by"}, {"id", "center"}, {"id", "box"}}, {"ttl_ms"}, "", ""},
    {"put", "items", {{"id", "box"}}, {"layers", "ttl_ms"}, "", ""},
    {"fit",
     NULL,
     {{"box", "max_distance"}, {"id", "max_distance"}},
     {"mask", "self_id"},
     ",\"down\":[0,-1,0]",
     NULL},
    {"fit", NULL, {{"id", "max_distance"}}, {"mask", "self_id"}, ",\"apply\":true", NULL},
};

static bool is(const random_column *column, const char *name) {
    return strcmp(column->name, name) == 0;
}

/* On a grid, ties are common. Off it, a float holds no coordinate. */
static double coordinate(rng *random, bool on_grid, int least, int most) {
    return on_grid ? least + (int)rng_below(random, (uint32_t)(most - least + 1))
                   : rng_between(random, least, most);
}

static void make_cell(const random_column *column, rng *random, bool on_grid, uint64_t revision,
                      double *cell) {
    for (int i = 0; i < column->width; i++) {
        cell[i] = is(column, "by") ? coordinate(random, on_grid, -4, 4)
                  : i < 3
                      ? coordinate(random, on_grid, 0, 12)
                      : coordinate(random, on_grid, 1, 4) + (column->width == 6 ? cell[i - 3] : 0);
    }
    if (is(column, "by") && rng_below(random, 100) == 0) {
        cell[0] = 1e15;
    } else if (is(column, "id") || is(column, "self_id")) {
        cell[0] = rng_below(random, RANDOM_IDS);
    } else if (is(column, "at")) {
        cell[0] = (double)(revision + 1 - rng_below(random, 5));
    } else if (is(column, "at_time_ms")) {
        cell[0] = coordinate(random, on_grid, 0, 3 * RANDOM_TICK_MS + 1);
    } else if (is(column, "mask") || is(column, "layers") || is(column, "ttl_ms")) {
        cell[0] = 1 + rng_below(random, 7);
    }
}

static void add_column(random_rows *self, rng *random, const char *name, bool may_be_null,
                       uint64_t revision) {
    random_column *added = &self->columns[self->column_count++];
    added->name = name;
    added->width = is(added, "box")                          ? 6
                   : is(added, "sphere")                     ? 4
                   : strstr("point from to by center", name) ? 3
                                                             : 1;
    added->is_common = self->column_count > 1 && rng_below(random, 3) == 0;
    added->has_anchors = strstr("point from to", name) && rng_below(random, 3) == 0;
    const bool on_grid = rng_below(random, 3) > 0;
    const bool has_nulls = may_be_null && rng_below(random, 3) == 0;
    for (size_t row = 0; row == 0 || row < self->row_count; row++) {
        double *cell = &added->numbers[row * (size_t)added->width];
        make_cell(added, random, on_grid, revision, cell);
        cell[0] = has_nulls && rng_below(random, 3) == 0 ? NAN : cell[0];
    }
}

static void choose_options(random_rows *self, rng *random, int op_index) {
    char fields[128] = "";
    if (kinds[op_index].fields) {
        snprintf(fields, sizeof fields, ",\"fields\":[" ITEM_FIELDS "%s]", kinds[op_index].fields);
    }
    const bool is_query = !strstr("slide fit", self->op);
    const bool applies = strstr(kinds[op_index].option, "apply");
    snprintf(self->options, sizeof self->options, "%s%s%s%s",
             applies || rng_below(random, 2) ? kinds[op_index].option : "",
             PICK(random, "", fields),
             PICK(random, "", ",\"also\":[\"zone\",\"level\"]", ",\"exclude\":[1,2,3,5,8]"),
             !is_query ? ""
                       : PICK(random, "", ",\"limit\":1", ",\"limit\":3", ",\"limit\":3000",
                              ",\"result\":\"count\"", ",\"result\":\"any\""));
}

void random_rows_make(random_rows *self, rng *random, int op_index, uint64_t revision) {
    self->op = kinds[op_index].op;
    self->list = kinds[op_index].list;
    self->options[0] = '\0';
    if (!self->list) {
        choose_options(self, random, op_index);
    }
    const bool has_many_hits = strstr(self->options, "3000");
    self->row_count =
        1 + rng_below(random, !has_many_hits && rng_below(random, 5) == 0 ? RANDOM_ROWS_MAX : 70);
    self->column_count = 0;
    const char *const *shape;
    do {
        shape = kinds[op_index].shapes[rng_below(random, 3)];
    } while (!shape[0]);
    for (int i = 0; i < 2 && shape[i]; i++) {
        add_column(self, random, shape[i], false, revision);
    }
    for (int i = 0; i < 4 && kinds[op_index].extras[i]; i++) {
        const char *name = kinds[op_index].extras[i];
        name = strcmp(name, "at") == 0 ? PICK(random, "at", "at_time_ms") : name;
        if (rng_below(random, 2)) {
            add_column(self, random, name, true, revision);
        }
    }
}

/* Writing */

static void write_vector(const double *cell, buffer *out) {
    buffer_printf(out, "[%.17g,%.17g,%.17g]", cell[0], cell[1], cell[2]);
}

static void write_corners(const double *cell, buffer *out) {
    buffer_printf(out, "\"min\":");
    write_vector(cell, out);
    buffer_printf(out, ",\"max\":");
    write_vector(cell + 3, out);
}

void random_box_write(rng *random, buffer *out) {
    static const random_column box = {.name = "box", .width = 6};
    double cell[6];
    make_cell(&box, random, true, 0, cell);
    write_corners(cell, out);
}

static const double *cell_at(const random_column *column, size_t row) {
    return &column->numbers[column->is_common ? 0 : row * (size_t)column->width];
}

static void write_cell(const random_column *column, size_t row, buffer *out) {
    const double *cell = cell_at(column, row);
    if (column->width == 6) {
        buffer_printf(out, "{");
        write_corners(cell, out);
        buffer_printf(out, "}");
    } else if (column->width == 4) {
        buffer_printf(out, "{\"radius\":%.17g,\"center\":", cell[3]);
        write_vector(cell, out);
        buffer_printf(out, "}");
    } else if (column->has_anchors && !column->is_common && row % 2 == 0) {
        buffer_printf(out, "{\"id\":\"%zu\",\"offset\":", row * 49 % RANDOM_IDS);
        write_vector(cell, out);
        buffer_printf(out, "}");
    } else if (column->width == 3) {
        write_vector(cell, out);
    } else if (isnan(*cell)) {
        buffer_printf(out, "null");
    } else if (strstr(column->name, "id") && row % 2 == 0) {
        buffer_printf(out, "\"%.0f\"", *cell);
    } else {
        buffer_printf(out, "%.17g", *cell);
    }
}

void random_rows_write_lone(const random_rows *self, size_t row, buffer *out) {
    buffer_printf(out, "{\"op\":\"%s\",\"optional\":true%s,", self->op, self->options);
    if (self->list) {
        buffer_printf(out, "\"%s\":[{", self->list);
    }
    for (const random_column *column = self->columns; column != self->columns + self->column_count;
         column++) {
        buffer_printf(out, "%s", column != self->columns ? "," : "");
        if (strcmp(self->op, "put") == 0 && is(column, "box")) {
            write_corners(cell_at(column, row), out);
        } else {
            buffer_printf(out, "\"%s\":", column->name);
            write_cell(column, row, out);
        }
    }
    buffer_printf(out, "%s}", self->list ? "}]" : "");
}

/* Appends the number in that type, and returns whether the type holds it. */
static bool append_as(const char *type, double number, buffer *data) {
    union {
        float f32;
        double f64;
        int32_t i32;
        int64_t i64;
        char bytes[8];
    } as;
    bool holds = true;
    if (strcmp(type, "f64") == 0) {
        as.f64 = number;
    } else if (strcmp(type, "f32") == 0) {
        as.f32 = (float)number;
        holds = as.f32 == number;
    } else if (strcmp(type, "i64") == 0) {
        as.i64 = (int64_t)number;
        holds = (double)as.i64 == number;
    } else {
        as.i32 = number <= INT32_MAX ? (int32_t)number : 0;
        holds = as.i32 == number && (type[0] == 'i' || number >= 0);
    }
    buffer_append(data, (aabb_text){as.bytes, type[1] == '3' ? 4 : 8});
    return holds;
}

static void write_slice(const double *numbers, size_t count, rng *random, buffer *out,
                        buffer *data) {
    buffer_append(data, (aabb_text){"garbage", -data->length % 8});
    const size_t offset = data->length;
    const char *type;
    size_t held;
    do {
        type = PICK(random, "f32", "f64", "i32", "u32", "i64");
        data->length = offset;
        for (held = 0; held < count && append_as(type, numbers[held], data);) {
            held++;
        }
    } while (held < count);
    buffer_printf(out, "{\"type\":\"%s\",\"offset\":%zu,\"count\":%zu}", type, offset, count);
}

static void write_column(const random_column *column, size_t row_count, rng *random, buffer *out,
                         buffer *data) {
    for (size_t row = 0; row < row_count; row++) {
        data = isnan(*cell_at(column, row)) ? NULL : data;
    }
    if (data && !column->has_anchors) {
        write_slice(column->numbers, row_count * (size_t)column->width, random, out, data);
        return;
    }
    for (size_t row = 0; row < row_count; row++) {
        buffer_append_char(out, row == 0 ? '[' : ',');
        write_cell(column, row, out);
    }
    buffer_append_char(out, ']');
}

void random_rows_write_each(const random_rows *self, rng *random, buffer *out, buffer *data) {
    const random_column *end = self->columns + self->column_count;
    buffer_printf(out, "{\"op\":\"%s\",\"skip_failed\":true%s", self->op, self->options);
    for (const random_column *column = self->columns; column != end; column++) {
        if (column->is_common) {
            buffer_printf(out, ",\"%s\":", column->name);
            write_cell(column, 0, out);
        }
    }
    buffer_printf(out, ",\"each\":");
    for (const random_column *column = self->columns; column != end; column++) {
        if (!column->is_common) {
            buffer_printf(out, "%c\"%s\":", column == self->columns ? '{' : ',', column->name);
            write_column(column, self->row_count, random, out, data);
        }
    }
    buffer_printf(out, "}}");
}
