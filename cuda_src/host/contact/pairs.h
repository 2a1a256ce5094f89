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

struct Surface {
  std::vector<std::array<int, 3>> triangles;
  std::vector<std::array<int, 2>> edges;
  std::vector<int> points;
  Shape rest;
  std::vector<double> reaches;
  // For each vertex. Parts that share a weld are neighbours, and parts that share a seam may come close.
  std::vector<int> bodies, welds, seams;
  int moving = 0;  // the vertices from here on are obstacles
  double taper = 0, seam_share = 0, longest_reach = 0, coincident = 0;

  bool shares(const std::vector<int>& labels, Kind kind, const Corners& c) const {
    for (int a = 0; a < kind; ++a)
      for (int b = kind; b < 4; ++b)
        if (labels[c[a]] == labels[c[b]]) return true;
    return false;
  }

  // The distance at which the barrier begins. It is 0 for the lips of a cut, which touch at rest.
  double reach(Kind kind, const Corners& c) const {
    const double full = (reaches[c[0]] + reaches[c[3]]) / 2 * (shares(seams, kind, c) ? seam_share : 1);
    if (bodies[c[0]] != bodies[c[3]]) return full;
    const double apart = closest(kind, quad_of(rest, c)).distance;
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
  static constexpr double kLeastMargin = 1.5, kMarginOfMove = 0.25, kWasteful = 4;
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
      if (std::min({c[0], c[1], c[2], c[3]}) >= surface.moving || surface.shares(surface.welds, kind, c)) return;
      const Quad x = quad_of(start, c);
      const Closest now = closest(kind, x);
      if (now.distance > room && separation(kind, x, now.normal) > room &&
          separation(kind, quad_of(end, c), now.normal) > room)
        return;
      const double reach = surface.reach(kind, c);
      if (reach > 0) pairs_.push_back({c, kind, reach, now.normal, key});
    };

    std::vector<Box> boxes;
    for (const auto& [a, b, c] : surface.triangles) boxes.push_back(swept[a].with(swept[b]).with(swept[c]));
    const Bvh triangles(boxes);
    for (const int point : surface.points)
      triangles.each_meeting(swept[point], [&](int t) {
        const auto& [a, b, c] = surface.triangles[t];
        consider(kPointTriangle, {point, a, b, c}, -1 - (static_cast<long long>(point) << 31 | t));
      });

    boxes.clear();
    for (const auto& [a, b] : surface.edges) boxes.push_back(swept[a].with(swept[b]));
    Bvh(boxes).each_pair([&](int first, int second) {
      const auto [e, f] = std::minmax(first, second);
      const auto &one = surface.edges[e], &other = surface.edges[f];
      consider(kEdgeEdge, {one[0], one[1], other[0], other[1]}, static_cast<long long>(e) << 31 | f);
    });
  }
};

}  // namespace host::contact
