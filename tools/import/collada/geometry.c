#include "tools/import/collada/geometry.h"

#include "tools/import/collada/transform.h"

#define DAMAGED                                                                                    \
    "does not agree with its counts, or has an index out of range; export the file again"

/* Where X, Y and Z are in each of an accessor's rows: at its first three named parameters. A
 * coordinate that has none is at -1. A lone parameter, such as a float3, stands for all three. */
static void find_columns(const xml_element *accessor, int column[3]) {
    int found = 0;
    int index = 0;
    for (const xml_element *p = xml_child(accessor, "param"); p;
         p = xml_next(p, "param"), index++) {
        if (found < 3 && *xml_attribute(p, "name")) {
            column[found++] = index;
        }
    }
    for (int a = found < 2 ? 0 : found; a < 3; a++) {
        column[a] = found < 2 ? a : -1;
    }
}

static bool add_rows(const xml_element *accessor, const number_list *numbers, scene *out) {
    double count = collada_attribute(accessor, "count", -1);
    double offset = collada_attribute(accessor, "offset", 0);
    double stride = collada_attribute(accessor, "stride", 1);
    int column[3];
    find_columns(accessor, column);
    if (!is_index(count, UINT32_MAX) || !is_index(offset, UINT32_MAX) ||
        !is_index(stride, UINT32_MAX) || column[0] >= stride || column[1] >= stride ||
        column[2] >= stride) {
        return false;
    }
    /* Some exporters count numbers here, and not rows. Indices are checked against what is there.
     */
    for (uint64_t row = 0; row < (uint64_t)count; row++) {
        uint64_t start = (uint64_t)offset + row * (uint64_t)stride;
        aabb_vec position;
        for (int a = 0; a < 3; a++) {
            if (column[a] >= 0 && start + (uint64_t)column[a] >= numbers->count) {
                return true;
            }
            position.axis[a] = column[a] < 0 ? 0 : numbers->at[start + (uint64_t)column[a]];
        }
        scene_add_vertex(out, position);
    }
    return true;
}

static bool read_source(collada_reading *on, collada_entry *source) {
    const xml_element *accessor =
        xml_child(xml_child(source->element, "technique_common"), "accessor");
    if (!accessor) {
        return collada_refuse(&on->document, source->element, "has no accessor; export it again");
    }
    const collada_entry *array = collada_follow(&on->document, accessor, "source", "float_array");
    if (!array) {
        return false;
    }
    number_list numbers = {0};
    collada_numbers(array->element, &numbers);
    source->first = on->out->vertices.count;
    source->is_read = collada_attribute(array->element, "count", 0) <= numbers.count &&
                      add_rows(accessor, &numbers, on->out);
    source->count = on->out->vertices.count - source->first;
    LIST_FREE(numbers);
    return source->is_read || collada_refuse(&on->document, source->element, DAMAGED);
}

/* The source of a mesh's positions, which it adds to the scene once. NULL after complaining. */
static const collada_entry *positions_of(collada_reading *on, const xml_element *mesh) {
    const xml_element *input = collada_input(xml_child(mesh, "vertices"), "POSITION");
    if (!input) {
        collada_refuse(&on->document, mesh, "has no positions; export the file again");
        return NULL;
    }
    collada_entry *source = collada_follow(&on->document, input, "source", "source");
    return source && (source->is_read || read_source(on, source)) ? source : NULL;
}

/* The corners of one <p>, as vertices of the scene. */
typedef LIST(uint32_t) corner_run;

static void add_face(const uint32_t *corners, uint32_t count, scene *out) {
    for (uint32_t i = 0; i < count; i++) {
        scene_add_corner(out, corners[i]);
    }
    if (count > 0) {
        scene_end_face(out);
    }
}

static bool add_faces_of(uint32_t size, const corner_run *run, scene *out) {
    for (uint32_t i = 0; run->count - i >= size; i += size) {
        add_face(run->at + i, size, out);
    }
    return run->count % size == 0;
}

static bool add_polylist(const xml_element *list, const corner_run *run, scene *out) {
    number_list sizes = {0};
    collada_numbers(xml_child(list, "vcount"), &sizes);
    uint32_t used = 0;
    uint32_t i = 0;
    for (; i < sizes.count && is_index(sizes.at[i], run->count - used + 1); i++) {
        add_face(run->at + used, (uint32_t)sizes.at[i], out);
        used += (uint32_t)sizes.at[i];
    }
    bool sound = i == sizes.count && used == run->count;
    LIST_FREE(sizes);
    return sound;
}

