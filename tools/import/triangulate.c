#include "tools/import/triangulate.h"

#include "tools/import/vector.h"

#include <float.h>

enum {
    /* Up to here, a search around the whole ring for each ear costs little. */
    SHORT_RING_CORNERS = 1000
};

typedef struct point {
    double u, v;
} point;

/* The ring is the outline that is still to be split, counterclockwise. */
typedef struct ring_corner {
    point at;
    uint32_t vertex;
    uint32_t before, after;
    bool clipped;
    bool no_ear; /* known, until a neighbour is clipped */
} ring_corner;

/* A corner that did not turn left at the start. If any corner lies in an ear, one of these does. */
typedef struct dent {
    double u;
    uint32_t corner;
} dent;

/* Twice the area, and negative for a right turn. It is 0 where rounding could have changed its
 * sign, or a corner in line with a diagonal could be found to lie on neither side. */
static double turn(point a, point b, point c) {
    double left = (b.u - a.u) * (c.v - a.v);
    double right = (b.v - a.v) * (c.u - a.u);
    return fabs(left - right) > 2 * DBL_EPSILON * (fabs(left) + fabs(right)) ? left - right : 0;
}

static double turn_at(const ring_corner *ring, uint32_t i) {
    return turn(ring[ring[i].before].at, ring[i].at, ring[ring[i].after].at);
}

static bool coincide(point a, point b) {
    return a.u == b.u && a.v == b.v;
}

static aabb_vec normal_of(const aabb_vec *vertices, corner_list polygon) {
    aabb_vec sum = {0};
    for (uint32_t i = 2; i < polygon.corner_count; i++) {
        aabb_vec part =
            vector_normal(vertices[polygon.corners[0]], vertices[polygon.corners[i - 1]],
                          vertices[polygon.corners[i]]);
        sum = vector_add_scaled(sum, part, 1);
    }
    return sum;
}

/* Dropping an axis rounds nothing, so corners that are in line stay so. */
static void make_ring(triangulator *work, const aabb_vec *vertices, corner_list polygon) {
    aabb_vec normal = normal_of(vertices, polygon);
    int facing = vector_longest_axis(normal);
    int u = (facing + (normal.axis[facing] < 0 ? 2 : 1)) % 3;
    int v = 3 - facing - u;
    uint32_t count = polygon.corner_count;
    work->ring.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        aabb_vec at = vertices[polygon.corners[i]];
        LIST_ADD(work->ring, (ring_corner){.at = {at.axis[u], at.axis[v]},
                                           .vertex = polygon.corners[i],
                                           .before = (i > 0 ? i : count) - 1,
                                           .after = i + 1 < count ? i + 1 : 0});
    }
}

static int compare_dents(const void *a, const void *b) {
    double first = ((const dent *)a)->u;
    double second = ((const dent *)b)->u;
    return (first > second) - (first < second);
}

static void list_dents(triangulator *work) {
    work->dents.count = 0;
    for (uint32_t i = 0; i < work->ring.count; i++) {
        if (turn_at(work->ring.at, i) <= 0) {
            LIST_ADD(work->dents, (dent){work->ring.at[i].at.u, i});
        }
    }
    if (work->dents.count > 1) {
        qsort(work->dents.at, work->dents.count, sizeof(dent), compare_dents);
    }
}

