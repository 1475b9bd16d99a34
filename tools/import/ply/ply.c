#include "tools/import/ply/ply.h"

#include "proto/base/buffer.h"
#include "tools/import/numbers.h"
#include "tools/import/ply/body.h"

#include <math.h>

typedef struct ply_reader {
    ply_header header;
    ply_body body;
    LIST(uint32_t) edge_ends; /* added last, so that edges do not shift the numbers of triangles */
    scene *out;
} ply_reader;

static bool vertex_of(const ply_reader *in, double value, uint32_t *vertex) {
    if (!is_index(value, in->header.vertex_count)) {
        return ply_body_refuse(&in->body, value, "the number of a vertex, which counts from 0");
    }
    *vertex = (uint32_t)value;
    return true;
}

static bool read_corners(ply_reader *in, const ply_property *property) {
    uint32_t length = 0;
    if (!ply_body_take_length(&in->body, property, &length)) {
        return false;
    }
    for (uint32_t i = 0; i < length; i++) {
        double value = 0;
        uint32_t vertex = 0;
        if (!ply_body_take(&in->body, property->type, &value) || !vertex_of(in, value, &vertex)) {
            return false;
        }
        if (property->role == PLY_EDGE) {
            LIST_ADD(in->edge_ends, vertex);
        } else {
            scene_add_corner(in->out, vertex);
        }
    }
    if (property->role == PLY_POLYGON && length > 0) {
        scene_end_face(in->out);
    }
    return true;
}

/* A strip ends at -1, and every second triangle of it runs the other way round. One that repeats a
 * vertex only links two strips, and is no part of the surface. */
static bool read_strips(ply_reader *in, const ply_property *property) {
    uint32_t length = 0;
    if (!ply_body_take_length(&in->body, property, &length)) {
        return false;
    }
    uint32_t a = 0, b = 0, run = 0;
    for (uint32_t i = 0; i < length; i++) {
        double value = 0;
        uint32_t c = 0;
        if (!ply_body_take(&in->body, property->type, &value)) {
            return false;
        }
        if (value == -1) {
            run = 0;
            continue;
        }
        if (!vertex_of(in, value, &c)) {
            return false;
        }
        if (run >= 2 && a != b && b != c && c != a) {
            scene_add_triangle(in->out, run % 2 ? b : a, run % 2 ? a : b, c);
        }
        a = b;
        b = c;
        run++;
    }
    return true;
}

static bool read_property(ply_reader *in, const ply_property *property, aabb_vec *position) {
    switch (property->role) {
    case PLY_UNUSED:
        return ply_body_skip(&in->body, property);
    case PLY_POLYGON:
    case PLY_EDGE:
        return read_corners(in, property);
    case PLY_STRIPS:
        return read_strips(in, property);
    default:
        return ply_body_take(&in->body, property->type, &position->axis[property->role]);
    }
}

static bool read_element(ply_reader *in, const ply_element *element) {
    for (uint32_t record = 0; element->property_count > 0 && record < element->count; record++) {
        if (!ply_body_start_record(&in->body, element, record)) {
            return false;
        }
        aabb_vec position = aabb_vec_of(0, 0, 0);
        for (uint32_t i = 0; i < element->property_count; i++) {
            const ply_property *property = &in->header.properties.at[element->first_property + i];
            if (!read_property(in, property, &position)) {
                return false;
            }
        }
        if (ply_element_has(element, PLY_X)) {
            scene_add_vertex(in->out, position);
        }
    }
    return true;
}

static void add_edges(const ply_reader *in) {
    for (uint32_t i = 0; i + 1 < in->edge_ends.count; i += 2) {
        scene_add_corner(in->out, in->edge_ends.at[i]);
        scene_add_corner(in->out, in->edge_ends.at[i + 1]);
        scene_end_face(in->out);
    }
}

/* Depth cameras write NaN where they saw nothing. */
static void add_cloud(scene *out) {
    for (uint32_t i = 0; i < out->vertices.count; i++) {
        aabb_vec point = out->vertices.at[i];
        if (!isnan(point.x) && !isnan(point.y) && !isnan(point.z)) {
            scene_add_points(out, i, 1);
        }
    }
}

static bool read_body(ply_reader *in) {
    in->body.format = in->header.format;
    if (in->header.format == PLY_TEXT) {
        in->body.in.rest = text_without_padding(in->body.in.rest);
    }
    for (uint32_t i = 0; i < in->header.elements.count; i++) {
        if (!read_element(in, &in->header.elements.at[i])) {
            return false;
        }
    }
    add_edges(in);
    if (in->out->face_ends.count == 0) {
        add_cloud(in->out);
    }
    scene_add_node(in->out, NO_PARENT, TEXT(""), &placement_identity);
    scene_place_mesh(in->out, scene_end_mesh(in->out));
    return ply_body_finish(&in->body);
}

bool ply_read(const source_file *file, scene *out) {
    ply_reader in = {
        .body.in = {.path = file->path, .rest = file->content, .takes_decimal_commas = true},
        .out = out};
    bool sound = ply_header_read(&in.body.in, &in.header) && read_body(&in);
    ply_header_free(&in.header);
    LIST_FREE(in.edge_ends);
    return sound;
}
