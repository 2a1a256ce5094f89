// Stitches, and the seams that they make of the edges between them.
#pragma once

#include <vector>

#include "mesh.h"

namespace remesh {

struct Stitch {
  std::array<int, 2> ends;
  int64_t seam;
  bool alive = true;

  int other(int end) const { return ends[0] + ends[1] - end; }
};

// What lies across the seam from an edge.
struct Across {
  std::array<int, 2> stitches, ends;  // At the edge's two ends, and where they lead.
  int edge;  // Between `ends`, or -1 if those are one vertex.
};

class Seams {
 public:
  std::vector<Stitch> stitches;
  std::vector<std::array<int, 2>> parents;  // Of each stitch that was added.

  void add(const Stitch& stitch) {
    at_.resize(std::max<size_t>(at_.size(), std::max(stitch.ends[0], stitch.ends[1]) + 1));
    at_[stitch.ends[0]].push_back(static_cast<int>(stitches.size()));
    if (stitch.ends[1] != stitch.ends[0]) at_[stitch.ends[1]].push_back(static_cast<int>(stitches.size()));
    stitches.push_back(stitch);
  }
  void remove(int s) {
    stitches[s].alive = false;
    for (const int v : stitches[s].ends) at_[v].erase(std::remove(at_[v].begin(), at_[v].end(), s), at_[v].end());
  }
  const std::vector<int>& at(int v) const { return static_cast<size_t>(v) < at_.size() ? at_[v] : none_; }
  bool joins(int a, int b, int64_t seam) const {
    return std::any_of(at(a).begin(), at(a).end(), [&](int s) { return stitches[s].other(a) == b && stitches[s].seam == seam; });
  }

  // Calls visit(Across) for each pair of one seam's stitches at the edge's ends that lead to an edge or a vertex.
  template <class Visit>
  void each_across(const Mesh& mesh, int e, Visit visit) const {
    const auto [a, b] = mesh.edges[e].ends;
    for (const int s : at(a))
      for (const int t : at(b)) {
        if (s == t || stitches[s].seam != stitches[t].seam) continue;
        const int p = stitches[s].other(a), q = stitches[t].other(b), edge = p == q ? -1 : mesh.edge_between(p, q);
        if (p == q || (edge >= 0 && edge != e)) visit(Across{{s, t}, {p, q}, edge});
      }
  }

  // An edge that cuts through a face from one line to another is no seam, though both its ends be stitched.
  void mark(Mesh& mesh) const {
    const auto cuts_through = [&](int e) {
      const Edge& edge = mesh.edges[e];
      return !edge.heritage.line && mesh.vertices[edge.ends[0]].on_line && mesh.vertices[edge.ends[1]].on_line;
    };
    for (int e = 0; e < static_cast<int>(mesh.edges.size()); ++e)
      each_across(mesh, e, [&](const Across& across) {
        mesh.edges[e].heritage.seam |= !cuts_through(e) && (across.edge < 0 || !cuts_through(across.edge));
      });
    for (const Edge& edge : mesh.edges)
      if (edge.heritage.seam) mesh.vertices[edge.ends[0]].on_line = mesh.vertices[edge.ends[1]].on_line = true;
  }

 private:
  std::vector<std::vector<int>> at_;
  std::vector<int> none_;
};

}  // namespace remesh
