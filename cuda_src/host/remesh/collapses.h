// Removes every vertex that the sheet can do without.
#pragma once

#include <deque>
#include <limits>
#include <queue>
#include <vector>

#include "flips.h"
#include "seams.h"

namespace remesh {

class Collapses {
 public:
  int64_t count = 0;

  Collapses(Mesh& mesh, Seams& seams, Guards& guards, Flips& flips, const Limits& limits)
      : mesh_(mesh), seams_(seams), guards_(guards), flips_(flips), limits_(limits),
        largest_((1 - limits.hysteresis) * (1 - limits.hysteresis)) {}

  // A face leaves the active set when none of its edges collapses either way. It comes back whenever a face
  // at one of its vertices changes, since that is all that a collapse depends on.
  void all_allowed() {
    fit_flags();
    for (int f = 0; f < static_cast<int>(mesh_.faces.size()); ++f) activate(f);
    while (!active_.empty() || !active_at_seams_.empty()) {
      const int f = take_active();
      const size_t first_face = mesh_.faces.size();
      if (!mesh_.faces[f].alive() || !collapse_an_edge(f)) continue;
      flips_.around(first_face);
      fit_flags();
      for (size_t added = first_face; added < mesh_.faces.size(); ++added)
        for (const int v : mesh_.faces[added].vertices) disturbed_.push_back(v);
      std::sort(disturbed_.begin(), disturbed_.end());
      disturbed_.erase(std::unique(disturbed_.begin(), disturbed_.end()), disturbed_.end());
      for (const int v : disturbed_) {
        mesh_.each_edge(v, [&](int e) { refused_[e] = false; });
        mesh_.each_corner(v, [&](int face, int) { activate(face); });
      }
      disturbed_.clear();
    }
  }

 private:
  static constexpr double kStraight = 1e-9;  // The sine of a turn that is only rounding.

  struct Move {
    int from, to;
  };
  using Sized = std::pair<double, int>;  // A squared size, and a face.

  void fit_flags() { is_active_.resize(mesh_.faces.size()), refused_.resize(mesh_.edges.size()); }
  void activate(int f) {
    if (!mesh_.faces[f].alive() || std::exchange(is_active_[f], true)) return;
    if (touches_seam(f)) active_at_seams_.push({squared_size(edges_to_try(f)[0]), f});
    else active_.push_back(f);
  }

  // A seam's collapse must suit every side, so small faces that were left there among large ones would stay for
  // good: each collapse would make a sliver. So faces at seams come first, and the shortest edges among them.
  int take_active() {
    const int f = active_at_seams_.empty() ? active_.front() : active_at_seams_.top().second;
    if (active_at_seams_.empty()) active_.pop_front();
    else active_at_seams_.pop();
    is_active_[f] = false;
    return f;
  }
  Triple edges_to_try(int f) const {
    Triple edges = mesh_.faces[f].edges;
    const auto shorter = [&](int d, int e) { return std::pair(squared_size(d), d) < std::pair(squared_size(e), e); };
    if (touches_seam(f)) std::sort(edges.begin(), edges.end(), shorter);
    return edges;
  }

  bool is_sewn(int v) const { return !seams_.at(v).empty(); }
  bool touches_seam(int f) const {
    const auto [a, b, c] = mesh_.faces[f].vertices;
    return is_sewn(a) || is_sewn(b) || is_sewn(c);
  }
  double squared_size(int e) const { return mesh_.squared_size(mesh_.edges[e].ends[0], mesh_.edges[e].ends[1]); }

  // The end with less room goes, if it can. A vertex that stayed close beside a seam could not collapse onto it,
  // and would keep the seam's own vertices from going.
  bool collapse_an_edge(int f) {
    for (const int e : edges_to_try(f)) {
      if (refused_[e]) continue;
      const auto [a, b] = mesh_.edges[e].ends;
      Move first{a, b}, second{b, a};
      if (!seams_.stitches.empty() && room(second) < room(first)) std::swap(first, second);
      if (collapse(first) || collapse(second)) return true;
      refused_[e] = true;
    }
    return false;
  }

  // The squared size of the shortest other edge from the vertex that would go to a stitched one.
  double room(Move move) const {
    double least = std::numeric_limits<double>::infinity();
    mesh_.each_edge(move.from, [&](int e) {
      const int v = mesh_.edges[e].other(move.from);
      if (v != move.to && is_sewn(v)) least = std::min(least, squared_size(e));
    });
    return least;
  }

  // On a seam, the vertices that are stitched together go together or not at all.
  bool collapse(Move first) {
    if (!fits(first)) return false;
    moves_ = {first};
    for (size_t i = 0; i < moves_.size(); ++i) {
      edits_.resize(std::max(edits_.size(), i + 1));
      if ((i && !fits(moves_[i])) || !plan(moves_[i], edits_[i]) || !take_along_partners(moves_[i])) return false;
      for (size_t j = 0; j < i; ++j)
        if (clash(i, j)) return false;
    }
    if (!guards_.allow(Operation::kCollapse, edits_.data(), moves_.size())) return false;
    for (size_t i = 0; i < moves_.size(); ++i) {
      mesh_.apply(edits_[i]);
      while (!seams_.at(moves_[i].from).empty()) {
        const int s = seams_.at(moves_[i].from).back();
        disturbed_.push_back(seams_.stitches[s].other(moves_[i].from));
        seams_.remove(s);
      }
      ++count;
    }
    return true;
  }

