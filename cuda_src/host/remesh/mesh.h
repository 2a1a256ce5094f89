// A triangle mesh on the flat sheet, which changes by replacing a patch of faces.
#pragma once

#include <array>
#include <vector>

#include "obstacle.h"
#include "plane.h"

namespace remesh {

struct Vertex {
  Vec2 point;
  Vec3 position, velocity;
  Tensor sizing;
  int id = 0;  // Its number in the input. New vertices count on from there.
  bool kept = false, pinned = false, on_line = false;
  double gap = 0;  // The obstacles are at least this far away.
  double area = 0;  // A third of its faces'.
  int corner = -1;  // The first of its list of corners, each 3 x face + place. -1 once it is gone.
};

// What an edge hands on to the edges that take its place.
struct Heritage {
  int source = -1;  // An edge of the input.
  int line = 0;  // Not 0 on a border, crease or seam. Only edges of one line may merge.
  bool crease = false, seam = false;
};

struct Edge {
  std::array<int, 2> ends, faces;  // The faces to its left and right, or -1.
  Heritage heritage;

  bool alive() const { return faces[0] >= 0 || faces[1] >= 0; }
  bool inner() const { return faces[0] >= 0 && faces[1] >= 0; }
  bool on_line() const { return heritage.line != 0 || heritage.seam; }
  bool joins(int a, int b) const { return (ends[0] == a && ends[1] == b) || (ends[0] == b && ends[1] == a); }
  int other(int end) const { return ends[0] + ends[1] - end; }
};

struct Face {
  Triple vertices;
  int source;  // A triangle of the input, in the same face of the pattern. -1 once it is gone.
  Triple edges{}, next_corners{};  // Edge i starts at vertex i.

  bool alive() const { return source >= 0; }
  bool has(int v) const { return vertices[0] == v || vertices[1] == v || vertices[2] == v; }
  int opposite(const Edge& edge) const { return vertices[0] + vertices[1] + vertices[2] - edge.ends[0] - edge.ends[1]; }
};

// A change that can be judged before it is made. The added faces cover what the removed ones did.
struct Edit {
  std::vector<int> removed;
  std::vector<Face> added;
  std::vector<Edge> heirs;  // The new edges that inherit something.

  void clear() { removed.clear(), added.clear(), heirs.clear(); }
};

class Mesh {
 public:
  std::vector<Vertex> vertices;
  std::vector<Edge> edges;
  std::vector<Face> faces;

  // Whether test(face, place) holds for any corner at the vertex.
  template <class Test>
  bool any_corner(int v, Test test) const {
    for (int corner = vertices[v].corner; corner >= 0; corner = faces[corner / 3].next_corners[corner % 3])
      if (test(corner / 3, corner % 3)) return true;
    return false;
  }
  template <class Visit>
  void each_corner(int v, Visit visit) const {
    any_corner(v, [&](int f, int place) { return visit(f, place), false; });
  }
  template <class Visit>
  void each_edge(int v, Visit visit) const {
    each_corner(v, [&](int f, int place) {
      visit(faces[f].edges[place]);
      if (const int arriving = faces[f].edges[(place + 2) % 3]; !edges[arriving].inner()) visit(arriving);
    });
  }
  // -1 if there is none.
  int edge_between(int a, int b) const {
    int found = -1;
    each_edge(a, [&](int e) { found = edges[e].other(a) == b ? e : found; });
    return found;
  }

