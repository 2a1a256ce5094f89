// The broad phase: the pairs that may come within reach while the surface stays near one straight motion.
#pragma once

#include <utility>
#include <vector>

#include "bvh.h"
#include "closest.h"

namespace host::contact {

using Shape = std::vector<Vec3>;
using Corners = std::array<int, 4>;

inline Quad quad_of(const Shape& x, const Corners& c) { return {x[c[0]], x[c[1]], x[c[2]], x[c[3]]}; }

// Each point, and each edge, is looked after by one of the triangles that have it.
struct Triangle {
  std::array<int, 3> corners;
  std::array<bool, 3> owns_point, owns_edge;
};

struct Surface {
  std::vector<Triangle> triangles;
  Shape rest;
  std::vector<double> reaches;
  // For each vertex. Parts that share a weld are neighbours.
  std::vector<int> bodies, welds;
  int moving = 0;  // the vertices from here on are obstacles
  double taper = 0, longest_reach = 0, coincident = 0;

  bool are_neighbours(Kind kind, const Corners& c) const {
    for (int a = 0; a < kind; ++a)
      for (int b = kind; b < 4; ++b)
        if (welds[c[a]] == welds[c[b]]) return true;
    return false;
  }

  // The distance at which the barrier begins. It is 0 for the lips of a cut, which touch at rest.
  double reach(Kind kind, const Corners& c) const {
    const double full = (reaches[c[0]] + reaches[c[3]]) / 2;
    if (bodies[c[0]] != bodies[c[3]]) return full;
    const Quad x = quad_of(rest, c);
    if (taper * separation(kind, x, unit(x[0] - x[3])) >= full) return full;
    const double apart = closest(kind, x).distance;
    return apart > coincident ? std::min(full, taper * apart) : 0;
  }
};

struct Pair {
  Corners corners;
  Kind kind;
  double reach;
  Vec3 direction;  // along which the parts were last seen apart
  long long key;   // the same in every list
};

// Five planes round a moving triangle. Boxes tell the layers of a slanted stack apart badly, and these well.
class Prism {
 public:
  Prism(const Triangle& triangle, const Shape& start, const Shape& end, double room) {
    std::array<Vec3, 3> middle;
    for (int c = 0; c < 3; ++c) {
      corners_[0][c] = start[triangle.corners[c]], corners_[1][c] = end[triangle.corners[c]];
      middle[c] = corners_[0][c] + corners_[1][c];
    }
    const Vec3 normal = unit(cross(middle[1] - middle[0], middle[2] - middle[0]));
    outward_[3] = normal, outward_[4] = normal * -1;
    for (int c = 0; c < 3; ++c) outward_[c] = unit(cross(middle[(c + 1) % 3] - middle[c], normal));
    for (int time = 0; time < 2; ++time)
      for (int side = 0; side < kSides; ++side) {
        const auto& [a, b, c] = corners_[time];
        limits_[time][side] = room + std::max({dot(a, outward_[side]), dot(b, outward_[side]), dot(c, outward_[side])});
      }
  }

  // Whether all of `other` stays over this, or under it. That settles most pairs in a stack.
  bool clears(const Prism& other) const {
    bool over = true, under = true;
    for (int time = 0; time < 2; ++time) {
      const auto& [a, b, c] = other.corners_[time];
      const double p = dot(a, outward_[3]), q = dot(b, outward_[3]), r = dot(c, outward_[3]);
      over &= std::min(p, std::min(q, r)) > limits_[time][3];
      under &= -std::max(p, std::max(q, r)) > limits_[time][4];
    }
    return over || under;
  }

  // For each corner of `other`, a bit for each side that it is beyond at both ends, and so all the way.
  std::array<int, 3> beyond(const Prism& other) const {
    std::array<int, 3> bits{};
    for (int c = 0; c < 3; ++c)
      for (int side = 0; side < kSides; ++side)
        bits[c] |= int((dot(other.corners_[0][c], outward_[side]) > limits_[0][side]) &
                       (dot(other.corners_[1][c], outward_[side]) > limits_[1][side])) << side;
    return bits;
  }

 private:
  static constexpr int kSides = 5;
  std::array<Vec3, 3> corners_[2];
  Vec3 outward_[kSides];
  double limits_[2][kSides];
};

class Pairs {
 public:
  explicit Pairs(Surface of) : surface(std::move(of)) {}
  const Surface surface;