  // The quick checks, which refuse nearly everything in a mesh that is already right.
  bool fits(Move move) const {
    const Vertex& going = mesh_.vertices[move.from];
    if (going.kept || going.pinned || going.on_line != mesh_.vertices[move.to].on_line) return false;
    return !mesh_.any_corner(move.from, [&](int f, int place) {
      const Triple& t = mesh_.faces[f].vertices;
      const int p = t[(place + 1) % 3], q = t[(place + 2) % 3];
      if (p == move.to || q == move.to) return false;
      const auto too_long = [&](int v) { return mesh_.squared_size(move.to, v) > largest_ && !is_flank(move, v); };
      return too_long(p) || too_long(q) || mesh_.quality({move.to, p, q}) < limits_.aspect;
    });
  }

  // Whether the vertex shares a face with the edge, so that its own edge to the survivor is not new.
  bool is_flank(Move move, int v) const {
    return mesh_.any_corner(move.from, [&](int f, int) { return mesh_.faces[f].has(move.to) && mesh_.faces[f].has(v); });
  }

  bool plan(Move move, Edit& edit) const {
    edit.clear();
    if (mesh_.vertices[move.from].on_line && !plan_line(move, edit)) return false;
    bool doubles_an_edge = false;  // The far side of a slit may already join the same two vertices.
    mesh_.each_edge(move.from, [&](int e) {
      const int v = mesh_.edges[e].other(move.from);
      doubles_an_edge |= v != move.to && mesh_.edge_between(move.to, v) >= 0 && !is_flank(move, v);
    });
    mesh_.each_corner(move.from, [&](int f, int place) {
      edit.removed.push_back(f);
      if (mesh_.faces[f].has(move.to)) return;
      edit.added.push_back(mesh_.faces[f]);
      edit.added.back().vertices[place] = move.to;
    });
    return !doubles_an_edge && !edit.added.empty();
  }

  // The vertex must lie within one straight line, along which it moves. So no corner or junction is lost.
  bool plan_line(Move move, Edit& edit) const {
    const Edge *along = nullptr, *behind = nullptr;
    int lines = 0;
    mesh_.each_edge(move.from, [&](int e) {
      const Edge& edge = mesh_.edges[e];
      if (edge.on_line()) ++lines, (edge.other(move.from) == move.to ? along : behind) = &edge;
    });
    if (lines != 2 || !along || along->heritage.line != behind->heritage.line || along->heritage.seam != behind->heritage.seam)
      return false;
    const Vec2 u = mesh_.span(move.from, move.to), v = mesh_.span(behind->other(move.from), move.from);
    edit.heirs.push_back({{behind->other(move.from), move.to}, {}, behind->heritage});
    return std::abs(cross(u, v)) < kStraight * dot(u, v);
  }

  // Adds the moves that keep the seam closed. False if a stitch would be lost that no other stands in for.
  bool take_along_partners(Move move) {
    for (const int s : seams_.at(move.from)) {
      const int partner = seams_.stitches[s].other(move.from);
      const int64_t seam = seams_.stitches[s].seam;
      int sides = 0, target = -1;
      bool shared = false;
      mesh_.each_edge(move.from, [&](int e) {
        if (!mesh_.edges[e].heritage.seam) return;
        bool sewn = false;
        seams_.each_across(mesh_, e, [&](const Across& across) {
          const int end = mesh_.edges[e].ends[1] == move.from;
          if (across.stitches[end] != s) return;
          sewn = true, shared |= across.edge < 0;
          if (across.edge >= 0 && mesh_.edges[e].other(move.from) == move.to) target = across.ends[1 - end];
        });
        sides += sewn;
      });
      if (sides != 2) return false;
      if (shared) continue;  // The partner is also stitched to a neighbour, and stays.
      const auto planned = std::find_if(moves_.begin(), moves_.end(), [&](Move m) { return m.from == partner; });
      if (planned != moves_.end() ? !seams_.joins(move.to, planned->to, seam) : target < 0) return false;
      if (planned == moves_.end()) moves_.push_back({partner, target});
    }
    return true;
  }

  // Two moves were each judged on the mesh as it is, so they must not touch the same face or make the same edge.
  bool clash(size_t i, size_t j) const {
    if (mesh_.edge_between(moves_[i].from, moves_[j].from) >= 0) return true;
    const auto &first = edits_[i].heirs, &second = edits_[j].heirs;
    return !first.empty() && !second.empty() && first[0].joins(second[0].ends[0], second[0].ends[1]);
  }

  Mesh& mesh_;
  Seams& seams_;
  Guards& guards_;
  Flips& flips_;
  const Limits& limits_;
  const double largest_;  // The squared size that no new edge may pass.
  std::deque<int> active_;
  std::priority_queue<Sized, std::vector<Sized>, std::greater<>> active_at_seams_;
  std::vector<char> is_active_, refused_;
  std::vector<int> disturbed_;
  std::vector<Move> moves_;
  std::vector<Edit> edits_;
};

}  // namespace remesh