  Vec2 span(int from, int to) const { return vertices[to].point - vertices[from].point; }
  double squared_size(int a, int b) const {
    const Vec2 u = span(a, b);
    return (vertices[a].sizing + vertices[b].sizing).between(u, u) / 2;
  }
  double area(const Triple& t) const { return cross(span(t[0], t[1]), span(t[0], t[2])) / 2; }
  double quality(const Triple& t) const {
    return remesh::quality(vertices[t[0]].point, vertices[t[1]].point, vertices[t[2]].point);
  }
  Gradient gradient(const Triple& t) const { return {vertices[t[0]].point, vertices[t[1]].point, vertices[t[2]].point}; }
  Corners in_space(const Triple& t) const {
    return {vertices[t[0]].position, vertices[t[1]].position, vertices[t[2]].position};
  }
  // F^T F.
  Tensor stretch(const Triple& t) const {
    const Corners c = in_space(t);
    return gradient(t).squared(c[0], c[1], c[2]);
  }
  // From -pi to pi and valley positive, given the unit normals of the edge's faces.
  double fold_angle(const Edge& edge, Vec3 left, Vec3 right) const {
    const Vec3 axis = unit(vertices[edge.ends[1]].position - vertices[edge.ends[0]].position);
    return std::atan2(dot(cross(right, left), axis), dot(left, right));
  }

  // Its edges must exist.
  void attach(Face face) {
    const int f = static_cast<int>(faces.size());
    const double share = area(face.vertices) / 3;
    for (int place = 0; place < 3; ++place) {
      Vertex& vertex = vertices[face.vertices[place]];
      face.next_corners[place] = vertex.corner;
      vertex.corner = 3 * f + place, vertex.area += share;
      Edge& edge = edges[face.edges[place]];
      edge.faces[edge.ends[0] != face.vertices[place]] = f;
    }
    faces.push_back(face);
  }

  // New faces and edges go at the end of their lists, and no number is used again.
  void apply(const Edit& edit) {
    nearby_.clear();
    Vec3 lost{0, 0, 0};
    for (const int f : edit.removed) lost = lost + momentum(faces[f].vertices), detach(f);
    for (const Edge& heir : edit.heirs) add_edge(heir.ends[0], heir.ends[1], heir.heritage);
    for (Face face : edit.added) {
      for (int place = 0; place < 3; ++place)
        face.edges[place] = nearby_edge(face.vertices[place], face.vertices[(place + 1) % 3]);
      attach(face);
      lost = lost - momentum(face.vertices);
    }
    give_back(lost, edit);
  }

 private:
  // For each unit of density, with masses lumped at the vertices.
  Vec3 momentum(const Triple& t) const {
    return (vertices[t[0]].velocity + vertices[t[1]].velocity + vertices[t[2]].velocity) * (area(t) / 3);
  }

  // One change of velocity for the whole patch is the smallest that restores its momentum. Pins are spared.
  void give_back(Vec3 lost, const Edit& edit) {
    nearby_.clear();
    for (const Face& face : edit.added)
      for (const int v : face.vertices)
        if (std::find(nearby_.begin(), nearby_.end(), v) == nearby_.end()) nearby_.push_back(v);
    const auto pinned = [&](int v) { return vertices[v].pinned; };
    if (!std::all_of(nearby_.begin(), nearby_.end(), pinned))
      nearby_.erase(std::remove_if(nearby_.begin(), nearby_.end(), pinned), nearby_.end());
    double total = 0;
    for (const int v : nearby_) total += vertices[v].area;
    for (const int v : nearby_) vertices[v].velocity = vertices[v].velocity + lost * (1 / total);
  }

  void detach(int f) {
    Face& face = faces[f];
    const double share = area(face.vertices) / 3;
    for (int place = 0; place < 3; ++place) {
      Vertex& vertex = vertices[face.vertices[place]];
      int* link = &vertex.corner;
      while (*link != 3 * f + place) link = &faces[*link / 3].next_corners[*link % 3];
      *link = face.next_corners[place];
      vertex.area -= share;
      Edge& edge = edges[face.edges[place]];
      edge.faces[edge.faces[0] != f] = -1;
      nearby_.push_back(face.edges[place]);
    }
    face.source = -1;
  }

  int add_edge(int a, int b, Heritage heritage) {
    nearby_.push_back(static_cast<int>(edges.size()));
    edges.push_back({{a, b}, {-1, -1}, heritage});
    return nearby_.back();
  }
  int nearby_edge(int a, int b) {
    for (const int e : nearby_)
      if (edges[e].joins(a, b)) return e;
    return add_edge(a, b, {});
  }

  std::vector<int> nearby_;
};

}  // namespace remesh
