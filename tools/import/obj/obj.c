#include "tools/import/obj/obj.h"

#include "proto/base/buffer.h"
#include "proto/base/decimal.h"
#include "tools/import/report.h"
#include "tools/import/text/lines.h"

#include <ctype.h>

enum {
    /* A program that writes this many for each vertex writes as many for the last. */
    FIXED_DECIMALS = 4
};

typedef struct obj_reader {
    line_reader text;
    buffer joined; /* a statement of several lines */
    buffer name, material;
    bool has_node; /* for the current name, which gets one with its first mesh */
    bool has_texture_coordinates;
    bool awaits_faces;       /* the latest geometry is a vertex, or a part of one */
    uint32_t highest_vertex; /* counted from 1. A face may come before its vertices. */
    size_t line_of_highest;
    size_t fewest_digits;        /* at the end of any vertex's line */
    size_t line_of_whole_vertex; /* the latest that shows no sign of a cut */
    scene *out;
} obj_reader;

/* Each list of keywords ends in NULL. */
static const char *const shapeless[] = {
    "",    "s",     "vp",    "vc",       "vw",       "mg",    "mtllib",     "maplib",    "usemap",
    "lod", "bevel", "ctech", "c_interp", "d_interp", "stech", "shadow_obj", "trace_obj", NULL,
};
static const char *const free_form[] = {"cstype", "deg", "curv", "curv2", "surf", "bmat",
                                        "step",   "bsp", "bzp",  "cdc",   "cdp",  NULL};

static bool is_among(const char *const *keywords, aabb_text word) {
    while (*keywords && !word_is(word, *keywords)) {
        keywords++;
    }
    return *keywords != NULL;
}

/* A comment may well end with a folder, so its backslash does not continue the line. */
static bool is_continued(aabb_text line) {
    return line.length > 0 && line.bytes[line.length - 1] == '\\' &&
           !memchr(line.bytes, '#', line.length);
}

static bool join_continued_lines(obj_reader *in) {
    in->joined.length = 0;
    while (is_continued(in->text.line)) {
        buffer_append(&in->joined, (aabb_text){in->text.line.bytes, in->text.line.length - 1});
        buffer_append_char(&in->joined, ' ');
        lines_advance(&in->text);
    }
    buffer_append(&in->joined, in->text.line);
    in->text.line = buffer_text(&in->joined);
    return !in->joined.failed || complain("out of memory");
}

static void end_mesh(obj_reader *in) {
    scene_mesh made = scene_end_mesh(in->out);
    if (made.face_count == 0) {
        return;
    }
    if (!in->has_node) {
        scene_add_node(in->out, NO_PARENT, buffer_text(&in->name), &placement_identity);
        in->has_node = true;
    }
    scene_place_mesh(in->out, made);
}

static bool set_text(buffer *stored, aabb_text text) {
    stored->length = 0;
    buffer_append(stored, text);
    return !stored->failed || complain("out of memory");
}

static bool start_node(obj_reader *in, aabb_text name) {
    end_mesh(in);
    in->has_node = false;
    return set_text(&in->name, name);
}

/* Faces that come before the file's first material share a mesh with those of that material. */
static bool use_material(obj_reader *in, aabb_text name) {
    if (in->material.length > 0 && !aabb_text_equals(name, buffer_text(&in->material))) {
        end_mesh(in);
    }
    return set_text(&in->material, name);
}

static void note_last_digits(obj_reader *in) {
    aabb_text line = in->text.line;
    size_t digits = 0;
    while (digits < line.length && isdigit((unsigned char)line.bytes[line.length - 1 - digits])) {
        digits++;
    }
    if (digits >= in->fewest_digits || in->fewest_digits < FIXED_DECIMALS) {
        in->line_of_whole_vertex = in->text.number;
    }
    if (digits < in->fewest_digits || in->out->vertices.count == 0) {
        in->fewest_digits = digits;
    }
}

/* A weight or a color may follow the position. */
static bool read_vertex(obj_reader *in) {
    note_last_digits(in);
    aabb_vec position;
    if (!lines_take_position(&in->text, &position)) {
        return false;
    }
    scene_add_vertex(in->out, position);
    return true;
}

static aabb_text text_before(aabb_text text, char stop) {
    const char *found = memchr(text.bytes, stop, text.length);
    return (aabb_text){text.bytes, found ? (size_t)(found - text.bytes) : text.length};
}

/* A corner is VERTEX[/TEXTURE[/NORMAL]]. A negative number counts back from the latest vertex. */
static bool vertex_of_corner(obj_reader *in, aabb_text corner, uint32_t *vertex) {
    aabb_text digits = text_before(corner, '/');
    bool counts_back = !take_prefix(&digits, TEXT("+")) && take_prefix(&digits, TEXT("-"));
    uint32_t known = in->out->vertices.count;
    uint64_t number;
    if (!decimal_parse(digits, &number) || number == 0 ||
        number > (counts_back ? known : UINT32_MAX)) {
        return lines_complain(&in->text,
                              "\"%.*s\" is not the number of a vertex, which counts from 1; "
                              "correct it, or export the file again",
                              WORD_ARGS(corner));
    }
    *vertex = (uint32_t)(counts_back ? known - number : number - 1);
    if (*vertex >= in->highest_vertex) {
        in->highest_vertex = *vertex + 1;
        in->line_of_highest = in->text.number;
    }
    return true;
}

