// Splits oversize edges, and sews the new vertices of a seam together.
#pragma once

#include <queue>
#include <vector>

#include "flips.h"
#include "seams.h"

namespace remesh {

class Splits {
 public:
  std::vector<std::array<int, 2>> parents;  // The ids of the ends that each new vertex came between.

  Splits(Mesh& mesh, Seams& seams, Guards& guards, Flips& flips, const Limits& limits)
      : mesh_(mesh), seams_(seams), guards_(guards), flips_(flips), limits_(limits) {}

  // The largest go first, which keeps triangles shapely, and spends a budget of vertices where it matters most.
  void all_oversize() {
    std::priority_queue<std::pair<double, int>> oversize;
    for (int seen = 0; static_cast<int64_t>(mesh_.vertices.size()) < limits_.most_vertices;) {
      for (; seen < static_cast<int>(mesh_.edges.size()); ++seen) {
        const Edge& edge = mesh_.edges[seen];
        if (const double size = mesh_.squared_size(edge.ends[0], edge.ends[1]); size > kOversize) oversize.push({size, seen});
      }
      if (oversize.empty()) return;
      const int e = oversize.top().second;
      oversize.pop();
      if (!mesh_.edges[e].alive()) continue;
      const size_t first_face = mesh_.faces.size();
      if (mesh_.edges[e].heritage.seam) split_seam(e);
      else split(e);
      flips_.around(first_face);
    }
  }

 private:
  // Of the shortest edge. No oversize edge is under 1, so sides of about equal length always split together.
  static constexpr double kLeastAcross = 0.5;

  // The new vertex lies on the old edge, so neither shape nor strain changes, and a stiff sheet feels no jolt.
  int split(int e) {
    const Edge edge = mesh_.edges[e];
    const auto [a, b] = edge.ends;
    const int middle = static_cast<int>(mesh_.vertices.size());
    const Vertex first = mesh_.vertices[a], second = mesh_.vertices[b];
    Vertex vertex{(first.point + second.point) * 0.5, (first.position + second.position) * 0.5,
                  (first.velocity + second.velocity) * 0.5, (first.sizing + second.sizing) * 0.5, middle};
    vertex.on_line = edge.on_line();
    mesh_.vertices.push_back(vertex);
    parents.push_back({first.id, second.id});

    edit_.clear();
    for (const int end : edge.ends) edit_.heirs.push_back({{end, middle}, {}, edge.heritage});
    for (const int f : edge.faces) {
      if (f < 0) continue;
      edit_.removed.push_back(f);
      for (const int end : edge.ends) {
        Face half = mesh_.faces[f];
        std::replace(half.vertices.begin(), half.vertices.end(), end, middle);
        edit_.added.push_back(half);
      }
    }
    mesh_.apply(edit_);
    guards_.lift(a, b);
    return middle;
  }

  // Any number of layers may share a seam.
  void split_seam(int e) {
    std::vector<int> layers{e};
    std::vector<std::pair<size_t, Across>> links;
    const auto layer_of = [&](int edge) { return static_cast<size_t>(std::find(layers.begin(), layers.end(), edge) - layers.begin()); };
    for (size_t layer = 0; layer < layers.size(); ++layer)
      seams_.each_across(mesh_, layers[layer], [&](const Across& across) {
        if (across.edge >= 0 && !mesh_.edges[across.edge].heritage.seam) return;
        if (layer_of(across.edge) < layer) return;  // Already linked, from the other side.
        if (layer_of(across.edge) == layers.size() && can_split(across)) layers.push_back(across.edge);
        links.push_back({layer, across});
      });
    std::vector<int> middles;
    for (const int edge : layers) middles.push_back(split(edge));
    for (const auto& [layer, across] : links) {
      const size_t facing = layer_of(across.edge);
      Stitch stitch{{middles[layer], facing < layers.size() ? middles[facing] : across.ends[0]}, seams_.stitches[across.stitches[0]].seam};
      if (seams_.joins(stitch.ends[0], stitch.ends[1], stitch.seam)) continue;
      // Its ends keep the order of its neighbours'. The tip of a dart, stitched to itself, has none.
      const int end = seams_.stitches[across.stitches[0]].other(across.ends[0]) == across.ends[0];
      if (seams_.stitches[across.stitches[end]].ends[0] == across.ends[end]) std::swap(stitch.ends[0], stitch.ends[1]);
      seams_.add(stitch);
      seams_.parents.push_back(across.stitches);
    }
  }

  bool can_split(const Across& across) const {
    return across.edge >= 0 && length(mesh_.span(across.ends[0], across.ends[1])) >= kLeastAcross * limits_.shortest;
  }

  Mesh& mesh_;
  Seams& seams_;
  Guards& guards_;
  Flips& flips_;
  const Limits& limits_;
  Edit edit_;
};

}  // namespace remesh