static bool add_faces(const xml_element *list, const corner_run *run, scene *out) {
    const uint32_t *at = run->at;
    if (xml_is(list, "triangles") || xml_is(list, "lines")) {
        return add_faces_of(xml_is(list, "lines") ? 2 : 3, run, out);
    }
    if (xml_is(list, "polylist")) {
        return add_polylist(list, run, out);
    }
    if (xml_is(list, "polygons")) {
        add_face(at, run->count, out);
    } else if (xml_is(list, "linestrips")) {
        for (uint32_t i = 1; i < run->count; i++) {
            add_face(at + i - 1, 2, out);
        }
    } else if (xml_is(list, "trifans")) {
        for (uint32_t i = 2; i < run->count; i++) {
            scene_add_triangle(out, at[0], at[i - 1], at[i]);
        }
    } else {
        for (uint32_t i = 2; i < run->count; i++) {
            scene_add_triangle(out, at[i - 2 + i % 2], at[i - 1 - i % 2], at[i]);
        }
    }
    return true;
}

/* A corner has an index for each offset that the list's inputs name, and one is its vertex. */
static bool read_corners(const xml_element *list, const xml_element *p,
                         const collada_entry *positions, corner_run *run) {
    const xml_element *vertex = collada_input(list, "VERTEX");
    double offset = collada_attribute(vertex, "offset", 0);
    double last = 0;
    for (const xml_element *e = xml_child(list, "input"); e; e = xml_next(e, "input")) {
        double each = collada_attribute(e, "offset", 0);
        last = each > last ? each : last;
    }
    if (!vertex || !is_index(last, UINT16_MAX) || !is_index(offset, UINT16_MAX)) {
        return false;
    }
    uint32_t stride = (uint32_t)last + 1;
    number_list indices = {0};
    collada_numbers(p, &indices);
    bool sound = indices.count % stride == 0;
    run->count = 0;
    for (size_t i = (size_t)offset; sound && i < indices.count; i += stride) {
        sound = is_index(indices.at[i], positions->count);
        LIST_ADD(*run, positions->first + (sound ? (uint32_t)indices.at[i] : 0));
    }
    LIST_FREE(indices);
    return sound;
}

static bool is_face_list(const xml_element *element) {
    static const char *const tags[] = {"triangles", "polylist", "polygons",  "tristrips",
                                       "trifans",   "lines",    "linestrips"};
    bool found = false;
    for (size_t i = 0; i < sizeof tags / sizeof *tags; i++) {
        found = found || xml_is(element, tags[i]);
    }
    return found;
}

/* Triangles and a polylist have all their faces in one <p>, which may be short or missing. Other
 * lists may count faces that have no corners, as a polylist may, and SketchUp miscounts lines. */
static bool lacks_faces(const xml_element *list, scene_mesh made) {
    return collada_attribute(list, "count", 0) > made.face_count &&
           (xml_is(list, "triangles") || (xml_is(list, "polylist") && made.face_count == 0));
}

static bool read_list(collada_reading *on, const xml_element *list) {
    if (xml_child(list, "ph") && on->file->needs_surfaces) {
        return collada_refuse(&on->document, list, "has holes; export the file triangulated");
    }
    const collada_entry *positions = NULL;
    corner_run run = {0};
    LIST_RESERVE(run, 1);
    bool sound = true;
    for (const xml_element *e = xml_child(list, NULL); sound && e; e = xml_next(e, NULL)) {
        const xml_element *p = xml_is(e, "p") ? e : xml_is(e, "ph") ? xml_child(e, "p") : NULL;
        if (xml_first_run(p)) {
            positions = positions ? positions : positions_of(on, xml_parent(list));
            sound = positions &&
                    ((read_corners(list, p, positions, &run) && add_faces(list, &run, on->out)) ||
                     collada_refuse(&on->document, list, DAMAGED));
        }
    }
    LIST_FREE(run);
    scene_mesh made = scene_end_mesh(on->out);
    if (made.face_count > 0) {
        LIST_ADD(on->meshes, made);
    }
    return sound && (!lacks_faces(list, made) || collada_refuse(&on->document, list, DAMAGED));
}

static bool read_points(collada_reading *on, const xml_element *mesh) {
    const collada_entry *positions = positions_of(on, mesh);
    if (positions) {
        scene_add_points(on->out, positions->first, positions->count);
        LIST_ADD(on->meshes, scene_end_mesh(on->out));
    }
    return positions != NULL;
}

bool collada_read_geometry(collada_reading *on, collada_entry *geometry) {
    if (geometry->is_read) {
        return true;
    }
    const xml_element *element = geometry->element;
    if (xml_child(element, "brep") || xml_child(element, "convex_mesh")) {
        return collada_refuse(&on->document, element,
                              "is a B-rep or a convex hull; convert it to polygons");
    }
    bool sound = collada_check_space(&on->document, element);
    geometry->first = on->meshes.count;
    const xml_element *mesh = xml_child(element, "mesh");
    for (const xml_element *e = xml_child(mesh, NULL); sound && e; e = xml_next(e, NULL)) {
        sound = !is_face_list(e) || read_list(on, e);
    }
    sound = sound && (!on->is_cloud || !mesh || read_points(on, mesh));
    geometry->count = on->meshes.count - geometry->first;
    geometry->is_read = true;
    return sound;
}
