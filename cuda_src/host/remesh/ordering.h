// Numbers a mesh by where its parts lie: for locality, and so that the input's numbering decides nothing.
#pragma once

#include <numeric>
#include <tuple>
#include <vector>

#include "mesh.h"

namespace remesh {

// The distance along a Hilbert curve through a grid of 2^bits squares a side.
inline uint32_t hilbert_rank(uint32_t x, uint32_t y, int bits) {
  uint32_t rank = 0;
  for (int bit = bits - 1; bit >= 0; --bit) {
    const uint32_t right = x >> bit & 1, up = y >> bit & 1, mirror = -(right & ~up), swap = (x ^ y) & (up - 1);
    rank = rank << 2 | ((3 * right) ^ up);
    x ^= swap ^ mirror, y ^= swap ^ mirror;
  }
  return rank;
}

// For each vertex, the least of `regions` over the faces of its connected panel.
inline std::vector<int64_t> panels_of(const Mesh& mesh, const std::vector<int64_t>& regions) {
  std::vector<int> roots(mesh.vertices.size());
  std::iota(roots.begin(), roots.end(), 0);
  const auto root = [&](int v) {
    while (roots[v] != v) v = roots[v] = roots[roots[v]];
    return v;
  };
  for (const Edge& edge : mesh.edges)
    if (edge.alive()) {
      const int a = root(edge.ends[0]), b = root(edge.ends[1]);
      roots[std::max(a, b)] = std::min(a, b);
    }
  std::vector<int64_t> panels(roots.size(), std::numeric_limits<int64_t>::max());
  for (const Face& face : mesh.faces)
    if (face.alive()) {
      int64_t& least = panels[root(face.vertices[0])];
      least = std::min(least, regions[face.source]);
    }
  for (size_t v = 0; v < panels.size(); ++v) panels[v] = panels[root(static_cast<int>(v))];
  return panels;
}

// The vertices that are left, panel after panel, each along a Hilbert curve.
inline std::vector<int> vertex_order(const Mesh& mesh, const std::vector<int64_t>& regions) {
  constexpr int kBits = 12;
  Box bounds;
  for (const Vertex& vertex : mesh.vertices) bounds = bounds.with(Vec3{vertex.point.x, vertex.point.y, 0});
  const double scale = ((1 << kBits) - 1) / std::max(bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y);
  const std::vector<int64_t> panels = panels_of(mesh, regions);

  struct Key {
    int64_t panel;
    uint32_t rank;
    int vertex;
  };
  std::vector<Key> keys;
  keys.reserve(panels.size());
  for (int v = 0; v < static_cast<int>(panels.size()); ++v)
    if (mesh.vertices[v].corner >= 0) {
      const Vec2 cell = (mesh.vertices[v].point - Vec2{bounds.low.x, bounds.low.y}) * scale;
      keys.push_back({panels[v], hilbert_rank(static_cast<uint32_t>(cell.x), static_cast<uint32_t>(cell.y), kBits), v});
    }
  // The two sides of a cut share their points, and differ in where their faces lie.
  const auto tie_break = [&](int v) {
    std::pair<double, double> least{Box::kFar, Box::kFar};
    mesh.each_corner(v, [&](int f, int place) {
      const Triple& t = mesh.faces[f].vertices;
      const Vec2 sum = mesh.vertices[t[(place + 1) % 3]].point + mesh.vertices[t[(place + 2) % 3]].point;
      least = std::min(least, {sum.x, sum.y});
    });
    return std::make_tuple(mesh.vertices[v].point.x, mesh.vertices[v].point.y, least, v);
  };
  std::sort(keys.begin(), keys.end(), [&](const Key& a, const Key& b) {
    if (a.panel != b.panel) return a.panel < b.panel;
    return a.rank != b.rank ? a.rank < b.rank : tie_break(a.vertex) < tie_break(b.vertex);
  });
  std::vector<int> order;
  order.reserve(keys.size());
  for (const Key& key : keys) order.push_back(key.vertex);
  return order;
}

// A copy without what is gone, in which faces follow their first vertices and edges their left faces.
// `numbers` gets each vertex's new number, or -1. `regions` are the input triangles' faces in the pattern.
inline Mesh in_order(const Mesh& mesh, const std::vector<int64_t>& regions, std::vector<int>& numbers) {
  const std::vector<int> order = vertex_order(mesh, regions);
  Mesh sorted;
  sorted.vertices.reserve(2 * order.size()), sorted.faces.reserve(4 * order.size()), sorted.edges.reserve(6 * order.size());
  numbers.assign(mesh.vertices.size(), -1);
  for (const int v : order) {
    numbers[v] = static_cast<int>(sorted.vertices.size());
    sorted.vertices.push_back(mesh.vertices[v]);
    sorted.vertices.back().corner = -1, sorted.vertices.back().area = 0;
  }
  std::vector<int> edge_numbers(mesh.edges.size(), -1);
  std::vector<Face> fan;
  for (const int v : order) {
    fan.clear();
    mesh.each_corner(v, [&](int f, int place) {
      const Face& old = mesh.faces[f];
      const int next = (place + 1) % 3, last = (place + 2) % 3;
      const Triple t{numbers[v], numbers[old.vertices[next]], numbers[old.vertices[last]]};
      if (t[0] < t[1] && t[0] < t[2]) fan.push_back({t, old.source, {old.edges[place], old.edges[next], old.edges[last]}});
    });
    std::sort(fan.begin(), fan.end(), [](const Face& a, const Face& b) { return a.vertices[1] < b.vertices[1]; });
    for (Face& face : fan) {
      for (int place = 0; place < 3; ++place) {
        int& number = edge_numbers[face.edges[place]];
        if (number < 0) {
          number = static_cast<int>(sorted.edges.size());
          sorted.edges.push_back(
              {{face.vertices[place], face.vertices[(place + 1) % 3]}, {-1, -1}, mesh.edges[face.edges[place]].heritage});
        }
        face.edges[place] = number;
      }
      sorted.attach(face);
    }
  }
  return sorted;
}

}  // namespace remesh