  // Holds every pair that is within reach anywhere between the shapes.
  std::vector<Pair>& between(const Shape& start, const Shape& end) {
    if (from_.empty() || !covers(start) || !covers(end)) list(start, end);
    return pairs_;
  }

  // Forgets a list that was made for a much longer motion than this.
  void expect(const Shape& start, const Shape& end) {
    if (kWasteful * margin_for(start, end) < margin_) from_.clear();
  }

 private:
  static constexpr double kLeastMargin = 0.4, kMarginOfMove = 0.03, kWasteful = 4;
  Shape from_, moves_;
  double margin_ = 0;
  std::vector<Pair> pairs_;

  double margin_for(const Shape& start, const Shape& end) const {
    double longest = 0;
    for (size_t i = 0; i < start.size(); ++i) longest = std::max(longest, dot(end[i] - start[i], end[i] - start[i]));
    return kLeastMargin * surface.longest_reach + kMarginOfMove * std::sqrt(longest);
  }

  // Whether every vertex is within the margin of where the listed motion has it at one time.
  bool covers(const Shape& x) const {
    double along = 0, whole = 0;
    for (size_t i = 0; i < x.size(); ++i) along += dot(x[i] - from_[i], moves_[i]), whole += dot(moves_[i], moves_[i]);
    const double time = clamped_ratio(along, whole);
    for (size_t i = 0; i < x.size(); ++i) {
      const Vec3 off = x[i] - from_[i] - moves_[i] * time;
      if (dot(off, off) > margin_ * margin_) return false;
    }
    return true;
  }

  void list(const Shape& start, const Shape& end) {
    from_ = start, margin_ = margin_for(start, end);
    moves_.resize(start.size());
    std::vector<Box> swept(start.size());
    for (size_t i = 0; i < start.size(); ++i) {
      moves_[i] = end[i] - start[i];
      swept[i] = Box().with(start[i]).with(end[i]).padded(margin_ + surface.longest_reach / 2);
    }
    pairs_.clear();
    const double room = 2 * margin_ + surface.longest_reach;
    const auto consider = [&](Kind kind, const Corners& c, long long key) {
      if (std::min({c[0], c[1], c[2], c[3]}) >= surface.moving || surface.are_neighbours(kind, c)) return;
      const Quad x = quad_of(start, c);
      const Closest now = closest(kind, x);
      if (now.distance > room && separation(kind, x, now.normal) > room &&
          separation(kind, quad_of(end, c), now.normal) > room)
        return;
      const double reach = surface.reach(kind, c);
      if (reach > 0) pairs_.push_back({c, kind, reach, now.normal, key});
    };

    std::vector<Box> boxes;
    std::vector<Prism> prisms;
    for (const Triangle& triangle : surface.triangles) {
      const auto& [a, b, c] = triangle.corners;
      boxes.push_back(swept[a].with(swept[b]).with(swept[c]));
      prisms.emplace_back(triangle, start, end, room);
    }
    Bvh(boxes).each_pair([&](int first, int second) {
      const auto [s, t] = std::minmax(first, second);
      const Triangle &one = surface.triangles[s], &other = surface.triangles[t];
      if (prisms[s].clears(prisms[t])) return;
      // The sides of each prism that each of the other's corners stays beyond.
      const auto of_other = prisms[s].beyond(prisms[t]);
      if (of_other[0] & of_other[1] & of_other[2]) return;
      const auto of_one = prisms[t].beyond(prisms[s]);
      if (of_one[0] & of_one[1] & of_one[2]) return;
      const Corners a{one.corners[0], one.corners[1], one.corners[2]}, b{other.corners[0], other.corners[1], other.corners[2]};
      const long long key = (static_cast<long long>(s) << 29 | t) << 4;
      for (int i = 0; i < 3; ++i) {
        if (one.owns_point[i] && !of_one[i]) consider(kPointTriangle, {a[i], b[0], b[1], b[2]}, key + i);
        if (other.owns_point[i] && !of_other[i]) consider(kPointTriangle, {b[i], a[0], a[1], a[2]}, key + 3 + i);
        const int after_i = (i + 1) % 3;
        if (!one.owns_edge[i] || of_one[i] & of_one[after_i]) continue;
        for (int j = 0; j < 3; ++j) {
          const int after_j = (j + 1) % 3;
          if (other.owns_edge[j] && !(of_other[j] & of_other[after_j]))
            consider(kEdgeEdge, {a[i], a[after_i], b[j], b[after_j]}, key + 6 + 3 * i + j);
        }
      }
    });
  }
};

}  // namespace host::contact
