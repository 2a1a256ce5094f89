// Collapses and flips change the sheet's shape in space. These checks keep that from doing harm.
#pragma once

#include <functional>
#include <vector>

#include "sizing.h"

namespace remesh {

using Patch = std::vector<Triple>;

enum class Operation { kLift, kCollapse, kFlip };

// Is asked last, so whatever it lets pass is done. In a lift, the last vertex is about to move to `place`.
using Veto = std::function<bool(Operation, const Mesh&, const Patch& before, const Patch& after, Vec3 place)>;

// The worst |principal stretch - 1|.
inline double strain_of(const Mesh& mesh, const Patch& patch) {
  double most = 1, least = 1;
  for (const Triple& t : patch) {
    const auto [larger, smaller] = mesh.stretch(t).eigenvalues();
    most = std::max(most, larger), least = std::min(least, smaller);
  }
  return std::max(std::sqrt(most) - 1, 1 - std::sqrt(std::max(least, 0.0)));
}

inline bool has_side(const Patch& patch, int from, int to) {
  for (const Triple& t : patch)
    for (int i = 0; i < 3; ++i)
      if (t[i] == from && t[(i + 1) % 3] == to) return true;
  return false;
}

inline double longest_side(const Corners& c) {
  return std::max({length(c[1] - c[0]), length(c[2] - c[1]), length(c[0] - c[2])});
}

class Guards {
 public:
  Guards(Mesh& mesh, std::vector<Obstacle>& obstacles, const Limits& limits, Veto veto)
      : mesh_(mesh), obstacles_(obstacles), limits_(limits), veto_(std::move(veto)) {}

  // `may_strain` is for an edit whose absence would do more harm than a jolt.
  bool allow(Operation operation, const Edit* edits, size_t count, bool may_strain = false) {
    all_before_.clear(), all_after_.clear();
    for (const Edit* edit = edits; edit < edits + count; ++edit) {
      before_.clear(), after_.clear();
      for (const int f : edit->removed) before_.push_back(mesh_.faces[f].vertices);
      for (const Face& face : edit->added) after_.push_back(face.vertices);
      if (!may_strain && strain_of(mesh_, after_) > strain_of(mesh_, before_) + limits_.added_strain) return false;
      if (enters_obstacle()) return false;
      all_before_.insert(all_before_.end(), before_.begin(), before_.end());
      all_after_.insert(all_after_.end(), after_.begin(), after_.end());
    }
    return !veto_ || !veto_(operation, mesh_, all_before_, all_after_, {});
  }

  // An edge may cut through a round obstacle though its ends are clear. The vertex that has just split it
  // is lifted as far out as they are, up to the clearance.
  void lift(int a, int b) {
    if (obstacles_.empty()) return;
    const int v = static_cast<int>(mesh_.vertices.size()) - 1;
    Vertex& vertex = mesh_.vertices[v];
    const Vertex &first = mesh_.vertices[a], &second = mesh_.vertices[b];
    const double half = length(first.position - vertex.position), reach = half + limits_.clearance;
    vertex.gap = std::max(first.gap, second.gap) - half;
    if (vertex.gap >= limits_.clearance) return;

    const double wanted = std::min({first.gap, second.gap, limits_.clearance});
    Vec3 place = vertex.position;
    Nearest found = nearest_of(obstacles_, place, reach);
    vertex.gap = std::min(found.distance, reach);
    if (found.distance >= wanted - rounding()) return;
    // In a hollow, leaving one wall may approach another.
    for (int round = 0; round < kLiftRounds && found.distance < wanted - rounding(); ++round) {
      place = place + found.normal * (wanted - found.distance);
      found = nearest_of(obstacles_, place, reach);
    }
    before_.clear();
    mesh_.each_corner(v, [&](int f, int) { before_.push_back(mesh_.faces[f].vertices); });
    if (veto_ && veto_(Operation::kLift, mesh_, before_, before_, place)) return;
    vertex.position = place, vertex.gap = std::min(found.distance, reach);
  }

 private:
  static constexpr int kLiftRounds = 4;
  static constexpr double kRounding = 1e-6;  // Of the shortest edge.
  static constexpr double kMargin = 0.5;  // Of the clearance. Faces sag between vertices that keep all of it.

  double rounding() const { return kRounding * limits_.shortest; }

  bool enters_obstacle() {
    if (obstacles_.empty() || std::all_of(after_.begin(), after_.end(), [&](const Triple& t) { return is_far(t); })) return false;
    const double lowest = lowest_point(after_, before_) + rounding();
    if (lowest < kMargin * limits_.clearance && lowest < lowest_point(before_, after_)) return true;
    // A spike can pass between the samples.
    return crosses(after_) && !crosses(before_);
  }

  bool is_far(const Triple& t) const {
    const double gap = std::max({mesh_.vertices[t[0]].gap, mesh_.vertices[t[1]].gap, mesh_.vertices[t[2]].gap});
    return gap > longest_side(mesh_.in_space(t)) + limits_.clearance;
  }

  // The least signed distance at the middles of the faces, and of the edges that `other` lacks.
  double lowest_point(const Patch& patch, const Patch& other) {
    double lowest = Box::kFar;
    for (const Triple& t : patch) {
      const Corners c = mesh_.in_space(t);
      const double reach = longest_side(c) + limits_.clearance;
      const auto sample = [&](Vec3 point) { lowest = std::min(lowest, nearest_of(obstacles_, point, reach).distance); };
      sample((c[0] + c[1] + c[2]) * (1.0 / 3));
      for (int i = 0; i < 3; ++i) {
        const int from = t[i], to = t[(i + 1) % 3];
        if (!has_side(other, from, to) && (from < to || !has_side(patch, to, from))) sample((c[i] + c[(i + 1) % 3]) * 0.5);
      }
    }
    return lowest;
  }

  bool crosses(const Patch& patch) const {
    for (const Triple& t : patch)
      for (const Obstacle& obstacle : obstacles_)
        if (obstacle.crosses(mesh_.in_space(t))) return true;
    return false;
  }

  Mesh& mesh_;
  std::vector<Obstacle>& obstacles_;
  const Limits& limits_;
  Veto veto_;
  Patch before_, after_, all_before_, all_after_;
};

}  // namespace remesh
