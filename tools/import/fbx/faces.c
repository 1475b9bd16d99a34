/* One array has the vertices of all polygons or lines. The last of each, v, is written as -v - 1.
 */
#include "tools/import/fbx/faces.h"

typedef struct polygon {
    uint32_t start; /* among the corners */
    int32_t material;
} polygon;

/* The polygons of one material. */
typedef struct group {
    const polygon *first, *end;
} group;

static double vertex_of(double corner) {
    return corner < 0 ? -corner - 1 : corner;
}

static bool read_corners(const fbx_record *record, uint32_t vertex_count, number_list *corners) {
    bool sound = fbx_numbers(record, corners);
    for (uint32_t i = 0; sound && i < corners->count; i++) {
        sound = is_index(vertex_of(corners->at[i]), vertex_count);
    }
    return sound;
}

/* Empty if all polygons are alike, or no layer puts the list to use. Materials only divide a mesh,
 * so a fault in them is let pass. */
static number_list materials_of(const fbx_record *geometry) {
    const fbx_record *layer = fbx_child(geometry, "LayerElementMaterial");
    number_list materials = {0};
    if (fbx_child(geometry, "Layer") &&
        fbx_value_is(fbx_child(layer, "MappingInformationType"), 0, "ByPolygon")) {
        fbx_numbers(fbx_child(layer, "Materials"), &materials);
    }
    return materials;
}

static int32_t material_at(const number_list *materials, uint32_t index) {
    double stated = index < materials->count ? materials->at[index] : 0;
    return is_index(stated, INT32_MAX) ? (int32_t)stated : -1;
}

static int compare_polygons(const void *a, const void *b) {
    const polygon *p = a;
    const polygon *q = b;
    return p->material != q->material ? (p->material > q->material) - (p->material < q->material)
                                      : (p->start > q->start) - (p->start < q->start);
}

static int compare_groups(const void *a, const void *b) {
    return ((const group *)a)->first->start < ((const group *)b)->first->start ? -1 : 1;
}

static scene_mesh add_group(group added, const double *corners, uint32_t first_vertex, scene *out) {
    for (const polygon *each = added.first; each < added.end; each++) {
        const double *corner = corners + each->start;
        do {
            scene_add_corner(out, first_vertex + (uint32_t)vertex_of(*corner));
        } while (*corner++ >= 0);
        scene_end_face(out);
    }
    return scene_end_mesh(out);
}

/* There are corners, and the last of them ends a polygon. */
static void add_groups(const number_list *corners, const number_list *materials,
                       uint32_t first_vertex, scene *out, mesh_list *made) {
    LIST(polygon) polygons = {0};
    LIST_RESERVE(polygons, 1);
    for (uint32_t i = 0; i < corners->count; i++) {
        if (i == 0 || corners->at[i - 1] < 0) {
            LIST_ADD(polygons, (polygon){i, material_at(materials, polygons.count)});
        }
    }
    if (materials->count > 0) {
        qsort(polygons.at, polygons.count, sizeof *polygons.at, compare_polygons);
    }
    LIST(group) groups = {0};
    LIST_RESERVE(groups, 1);
    for (uint32_t i = 0; i < polygons.count; i++) {
        if (i == 0 || polygons.at[i].material != polygons.at[i - 1].material) {
            LIST_ADD(groups, (group){.first = &polygons.at[i]});
        }
        groups.at[groups.count - 1].end = &polygons.at[i + 1];
    }
    qsort(groups.at, groups.count, sizeof *groups.at, compare_groups);
    for (uint32_t i = 0; i < groups.count; i++) {
        LIST_ADD(*made, add_group(groups.at[i], corners->at, first_vertex, out));
    }
    LIST_FREE(groups);
    LIST_FREE(polygons);
}

bool fbx_add_polygons(const fbx_record *geometry, uint32_t first_vertex, scene *out,
                      mesh_list *made) {
    number_list corners = {0};
    bool sound = read_corners(fbx_child(geometry, "PolygonVertexIndex"),
                              out->vertices.count - first_vertex, &corners) &&
                 (corners.count == 0 || corners.at[corners.count - 1] < 0);
    if (sound && corners.count > 0) {
        number_list materials = materials_of(geometry);
        add_groups(&corners, &materials, first_vertex, out, made);
        LIST_FREE(materials);
    }
    LIST_FREE(corners);
    return sound;
}

bool fbx_add_lines(const fbx_record *geometry, uint32_t first_vertex, scene *out, mesh_list *made) {
    number_list corners = {0};
    bool sound = read_corners(fbx_child(geometry, "PointsIndex"),
                              out->vertices.count - first_vertex, &corners);
    for (uint32_t i = 1; sound && i < corners.count; i++) {
        if (corners.at[i - 1] >= 0) {
            scene_add_corner(out, first_vertex + (uint32_t)corners.at[i - 1]);
            scene_add_corner(out, first_vertex + (uint32_t)vertex_of(corners.at[i]));
            scene_end_face(out);
        }
    }
    if (sound && corners.count > 0) {
        LIST_ADD(*made, scene_end_mesh(out));
    }
    LIST_FREE(corners);
    return sound;
}
