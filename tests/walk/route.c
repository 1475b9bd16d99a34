/* A search of every place that matters. On each axis those are the two ends, and where the
 * character touches a face of a solid. Between two neighbours among them it meets no new face, so
 * if there is any route, there is one from neighbour to neighbour along the axes.
 *
 * A real route may run a skin deep in both walls of a gap, where this one touches one wall and is
 * two skins deep in the other. So only three skins block here. */
#include "tests/walk/route.h"

#include "tests/support/fatal.h"

#include <stdlib.h>

enum {
    X,
    Y,
    Z,
    MAX_STOPS = 1024,
    BLOCKING_SKINS = 3
};

/* The values of the character's min on one axis, from the least to the greatest. */
typedef struct stops {
    double at[MAX_STOPS];
    int count;
} stops;

/* An index into the stops of each axis. */
typedef struct place {
    int along[3];
} place;

typedef struct search {
    const solids *world;
    const route *wanted;
    aabb_vec size;
    stops stops[3];
    bool *reached;
    place *pending; /* a stack */
    size_t pending_count;
} search;

/* Of the first stop that is not below the value. */
static int index_of(const stops *list, double value) {
    int index = 0;
    while (index < list->count && list->at[index] < value) {
        index++;
    }
    return index;
}

/* Ignores a value that is not between two of the stops. */
static void add_stop(stops *list, double value) {
    int index = index_of(list, value);
    if (index == 0 || index == list->count || list->at[index] == value) {
        return;
    }
    if (list->count == MAX_STOPS) {
        fatal("one move passes more than %d faces on an axis", MAX_STOPS);
    }
    memmove(&list->at[index + 1], &list->at[index],
            (size_t)(list->count++ - index) * sizeof *list->at);
    list->at[index] = value;
}

static bool add_contacts(void *context, aabb_box solid) {
    search *self = context;
    for (int axis = 0; axis < 3; axis++) {
        add_stop(&self->stops[axis], solid.max.axis[axis]);
        add_stop(&self->stops[axis], solid.min.axis[axis] - self->size.axis[axis]);
    }
    return false;
}

static void find_stops(search *self) {
    const route *wanted = self->wanted;
    aabb_box area = aabb_box_include(wanted->start, wanted->end);
    area.min.y = wanted->lowest;
    area.max.y = wanted->highest + self->size.y;
    for (int axis = 0; axis < 3; axis++) {
        double start = wanted->start.min.axis[axis];
        double end = wanted->end.min.axis[axis];
        stops *list = &self->stops[axis];
        list->at[0] = area.min.axis[axis];
        list->at[1] = axis == Y ? wanted->highest : fmax(start, end);
        list->count = list->at[0] < list->at[1] ? 2 : 1;
        add_stop(list, start);
        add_stop(list, end);
    }
    solids_search(self->world, area, 0, add_contacts, self);
}

static place place_of(const search *self, aabb_box box) {
    place found;
    for (int axis = 0; axis < 3; axis++) {
        found.along[axis] = index_of(&self->stops[axis], box.min.axis[axis]);
    }
    return found;
}

static aabb_box box_at(const search *self, place at) {
    aabb_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.min.axis[axis] = self->stops[axis].at[at.along[axis]];
        box.max.axis[axis] = box.min.axis[axis] + self->size.axis[axis];
    }
    return box;
}

static bool *reached_at(const search *self, place at) {
    int column = at.along[X] * self->stops[Z].count + at.along[Z];
    return &self->reached[column * self->stops[Y].count + at.along[Y]];
}

static void reach(search *self, place at) {
    *reached_at(self, at) = true;
    self->pending[self->pending_count++] = at;
}

static void try_move(search *self, place from, int axis, int stop_count) {
    place to = from;
    to.along[axis] += stop_count;
    if (to.along[axis] < 0 || to.along[axis] >= self->stops[axis].count || *reached_at(self, to)) {
        return;
    }
    aabb_box swept = aabb_box_include(box_at(self, from), box_at(self, to));
    if (!solids_block(self->world, swept, BLOCKING_SKINS * self->wanted->skin)) {
        reach(self, to);
    }
}

static void try_steps(search *self, place from) {
    const route *wanted = self->wanted;
    const stops *levels = &self->stops[Y];
    aabb_box box = box_at(self, from);
    if (wanted->step > 0 && route_has_floor(self->world, box, wanted->skin)) {
        int too_high = index_of(levels, box.min.y + wanted->step + BLOCKING_SKINS * wanted->skin);
        for (int up = too_high - from.along[Y] - 1; up > 0; up--) {
            try_move(self, from, Y, up);
        }
    }
}

/* The likeliest moves come last, so that they are followed first. */
static void try_moves(search *self, place from, place end) {
    try_steps(self, from);
    try_move(self, from, Y, self->wanted->rises ? 1 : -1);
    for (int axis = X; axis <= Z; axis += Z - X) {
        int ahead = end.along[axis] - from.along[axis];
        try_move(self, from, axis, (ahead > 0) - (ahead < 0));
    }
}

static bool search_stops(const solids *world, const route *wanted) {
    search self = {.world = world, .wanted = wanted, .size = aabb_box_size(wanted->start)};
    find_stops(&self);
    size_t place_count = 1;
    for (int axis = 0; axis < 3; axis++) {
        place_count *= (size_t)self.stops[axis].count;
    }
    self.reached = fatal_if_null(calloc(place_count, sizeof *self.reached));
    self.pending = fatal_if_null(malloc(place_count * sizeof *self.pending));
    place end = place_of(&self, wanted->end);
    reach(&self, place_of(&self, wanted->start));
    while (self.pending_count > 0 && !*reached_at(&self, end)) {
        try_moves(&self, self.pending[--self.pending_count], end);
    }
    bool found = *reached_at(&self, end);
    free(self.reached);
    free(self.pending);
    return found;
}

bool route_exists(const solids *world, const route *wanted) {
    bool goes_up = wanted->end.min.y > wanted->start.min.y;
    aabb_box hull = aabb_box_include(wanted->start, wanted->end);
    bool is_plain = goes_up == wanted->rises && !solids_block(world, hull, wanted->skin);
    return is_plain || search_stops(world, wanted);
}

bool route_has_floor(const solids *world, aabb_box box, double skin) {
    box.max.y = box.min.y + 2 * skin;
    box.min.y -= 4 * skin;
    return solids_block(world, box, skin);
}
