#include "tools/import/stl/text.h"

#include "proto/base/buffer.h"
#include "tools/import/text/lines.h"

typedef struct stl_reader {
    line_reader text;
    aabb_text name;
    bool is_in_solid;
    size_t corner_count; /* of the open facet */
    scene *out;
} stl_reader;

/* The rest of the line, or what precedes the first facet if that is on the same line. */
static aabb_text take_name(aabb_text *line) {
    aabb_text name = {line->bytes, 0};
    while (line->length > 0) {
        aabb_text ahead = *line;
        if (word_is(take_word(&ahead), "facet") && word_is(take_word(&ahead), "normal")) {
            break;
        }
        take_word(line);
        name.length = (size_t)(line->bytes - name.bytes);
    }
    return text_trim(name);
}

/* Joined files may each bring their byte-order mark. */
static bool take_solid_keyword(aabb_text *line) {
    *line = text_trim(*line);
    take_prefix(line, TEXT("\xEF\xBB\xBF"));
    *line = text_trim(*line);
    return take_prefix(line, TEXT("solid"));
}

static bool read_vertex(stl_reader *in) {
    aabb_vec position;
    if (!lines_take_position(&in->text, &position)) {
        return false;
    }
    scene_add_corner(in->out, scene_add_vertex(in->out, position));
    in->corner_count++;
    return true;
}

static bool end_facet(stl_reader *in) {
    if (in->corner_count == 0) {
        return true;
    }
    if (in->corner_count < 3) {
        return lines_complain(&in->text, "a facet needs three vertices; export the file again");
    }
    scene_end_face(in->out);
    in->corner_count = 0;
    return true;
}

static bool end_solid(stl_reader *in) {
    if (!end_facet(in)) {
        return false;
    }
    scene_mesh made = scene_end_mesh(in->out);
    if (made.face_count > 0) {
        scene_add_node(in->out, NO_PARENT, in->name, &placement_identity);
        scene_place_mesh(in->out, made);
    }
    in->is_in_solid = false;
    /* If a file with no final line end was joined to another, the next solid is named here. */
    aabb_text tail = text_trim(take_name(&in->text.line));
    take_prefix(&tail, in->name);
    in->name = take_solid_keyword(&tail) ? text_trim(tail) : TEXT("");
    return true;
}

static bool refuse_open_solid(const stl_reader *in) {
    return lines_complain(&in->text,
                          "the solid \"%.*s\" is cut short, with no \"endsolid\"; copy or export "
                          "the file again",
                          WORD_ARGS(in->name));
}

/* Normals, colors and the words around a loop say nothing of the shape, and are passed over. */
static bool read_word_of_solid(stl_reader *in) {
    aabb_text *line = &in->text.line;
    aabb_text ahead = *line;
    aabb_text word = take_word(line);
    if (word_is(word, "vertex")) {
        return read_vertex(in);
    }
    if (word_is(word, "facet")) {
        return end_facet(in);
    }
    if (take_solid_keyword(&ahead)) {
        return refuse_open_solid(in);
    }
    if (!take_prefix(&ahead, TEXT("end"))) {
        return true;
    }
    if (take_solid_keyword(&ahead)) {
        *line = ahead;
        return end_solid(in);
    }
    return end_facet(in);
}

/* Between solids, a line that starts neither a solid nor a facet is taken as a remark. */
static void seek_solid(stl_reader *in) {
    aabb_text *line = &in->text.line;
    if (take_solid_keyword(line)) {
        in->name = take_name(line);
        in->is_in_solid = true;
        return;
    }
    aabb_text ahead = *line;
    aabb_text word = take_word(&ahead);
    in->is_in_solid = word_is(word, "facet") || word_is(word, "vertex");
    line->length = in->is_in_solid ? line->length : 0;
}

bool stl_read_text(const char *path, aabb_text content, scene *out) {
    stl_reader in = {.text = {.path = path, .rest = content, .takes_decimal_commas = true},
                     .name = TEXT(""),
                     .out = out};
    while (in.text.line.length > 0 || lines_next(&in.text)) {
        if (!in.is_in_solid) {
            seek_solid(&in);
        } else if (!read_word_of_solid(&in)) {
            return false;
        }
    }
    return !in.is_in_solid || refuse_open_solid(&in);
}