static uint32_t first_dent_from(const triangulator *work, double u) {
    uint32_t low = 0;
    for (uint32_t high = work->dents.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (work->dents.at[middle].u < u) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool is_within_angle(point a, point b, point c, point p) {
    return turn(a, b, p) > 0 && turn(b, c, p) > 0;
}

static bool is_on_ray(point from, point through, point p) {
    return turn(from, through, p) == 0 &&
           (through.u - from.u) * (p.u - from.u) + (through.v - from.v) * (p.v - from.v) > 0;
}

/* An outline passes a point twice at each end of a cut to a hole, and where two of its parts touch.
 * A corner's twin is in the way of the ear abc if it sends an edge through it, or retraces both
 * of its edges, since the outline may then have no width there. */
static bool is_in_the_way(const ring_corner *ring, uint32_t i, point a, point b, point c) {
    point p = ring[i].at;
    if (coincide(p, b)) {
        point before = ring[ring[i].before].at;
        point after = ring[ring[i].after].at;
        return is_within_angle(a, b, c, before) || is_within_angle(a, b, c, after) ||
               (is_on_ray(b, c, before) && is_on_ray(b, a, after));
    }
    return turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && !coincide(p, a) &&
           !coincide(p, c);
}

static bool holds_a_dent(const triangulator *work, point a, point b, point c) {
    double last_u = fmax(a.u, fmax(b.u, c.u));
    for (uint32_t i = first_dent_from(work, fmin(a.u, fmin(b.u, c.u)));
         i < work->dents.count && work->dents.at[i].u <= last_u; i++) {
        uint32_t corner = work->dents.at[i].corner;
        if (!work->ring.at[corner].clipped && is_in_the_way(work->ring.at, corner, a, b, c)) {
            return true;
        }
    }
    return false;
}

static bool is_ear(triangulator *work, uint32_t i) {
    ring_corner *ring = work->ring.at;
    ring[i].no_ear =
        ring[i].no_ear || !(turn_at(ring, i) > 0) ||
        holds_a_dent(work, ring[ring[i].before].at, ring[i].at, ring[ring[i].after].at);
    return !ring[i].no_ear;
}

/* The outline stands still here, or doubles back. */
static bool is_spike(const ring_corner *ring, uint32_t i) {
    point a = ring[ring[i].before].at;
    point b = ring[i].at;
    point c = ring[ring[i].after].at;
    return turn(a, b, c) == 0 && (b.u - a.u) * (c.u - b.u) + (b.v - a.v) * (c.v - b.v) <= 0;
}

static uint32_t corners_left(const triangulator *work) {
    return work->ring.count - work->triangles.count;
}

static void clip(triangulator *work, uint32_t i) {
    ring_corner *tip = &work->ring.at[i];
    ring_corner *before = &work->ring.at[tip->before];
    ring_corner *after = &work->ring.at[tip->after];
    LIST_ADD(work->triangles, (triangle){{before->vertex, tip->vertex, after->vertex}});
    tip->clipped = true;
    before->after = tip->after;
    after->before = tip->before;
    before->no_ear = after->no_ear = false;
}

/* A spike hides which way its neighbours turn, so none is left for long. Clips those at both ends
 * of the edge that leads to `i`, and returns the corner that the edge then leads to. */
static uint32_t clip_spikes(triangulator *work, uint32_t i) {
    const ring_corner *ring = work->ring.at;
    while (corners_left(work) > 2) {
        uint32_t spike = is_spike(ring, i) ? i : ring[i].before;
        if (!is_spike(ring, spike)) {
            break;
        }
        clip(work, spike);
        i = ring[spike].after;
    }
    return i;
}

/* The order of ears gives triangles their ids, so it may not change. In a long, thin outline the
 * only ear may lie just behind. Only one that crosses itself has no ear, if only by rounding. Its
 * flattest corner then does the least harm. */
static uint32_t next_ear(triangulator *work, uint32_t from) {
    const ring_corner *ring = work->ring.at;
    if (work->ring.count > SHORT_RING_CORNERS && !is_ear(work, from) &&
        is_ear(work, ring[from].before)) {
        return ring[from].before;
    }
    uint32_t flattest = from;
    for (uint32_t i = from, left = corners_left(work); left > 0; i = ring[i].after, left--) {
        if (is_ear(work, i)) {
            return i;
        }
        flattest = fabs(turn_at(ring, i)) < fabs(turn_at(ring, flattest)) ? i : flattest;
    }
    return flattest;
}

static void clip_ears(triangulator *work) {
    const ring_corner *ring = work->ring.at;
    uint32_t at = 0;
    for (uint32_t i = work->ring.count; i-- > 0;) {
        at = ring[i].clipped ? at : clip_spikes(work, i);
    }
    list_dents(work);
    while (corners_left(work) > 2) {
        uint32_t ear = next_ear(work, at);
        clip(work, ear);
        at = clip_spikes(work, ring[ear].after);
    }
}

/* Whether a quad's angles on both sides of this corner's diagonal add up to over a straight one. */
static bool is_wide(const ring_corner *ring, const aabb_vec *vertices, uint32_t i) {
    aabb_vec at = vertices[ring[i].vertex];
    aabb_vec diagonal = vector_between(at, vertices[ring[(i + 2) % 4].vertex]);
    aabb_vec before = vector_between(at, vertices[ring[ring[i].before].vertex]);
    aabb_vec after = vector_between(at, vertices[ring[ring[i].after].vertex]);
    return vector_dot(diagonal, before) * sqrt(vector_dot(after, after)) <
           -vector_dot(diagonal, after) * sqrt(vector_dot(before, before));
}

/* From its dent, or else its first wide corner, or else its first, as renderers do. A twisted quad,
 * as in steep terrain, may seem to have a dent at a corner that is not wide. */
static void split_quad(triangulator *work, const aabb_vec *vertices) {
    const ring_corner *ring = work->ring.at;
    uint32_t from = 0;
    bool is_dent = false;
    for (uint32_t i = 4; i-- > 0;) {
        if (is_wide(ring, vertices, i) && (!is_dent || turn_at(ring, i) < 0)) {
            from = i;
            is_dent = turn_at(ring, i) < 0;
        }
    }
    clip(work, (from + 1) % 4);
    clip(work, (from + 2) % 4);
}

void triangulate(triangulator *work, const aabb_vec *vertices, corner_list polygon) {
    work->triangles.count = 0;
    make_ring(work, vertices, polygon);
    if (polygon.corner_count == 4) {
        split_quad(work, vertices);
    } else {
        clip_ears(work);
    }
}

void triangulator_free(triangulator *work) {
    LIST_FREE(work->triangles);
    LIST_FREE(work->ring);
    LIST_FREE(work->dents);
}
