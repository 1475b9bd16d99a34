#include "tools/import/ply/header.h"

#include "proto/base/buffer.h"
#include "proto/base/decimal.h"
#include "tools/import/report.h"

static const struct {
    const char *name, *sized_name;
    ply_type type;
} types[] = {
    {"char", "int8", {PLY_SIGNED, 1}},    {"uchar", "uint8", {PLY_UNSIGNED, 1}},
    {"short", "int16", {PLY_SIGNED, 2}},  {"ushort", "uint16", {PLY_UNSIGNED, 2}},
    {"int", "int32", {PLY_SIGNED, 4}},    {"uint", "uint32", {PLY_UNSIGNED, 4}},
    {"int64", "int64", {PLY_SIGNED, 8}},  {"uint64", "uint64", {PLY_UNSIGNED, 8}},
    {"float", "float32", {PLY_FLOAT, 4}}, {"double", "float64", {PLY_FLOAT, 8}},
};

static const struct {
    const char *element, *property;
    bool is_list;
    ply_role role;
} roles[] = {
    {"vertex", "x", false, PLY_X},
    {"vertex", "y", false, PLY_Y},
    {"vertex", "z", false, PLY_Z},
    {"face", "vertex_indices", true, PLY_POLYGON},
    {"face", "vertex_index", true, PLY_POLYGON},
    {"tristrips", "vertex_indices", true, PLY_STRIPS},
    {"tristrips", "vertex_index", true, PLY_STRIPS},
    {"edge", "vertex1", false, PLY_EDGE},
    {"edge", "vertex2", false, PLY_EDGE},
};

static bool refuse_word(const line_reader *in, aabb_text word, const char *expected) {
    return lines_complain(in, "\"%.*s\" is not %s; correct it, or export the file again",
                          WORD_ARGS(word), expected);
}

static bool read_format(line_reader *in, ply_header *header) {
    aabb_text word = take_word(&in->line);
    header->format = word_is(word, "ascii")                  ? PLY_TEXT
                     : word_is(word, "binary_little_endian") ? PLY_LITTLE_ENDIAN
                     : word_is(word, "binary_big_endian")    ? PLY_BIG_ENDIAN
                                                             : PLY_UNSTATED;
    return header->format != PLY_UNSTATED || refuse_word(in, word, "a format of PLY");
}

static bool read_element(line_reader *in, ply_header *header) {
    ply_element element = {.name = take_word(&in->line),
                           .first_property = header->properties.count};
    aabb_text word = take_word(&in->line);
    uint64_t count;
    if (!decimal_parse(word, &count) || count > UINT32_MAX) {
        return refuse_word(in, word, "a count of elements below 2^32");
    }
    element.count = (uint32_t)count;
    LIST_ADD(header->elements, element);
    return true;
}

static bool take_type(line_reader *in, ply_type *type) {
    aabb_text word = take_word(&in->line);
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (word_is(word, types[i].name) || word_is(word, types[i].sized_name)) {
            *type = types[i].type;
            return true;
        }
    }
    return refuse_word(in, word, "a type of PLY, such as float");
}

static ply_role role_of(aabb_text element, aabb_text property, bool is_list) {
    for (size_t i = 0; i < sizeof roles / sizeof *roles; i++) {
        if (word_is(element, roles[i].element) && word_is(property, roles[i].property) &&
            is_list == roles[i].is_list) {
            return roles[i].role;
        }
    }
    return PLY_UNUSED;
}

static bool read_property(line_reader *in, ply_header *header) {
    if (header->elements.count == 0) {
        return lines_complain(in, "a property comes before any element; export the file again");
    }
    ply_property property = {0};
    in->line = text_trim(in->line);
    bool is_list = take_prefix(&in->line, TEXT("list"));
    if ((is_list && !take_type(in, &property.length_type)) || !take_type(in, &property.type)) {
        return false;
    }
    ply_element *element = &header->elements.at[header->elements.count - 1];
    property.role = role_of(element->name, take_word(&in->line), is_list);
    element->roles |= 1U << property.role;
    element->property_count++;
    LIST_ADD(header->properties, property);
    return true;
}

/* What an element would need for its shape to be read, or NULL. A flat drawing may have no z. */
static const char *missing_property(const ply_element *element) {
    if (word_is(element->name, "vertex")) {
        return !ply_element_has(element, PLY_X)   ? "x"
               : !ply_element_has(element, PLY_Y) ? "y"
                                                  : NULL;
    }
    bool has_corners =
        ply_element_has(element, PLY_POLYGON) || ply_element_has(element, PLY_STRIPS);
    bool needs_corners = word_is(element->name, "face") || word_is(element->name, "tristrips");
    return needs_corners && !has_corners ? "vertex_indices" : NULL;
}

static bool check_elements(const char *path, ply_header *header) {
    for (uint32_t i = 0; i < header->elements.count; i++) {
        const ply_element *element = &header->elements.at[i];
        if (element->count == 0) {
            continue;
        }
        const char *missing = missing_property(element);
        if (missing) {
            return complain("%s: the element \"%.*s\" has no property \"%s\"; export the file as a "
                            "plain mesh or point cloud",
                            path, WORD_ARGS(element->name), missing);
        }
        if (ply_element_has(element, PLY_X)) {
            if (header->vertex_count > 0) {
                return complain("%s has two elements named \"vertex\"; export it as one mesh",
                                path);
            }
            header->vertex_count = element->count;
        }
    }
    return header->format != PLY_UNSTATED ||
           complain("%s has no \"format\" line in its header; export it again", path);
}

/* Other lines are comments, which some programs write without the keyword. */
static bool read_line(line_reader *in, aabb_text keyword, ply_header *header) {
    return word_is(keyword, "format")     ? read_format(in, header)
           : word_is(keyword, "element")  ? read_element(in, header)
           : word_is(keyword, "property") ? read_property(in, header)
                                          : true;
}

bool ply_header_read(line_reader *in, ply_header *header) {
    if (!lines_next(in) || !word_is(take_word(&in->line), "ply")) {
        return complain(
            "%s does not start with \"ply\"; export it again, or give a file of another "
            "format its own extension",
            in->path);
    }
    bool ends_lines_with_cr = aabb_text_equals(in->ending, TEXT("\r"));
    while (lines_next(in)) {
        aabb_text keyword = take_word(&in->line);
        if (word_is(keyword, "end_header")) {
            /* An LF after this CR is then the first byte of the body. */
            if (ends_lines_with_cr && in->ending.length == 2) {
                in->rest = (aabb_text){in->rest.bytes - 1, in->rest.length + 1};
            }
            return check_elements(in->path, header);
        }
        if (!read_line(in, keyword, header)) {
            return false;
        }
    }
    return complain("%s is cut short, with no \"end_header\"; copy or export it again", in->path);
}

void ply_header_free(ply_header *header) {
    LIST_FREE(header->elements);
    LIST_FREE(header->properties);
}
