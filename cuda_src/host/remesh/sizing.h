// The sizing field: how long an edge may be, at each place and in each direction.
#pragma once

#include <vector>

#include "mesh.h"

namespace remesh {

// The fields of `Sizing` in Python, which says what they mean.
struct Limits {
  double shortest, longest, aspect, angle, speed, wrinkle, clearance, added_strain, hysteresis;
  int64_t most_vertices;
};

// Curvature, velocity gradient, compression and obstacles.
using Measures = std::array<Tensor, 4>;

// The plane at the nearest point of the obstacles, for each vertex. Also sets the vertices' gaps.
inline std::vector<Nearest> nearest_planes(Mesh& mesh, std::vector<Obstacle>& obstacles, const Limits& limits) {
  std::vector<Nearest> planes(obstacles.empty() ? 0 : mesh.vertices.size());
  for (size_t v = 0; v < planes.size(); ++v) {
    // From farther away, an obstacle asks for nothing that the longest edge does not meet.
    planes[v] = nearest_of(obstacles, mesh.vertices[v].position, limits.longest);
    mesh.vertices[v].gap = std::min(planes[v].distance, limits.longest);
  }
  return planes;
}

// The square of each face's curvature tensor. The fold at a crease is no part of it.
// It is the mean of two estimates: the gradient of the vertex normals is smooth but blind to a zigzag, and
// the angles at the face's own edges see everything but are noisy.
inline std::vector<Tensor> squared_curvatures(const Mesh& mesh) {
  std::vector<Vec3> normals(mesh.faces.size());
  for (size_t f = 0; f < normals.size(); ++f) normals[f] = normal_of(mesh.in_space(mesh.faces[f].vertices));

  // Corners that no crease parts share a normal.
  std::vector<int> wedges(3 * normals.size());
  for (size_t corner = 0; corner < wedges.size(); ++corner) wedges[corner] = static_cast<int>(corner);
  const auto wedge = [&](int corner) {
    while (wedges[corner] != corner) corner = wedges[corner] = wedges[wedges[corner]];
    return corner;
  };
  const auto corner_at = [&](int f, int v) {
    const Triple& t = mesh.faces[f].vertices;
    return 3 * f + (t[1] == v) + 2 * (t[2] == v);
  };
  std::vector<Tensor> bends(normals.size());
  for (const Edge& edge : mesh.edges) {
    if (!edge.inner() || edge.heritage.crease) continue;
    const auto [left, right] = edge.faces;
    const Vec2 u = mesh.span(edge.ends[0], edge.ends[1]);
    const Tensor bend = outer({-u.y, u.x}) * (mesh.fold_angle(edge, normals[left], normals[right]) / length(u) /
                                              (mesh.area(mesh.faces[left].vertices) + mesh.area(mesh.faces[right].vertices)));
    bends[left] = bends[left] + bend, bends[right] = bends[right] + bend;
    for (const int v : edge.ends) wedges[wedge(corner_at(right, v))] = wedge(corner_at(left, v));
  }

  // Max's weights, which are exact on a sphere however uneven the triangles are.
  std::vector<Vec3> sums(wedges.size(), Vec3{0, 0, 0});
  for (int corner = 0; corner < static_cast<int>(wedges.size()); ++corner) {
    const Triple& t = mesh.faces[corner / 3].vertices;
    const Vec2 u = mesh.span(t[corner % 3], t[(corner + 1) % 3]), v = mesh.span(t[corner % 3], t[(corner + 2) % 3]);
    Vec3& sum = sums[wedges[corner] = wedge(corner)];
    sum = sum + normals[corner / 3] * (cross(u, v) / (dot(u, u) * dot(v, v)));
  }
  for (size_t corner = 0; corner < wedges.size(); ++corner)
    if (wedges[corner] == static_cast<int>(corner)) sums[corner] = unit(sums[corner]);
  for (size_t f = 0; f < bends.size(); ++f) {
    const Tensor smooth =
        mesh.gradient(mesh.faces[f].vertices).squared(sums[wedges[3 * f]], sums[wedges[3 * f + 1]], sums[wedges[3 * f + 2]]);
    bends[f] = (bends[f].squared() + smooth) * 0.5;
  }
  return bends;
}

// The positive part of I - F^T F.
inline Tensor compression(Tensor stretch) {
  const Tensor shortening{1 - stretch.xx, -stretch.xy, 1 - stretch.yy};
  const auto [larger, smaller] = shortening.eigenvalues();
  return shortening.with_eigenvalues(std::max(larger, 0.0), std::max(smaller, 0.0));
}

// An edge of size 1 comes no nearer to a vertex's plane than the whole way.
inline Tensor approach(const Mesh& mesh, const Triple& t, const std::vector<Nearest>& planes, const Limits& limits) {
  constexpr double kLeastHeight = 0.1;  // Of the shortest edge. Else mere touching would ask for the finest mesh.
  Tensor sum;
  if (planes.empty()) return sum;
  const Corners c = mesh.in_space(t);
  const Gradient gradient = mesh.gradient(t);
  for (const int v : t) {
    if (planes[v].triangle < 0) continue;
    const Vec3 n = planes[v].normal;
    const double height = std::max({planes[v].distance, limits.clearance, kLeastHeight * limits.shortest});
    sum = sum + outer(gradient.of(dot(c[0], n), dot(c[1], n), dot(c[2], n))) * (1 / (3 * height * height));
  }
  return sum;
}

inline std::vector<Measures> face_measures(const Mesh& mesh, const std::vector<Nearest>& planes, const Limits& limits) {
  const std::vector<Tensor> curvatures = squared_curvatures(mesh);
  std::vector<Measures> measures;
  measures.reserve(curvatures.size());
  for (size_t f = 0; f < curvatures.size(); ++f) {
    const Triple& t = mesh.faces[f].vertices;
    const Tensor shearing =
        mesh.gradient(t).squared(mesh.vertices[t[0]].velocity, mesh.vertices[t[1]].velocity, mesh.vertices[t[2]].velocity);
    measures.push_back({curvatures[f] * (1 / (limits.angle * limits.angle)), shearing * (1 / (limits.speed * limits.speed)),
                        compression(mesh.stretch(t)) * (1 / (limits.wrinkle * limits.wrinkle)),
                        approach(mesh, t, planes, limits)});
  }
  return measures;
}

inline Tensor clamped(Tensor tensor, const Limits& limits) {
  const double least = 1 / (limits.longest * limits.longest), most = 1 / (limits.shortest * limits.shortest);
  auto [larger, smaller] = tensor.eigenvalues();
  if (!std::isfinite(larger)) return {most, 0, most};
  larger = std::clamp(larger, least, most);
  smaller = std::clamp(smaller, least, most);
  return tensor.with_eigenvalues(larger, std::max(smaller, larger * limits.aspect * limits.aspect));
}

inline Tensor face_sizing(const Measures& m, const Limits& limits) { return clamped(m[0] + m[1] + m[2] + m[3], limits); }

inline void size_vertices(Mesh& mesh, const std::vector<Measures>& measures, const Limits& limits) {
  for (size_t f = 0; f < measures.size(); ++f) {
    const Tensor share = face_sizing(measures[f], limits) * (mesh.area(mesh.faces[f].vertices) / 3);
    for (const int v : mesh.faces[f].vertices)
      mesh.vertices[v].sizing = mesh.vertices[v].sizing + share * (1 / mesh.vertices[v].area);
  }
}

}  // namespace remesh
