#include "tools/import/collada/transform.h"

#include "tools/import/rotation.h"
#include "tools/import/vector.h"

#include <strings.h>

/* An asset comes first in its element, though exporters put the file's own anywhere. */
static const xml_element *asset_of(const xml_element *element) {
    const xml_element *first = xml_child(element, xml_is(element, "COLLADA") ? "asset" : NULL);
    return xml_is(first, "asset") ? first : NULL;
}

static double metres_stated(const xml_element *element, double otherwise) {
    return collada_attribute(xml_child(asset_of(element), "unit"), "meter", otherwise);
}

static const char *up_stated(const xml_element *element, const char *otherwise) {
    const char *up = xml_text(xml_first_run(xml_child(asset_of(element), "up_axis")));
    return *up ? up : otherwise;
}

bool collada_root_placement(const collada_document *document, placement *place) {
    static const placement x_up_to_y_up = {{{0, -1, 0, 0}, {1, 0, 0, 0}, {0, 0, 1, 0}}};
    double metres = metres_stated(document->root, 1);
    const char *up = up_stated(document->root, "Y_UP");
    const placement *turned = strcasecmp(up, "X_UP") == 0   ? &x_up_to_y_up
                              : strcasecmp(up, "Y_UP") == 0 ? &placement_identity
                              : strcasecmp(up, "Z_UP") == 0 ? &placement_z_up_to_y_up
                                                            : NULL;
    if (!turned || !(metres > 0)) {
        return collada_refuse(document, asset_of(document->root),
                              "states an impossible unit or up axis; export it again");
    }
    placement scaled = placement_of_scale(aabb_vec_of(metres, metres, metres));
    *place = placement_compose(&scaled, turned);
    return true;
}

bool collada_check_space(const collada_document *document, const xml_element *element) {
    double metres = metres_stated(document->root, 1);
    const char *up = up_stated(document->root, "Y_UP");
    const xml_element *parent = xml_parent(element);
    const xml_element *library = strncmp(xml_name(parent), "library_", 8) == 0 ? parent : NULL;
    return (metres_stated(element, metres_stated(library, metres)) == metres &&
            strcasecmp(up_stated(element, up_stated(library, up)), up) == 0) ||
           collada_refuse(document, element,
                          "has a unit or an up axis of its own, which programs read differently; "
                          "export the file again, or as glTF");
}

static aabb_vec unit(aabb_vec v) {
    double length = sqrt(vector_dot(v, v));
    return aabb_vec_of(v.x / length, v.y / length, v.z / length);
}

static placement of_matrix(const double *numbers) {
    placement place;
    memcpy(place.row, numbers, sizeof place.row);
    return place;
}

static placement of_translate(const double *numbers) {
    return placement_of_translation(vector_of_numbers(numbers));
}

static placement of_scale(const double *numbers) {
    return placement_of_scale(vector_of_numbers(numbers));
}

/* An axis and an angle. Exporters write no rotation as four zeros. */
static placement of_rotate(const double *numbers) {
    return numbers[3] == 0 ? placement_identity
                           : rotation_about(unit(vector_of_numbers(numbers)), numbers[3]);
}

/* The eye, the point that -Z faces, and the direction up. */
static placement of_lookat(const double *numbers) {
    aabb_vec eye = vector_of_numbers(numbers);
    aabb_vec back = unit(vector_between(vector_of_numbers(numbers + 3), eye));
    aabb_vec right = unit(vector_cross(vector_of_numbers(numbers + 6), back));
    aabb_vec up = vector_cross(back, right);
    return (placement){{
        {right.x, up.x, back.x, eye.x},
        {right.y, up.y, back.y, eye.y},
        {right.z, up.z, back.z, eye.z},
    }};
}

/* An angle and two vectors, as in RenderMan: points slide along the second, in proportion to their
 * distance across it, so far that the first turns by the angle. */
static placement of_skew(const double *numbers) {
    placement place = placement_identity;
    if (numbers[0] == 0) {
        return place;
    }
    aabb_vec turned = vector_of_numbers(numbers + 1);
    aabb_vec along = unit(vector_of_numbers(numbers + 4));
    aabb_vec across = unit(vector_cross(along, vector_cross(turned, along)));
    double before = atan2(vector_dot(turned, along), vector_dot(turned, across));
    double after = before + numbers[0] * (M_PI / 180);
    double slope = fabs(after) < M_PI / 2 ? tan(after) - tan(before) : NAN;
    for (int i = 0; i < 9; i++) {
        place.row[i / 3][i % 3] += slope * along.axis[i / 3] * across.axis[i % 3];
    }
    return place;
}

static const struct {
    const char *tag;
    uint32_t number_count;
    placement (*make)(const double *numbers);
} transforms[] = {
    {"matrix", 16, of_matrix}, {"translate", 3, of_translate}, {"scale", 3, of_scale},
    {"rotate", 4, of_rotate},  {"lookat", 9, of_lookat},       {"skew", 7, of_skew},
};

/* Passes over an element that is no transform. */
static bool apply(const xml_element *element, number_list *numbers, placement *place) {
    for (size_t i = 0; i < sizeof transforms / sizeof *transforms; i++) {
        if (xml_is(element, transforms[i].tag)) {
            collada_numbers(element, numbers);
            if (numbers->count != transforms[i].number_count) {
                return false;
            }
            placement inner = transforms[i].make(numbers->at);
            *place = placement_compose(place, &inner);
        }
    }
    return true;
}

bool collada_enter_node(const collada_document *document, const xml_element *node,
                        placement *place) {
    number_list numbers = {0};
    bool sound = collada_check_space(document, node);
    for (const xml_element *e = xml_child(node, NULL); sound && e; e = xml_next(e, NULL)) {
        sound =
            apply(e, &numbers, place) ||
            collada_refuse(document, e, "has too few or too many numbers; export the file again");
    }
    LIST_FREE(numbers);
    return sound;
}
