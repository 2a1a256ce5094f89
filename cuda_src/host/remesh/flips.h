// Flips edges that fail the Delaunay criterion in the metric of the sizing field.
#pragma once

#include <utility>
#include <vector>

#include "guards.h"

namespace remesh {

// Sizes are compared with this, so that an edge of just the longest length is not split by rounding.
constexpr double kOversize = 1 + 1e-9;

class Flips {
 public:
  int64_t count = 0;

  Flips(Mesh& mesh, Guards& guards, const Limits& limits) : mesh_(mesh), guards_(guards), limits_(limits) {}

  // Tries the edges of the faces from `first_face` on, and then those that each flip disturbs.
  void around(size_t first_face) {
    waiting_.clear();
    for (int round = 0; round < kMostRounds; ++round) {
      ++stamp_;
      edge_stamps_.resize(mesh_.edges.size()), vertex_stamps_.resize(mesh_.vertices.size());
      for (const int e : waiting_) edge_stamps_[e] = stamp_;
      for (; first_face < mesh_.faces.size(); ++first_face)
        for (const int e : mesh_.faces[first_face].edges)
          if (std::exchange(edge_stamps_[e], stamp_) != stamp_) waiting_.push_back(e);
      if (waiting_.empty()) return;
      flip_independent_set();
    }
  }

 private:
  static constexpr int kMostRounds = 64;  // Where the metric varies, flips can go round in a circle.
  static constexpr double kTie = 1e-3;  // Of the criterion's scale. A square's diagonal stays as it is.

  // No two flips of a round share a vertex. An edge that would waits for the next round.
  void flip_independent_set() {
    size_t left = 0;
    for (const int e : waiting_) {
      const Edge edge = mesh_.edges[e];
      if (!edge.inner() || edge.on_line()) continue;
      const auto [a, b] = edge.ends;
      const int c = mesh_.faces[edge.faces[0]].opposite(edge), d = mesh_.faces[edge.faces[1]].opposite(edge);
      if (!fails_criterion(a, b, c, d)) continue;
      if (vertex_stamps_[a] == stamp_ || vertex_stamps_[b] == stamp_) waiting_[left++] = e;
      else if (flip(edge, c, d)) vertex_stamps_[a] = vertex_stamps_[b] = stamp_;
    }
    waiting_.resize(left);
  }

  // The angles at c and d, opposite the edge from a to b, sum to over half a turn.
  bool fails_criterion(int a, int b, int c, int d) const {
    const auto& v = mesh_.vertices;
    const Tensor metric = v[a].sizing + v[b].sizing + v[c].sizing + v[d].sizing;
    const Vec2 ca = mesh_.span(c, a), cb = mesh_.span(c, b), da = mesh_.span(d, a), db = mesh_.span(d, b), ab = mesh_.span(a, b);
    const double at_c = cross(ca, cb), at_d = cross(db, da);
    return at_c * metric.between(da, db) + at_d * metric.between(ca, cb) < -kTie * (at_c + at_d) * metric.between(ab, ab);
  }

  bool flip(const Edge& edge, int c, int d) {
    const auto [a, b] = edge.ends;
    const Face &left = mesh_.faces[edge.faces[0]], &right = mesh_.faces[edge.faces[1]];
    const Triple first{c, a, d}, second{d, b, c};
    const double before = std::min(mesh_.quality(left.vertices), mesh_.quality(right.vertices));
    const double after = std::min(mesh_.quality(first), mesh_.quality(second));
    if (after < std::min(before, limits_.aspect)) return false;
    if (mesh_.squared_size(c, d) > std::max(kOversize, mesh_.squared_size(a, b)) || mesh_.edge_between(c, d) >= 0) return false;
    edit_.clear();
    edit_.removed = {edge.faces[0], edge.faces[1]};
    edit_.added = {{first, left.source}, {second, right.source}};
    const bool ends_a_sliver = before < limits_.aspect;
    if (!guards_.allow(Operation::kFlip, &edit_, 1, ends_a_sliver)) return false;
    mesh_.apply(edit_);
    ++count;
    return true;
  }

  Mesh& mesh_;
  Guards& guards_;
  const Limits& limits_;
  Edit edit_;
  std::vector<int> waiting_;
  std::vector<int64_t> edge_stamps_, vertex_stamps_;
  int64_t stamp_ = 0;
};

}  // namespace remesh