static size_t numbers_in(aabb_text corner) {
    size_t count = 0;
    for (size_t i = 0; i < corner.length; i++) {
        count += corner.bytes[i] != '/' && (i == 0 || corner.bytes[i - 1] == '/');
    }
    return count;
}

static bool read_polygon(obj_reader *in) {
    aabb_text first = {0}, last = {0};
    size_t count = 0;
    for (; in->text.line.length > 0; count++) {
        uint32_t vertex = 0;
        last = take_word(&in->text.line);
        first = count == 0 ? last : first;
        if (!vertex_of_corner(in, last, &vertex)) {
            return false;
        }
        scene_add_corner(in->out, vertex);
    }
    if (count < 3) {
        return lines_complain(&in->text, "a face needs three corners; export the file again");
    }
    if (in->text.ending.length == 0 && numbers_in(last) < numbers_in(first)) {
        return lines_complain(&in->text, "the last corner is incomplete; export the file again");
    }
    scene_end_face(in->out);
    return true;
}

/* Makes a face of each point, or if they are `connected` of each segment. */
static bool read_points(obj_reader *in, bool connected) {
    uint32_t previous = 0;
    for (bool is_first = true; in->text.line.length > 0; is_first = false) {
        uint32_t vertex = 0;
        if (!vertex_of_corner(in, take_word(&in->text.line), &vertex)) {
            return false;
        }
        if (connected && !is_first) {
            scene_add_corner(in->out, previous);
        }
        if (!connected || !is_first || in->text.line.length == 0) {
            scene_add_corner(in->out, vertex);
            scene_end_face(in->out);
        }
        previous = vertex;
    }
    return true;
}

static bool refuse_statement(const obj_reader *in, aabb_text keyword) {
    return lines_complain(&in->text, "\"%.*s\" %s", WORD_ARGS(keyword),
                          is_among(free_form, keyword)
                              ? "is for curves and surfaces; convert them to polygons, and export "
                                "the file again"
                              : "is no statement of OBJ; correct the line, or give a file of "
                                "another format its own extension");
}

/* A name is the rest of the line, and may hold a "#". */
static aabb_text name_in(aabb_text statement, aabb_text keyword) {
    size_t start = (size_t)(keyword.bytes - statement.bytes) + keyword.length;
    aabb_text name = text_trim(text_after(statement, start));
    return name.length > 0 ? name : TEXT("unnamed");
}

static bool read_statement(obj_reader *in) {
    aabb_text statement = in->text.line;
    in->text.line = text_trim(text_before(statement, '#'));
    aabb_text keyword = take_word(&in->text.line);
    if (word_is(keyword, "v") || word_is(keyword, "vt") || word_is(keyword, "vn")) {
        in->awaits_faces = true;
        in->has_texture_coordinates |= word_is(keyword, "vt");
        return !word_is(keyword, "v") || read_vertex(in);
    }
    if (word_is(keyword, "f") || word_is(keyword, "fo")) {
        in->awaits_faces = false;
        return read_polygon(in);
    }
    if (word_is(keyword, "l") || word_is(keyword, "p")) {
        in->awaits_faces = false;
        return read_points(in, word_is(keyword, "l"));
    }
    aabb_text name = name_in(statement, keyword);
    if (word_is(keyword, "o")) {
        return start_node(in, name);
    }
    if (word_is(keyword, "g")) {
        return aabb_text_equals(name, buffer_text(&in->name)) || start_node(in, name);
    }
    if (word_is(keyword, "usemtl")) {
        return use_material(in, name);
    }
    return is_among(shapeless, keyword) || refuse_statement(in, keyword);
}

/* OBJ has no count and no closing line, so only these signs tell a file that is cut short. */
static bool check_end(obj_reader *in) {
    uint32_t count = in->out->vertices.count;
    if (in->highest_vertex > count) {
        return complain("%s, line %zu: vertex %u is out of range, since the file has %u; export it "
                        "again",
                        in->text.path, in->line_of_highest, in->highest_vertex, count);
    }
    bool is_whole_cloud = in->highest_vertex == 0 && in->line_of_whole_vertex == in->text.number;
    if (in->awaits_faces && in->highest_vertex < count && in->text.ending.length == 0 &&
        !is_whole_cloud) {
        return lines_complain(&in->text, "no face follows the last vertices; copy or export the "
                                         "file again or, if it is whole, add a line end");
    }
    if (in->highest_vertex == 0 && in->has_texture_coordinates) {
        return lines_complain(&in->text,
                              "the file has texture coordinates and no faces, as if cut "
                              "short; export it again, or remove a point cloud's vt lines");
    }
    return true;
}

bool obj_read(const source_file *file, scene *out) {
    aabb_text content = text_without_padding(file->content);
    if (memchr(content.bytes, '\0', content.length)) {
        return complain("%s has zero bytes, so it is not the text of an OBJ file; export it again, "
                        "or give a file of another format its own extension",
                        file->path);
    }
    obj_reader in = {.text = {.path = file->path, .rest = content}, .out = out};
    bool sound = start_node(&in, TEXT("unnamed"));
    while (sound && lines_next(&in.text)) {
        sound = (!is_continued(in.text.line) || join_continued_lines(&in)) && read_statement(&in);
    }
    sound = sound && check_end(&in);
    if (sound) {
        scene_add_points(out, 0, in.highest_vertex == 0 ? out->vertices.count : 0);
        end_mesh(&in);
    }
    buffer_free(&in.joined);
    buffer_free(&in.name);
    buffer_free(&in.material);
    return sound;
}
