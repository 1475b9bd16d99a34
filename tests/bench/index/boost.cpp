/* Boost.Geometry's R-tree, packed, holding the doubles themselves so that its answers need no
 * second look. It has no query for a first hit, so it tests all that a segment crosses. */
#include "tests/bench/common/timing.h"
#include "tests/bench/index/peer.h"

#include <boost/geometry.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/iterator/function_output_iterator.hpp>

#include <vector>

namespace {

namespace geometry = boost::geometry;
namespace spatial = boost::geometry::index;

using point_type = geometry::model::point<double, 3, geometry::cs::cartesian>;
using box_type = geometry::model::box<point_type>;
using segment_type = geometry::model::segment<point_type>;
using value_type = std::pair<box_type, uint32_t>;
/* Nodes of 8 answer faster than those of 5, 16 or 32. Packing ignores the way of splitting, so this
 * is the cheapest, for moves. */
using tree_type = spatial::rtree<value_type, spatial::linear<8>>;

struct boost_index {
    const scene *boxes;
    std::vector<value_type> values; /* removing takes the old value */
    tree_type tree;
};

point_type to_boost(const aabb_vec &vec) {
    return {vec.x, vec.y, vec.z};
}

box_type to_boost(const aabb_box &box) {
    return {to_boost(box.min), to_boost(box.max)};
}

aabb_vec from_boost(const point_type &point) {
    return aabb_vec_of(point.get<0>(), point.get<1>(), point.get<2>());
}

aabb_box from_boost(const box_type &box) {
    return aabb_box_of(from_boost(box.min_corner()), from_boost(box.max_corner()));
}

void *build(const scene *boxes, double *index_seconds) {
    auto *peer = new boost_index{boxes, {}, tree_type()};
    peer->values.reserve(boxes->count);
    for (uint32_t i = 0; i < boxes->count; i++) {
        peer->values.emplace_back(to_boost(boxes->boxes[i]), i);
    }
    double start = timing_cpu_seconds();
    peer->tree = tree_type(peer->values);
    if (index_seconds) {
        *index_seconds = timing_cpu_seconds() - start;
    }
    return peer;
}

void destroy(void *index) {
    delete static_cast<boost_index *>(index);
}

void move(void *index, const box_move *moves, size_t count) {
    auto *peer = static_cast<boost_index *>(index);
    for (size_t i = 0; i < count; i++) {
        value_type &value = peer->values[moves[i].index];
        peer->tree.remove(value);
        value.first = to_boost(moves[i].to);
        peer->tree.insert(value);
    }
}

template <typename Predicate, typename Visitor>
void search(const boost_index *peer, const Predicate &predicate, Visitor visit) {
    peer->tree.query(predicate, boost::make_function_output_iterator(visit));
}

template <typename Shape>
void tally_meeting(const boost_index *peer, const Shape &shape, size_t probe_number, tally *found) {
    search(peer, spatial::intersects(shape), [=](const value_type &value) {
        tally_id(found, probe_number, &peer->boxes->ids[value.second]);
    });
}

void point(void *index, const probe *probes, size_t count, tally *found) {
    for (size_t i = 0; i < count; i++) {
        tally_meeting(static_cast<boost_index *>(index), to_boost(probes[i].point), i, found);
    }
}

void overlap(void *index, const probe *probes, size_t count, tally *found) {
    for (size_t i = 0; i < count; i++) {
        tally_meeting(static_cast<boost_index *>(index), to_boost(probes[i].box), i, found);
    }
}

void nearest(void *index, const probe *probes, size_t count, tally *found) {
    const auto *peer = static_cast<boost_index *>(index);
    for (size_t i = 0; i < count; i++) {
        const aabb_vec &at = probes[i].point;
        auto limit = static_cast<unsigned>(probes[i].limit);
        search(peer, spatial::nearest(to_boost(at), limit), [&](const value_type &value) {
            aabb_box box = from_boost(value.first);
            tally_distance(found, i, kernel_distance(&box, &at));
        });
    }
}

void segment(void *index, const probe *probes, size_t count, tally *found) {
    const auto *peer = static_cast<boost_index *>(index);
    for (size_t i = 0; i < count; i++) {
        first_hit first = first_hit_along(&probes[i]);
        segment_type path(to_boost(probes[i].point), to_boost(probes[i].to));
        search(peer, spatial::intersects(path), [&](const value_type &value) {
            aabb_box box = from_boost(value.first);
            first_hit_offer(&first, &box, &peer->boxes->ids[value.second]);
        });
        first_hit_tally(&first, i, found);
    }
}

} // namespace

const contender contender_boost = {
    "boost", build, destroy, nullptr, move, {point, overlap, nearest, segment}, {}};
