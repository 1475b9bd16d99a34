#include "tools/import/primitives.h"

#include "tools/import/triangulate.h"

typedef struct walk {
    const scene *in;
    const placement *place;
    bool mirrored;
    primitive current;
    triangulator splitter;
    primitive_visitor *visit;
    void *context;
} walk;

static bool visit_corners(walk *on, const uint32_t *corners, uint32_t count) {
    on->current.corner_count = count;
    for (uint32_t i = 0; i < count; i++) {
        aabb_vec vertex = on->in->vertices.at[corners[on->mirrored ? count - 1 - i : i]];
        on->current.corner[i] = placement_apply(on->place, vertex);
    }
    bool goes_on = on->visit(on->context, &on->current);
    on->current.number++;
    return goes_on;
}

static bool visit_face(walk *on, corner_list each) {
    if (each.corner_count <= 3) {
        return visit_corners(on, each.corners, each.corner_count);
    }
    triangulate(&on->splitter, on->in->vertices.at, each);
    bool goes_on = true;
    for (uint32_t i = 0; goes_on && i < on->splitter.triangles.count; i++) {
        goes_on = visit_corners(on, on->splitter.triangles.at[i].vertex, 3);
    }
    return goes_on;
}

bool primitives_of_mesh(const scene *in, const scene_node *node, scene_mesh placed,
                        primitive_visitor *visit, void *context) {
    walk on = {.in = in,
               .place = &node->place,
               .mirrored = placement_mirrors(&node->place),
               .current = {.layers = node->layers},
               .visit = visit,
               .context = context};
    bool goes_on = true;
    for (uint32_t i = 0; goes_on && i < placed.face_count; i++) {
        goes_on = visit_face(&on, scene_face(in, placed.first_face + i));
    }
    triangulator_free(&on.splitter);
    return goes_on;
}

bool primitives_of_scene(const scene *in, primitive_visitor *visit, void *context) {
    bool goes_on = true;
    for (uint32_t n = 0; goes_on && n < in->nodes.count; n++) {
        const scene_node *node = &in->nodes.at[n];
        for (uint32_t m = 0; goes_on && m < node->mesh_count; m++) {
            goes_on = primitives_of_mesh(in, node, scene_mesh_of(in, node, m), visit, context);
        }
    }
    return goes_on;
}
