// Adaptive remeshing (Narain, Samii and O'Brien 2012) and distances to obstacles, for Python.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "checked_arrays.h"
#include "collapses.h"
#include "ordering.h"
#include "splits.h"

using namespace remesh;
using host::Array;
using host::point_at;
using host::Points;
using host::require;
using host::require_finite;
using host::require_indices;
using host::to_numpy;

namespace {

using Numbers = std::vector<double>;
using Indices = std::vector<int64_t>;
template <nb::ssize_t... Shape>
using Ints = Array<const int64_t, Shape...>;
using Flags = Array<const bool, -1>;
using Placement = std::tuple<const Surface*, Array<const double, 3, 3>, Array<const double, 3>>;

void append(Numbers& to, Vec3 a) { to.push_back(a.x), to.push_back(a.y), to.push_back(a.z); }
void append(Numbers& to, Tensor a) { to.push_back(a.xx), to.push_back(a.xy), to.push_back(a.xy), to.push_back(a.yy); }
template <size_t Count>
void append(Indices& to, const std::array<int, Count>& row) {
  for (const int index : row) to.push_back(index);
}
template <class Rows>
nb::object flattened(const Rows& rows) {
  Indices flat;
  for (const auto& row : rows) append(flat, row);
  return to_numpy(std::move(flat));
}
Triple triple_at(const Ints<-1, 3>& rows, size_t row) {
  return {static_cast<int>(rows(row, 0)), static_cast<int>(rows(row, 1)), static_cast<int>(rows(row, 2))};
}

void make_surface(Surface* self, Points points, Ints<-1, 3> triangles) {
  require_finite(points, "points");
  require_indices(triangles, points.shape(0), "triangles");
  std::vector<Vec3> places;
  std::vector<Triple> triples;
  for (size_t v = 0; v < points.shape(0); ++v) places.push_back(point_at(points, v));
  for (size_t t = 0; t < triangles.shape(0); ++t) triples.push_back(triple_at(triangles, t));
  new (self) Surface(places, triples);
}

Obstacle placed(const Placement& placement) {
  const auto& [surface, r, shift] = placement;
  require(surface != nullptr, "an obstacle needs a surface");
  require_finite(r, "an obstacle's rotation");
  require_finite(shift, "an obstacle's shift");
  const auto row = [&r = r](int i) { return Vec3{r(i, 0), r(i, 1), r(i, 2)}; };
  return {*surface, {row(0), row(1), row(2)}, {shift(0), shift(1), shift(2)}};
}

nb::tuple nearest(const Placement& placement, Points points, double reach) {
  require_finite(points, "points");
  Obstacle obstacle = placed(placement);
  Numbers distances, feet, normals;
  Indices triangles;
  {
    nb::gil_scoped_release unlocked;
    for (size_t row = 0; row < points.shape(0); ++row) {
      const Nearest found = obstacle.nearest(point_at(points, row), reach);
      distances.push_back(found.distance), triangles.push_back(found.triangle);
      append(feet, found.point), append(normals, found.normal);
    }
  }
  return nb::make_tuple(to_numpy(std::move(distances)), to_numpy(std::move(feet)), to_numpy(std::move(normals)),
                        to_numpy(std::move(triangles)));
}

Limits limits_of(nb::handle sizing) {
  const auto get = [&](const char* name) { return nb::cast<double>(sizing.attr(name)); };
  const Limits limits{get("shortest"), get("longest"), get("aspect"), get("angle"), get("speed"), get("wrinkle"),
                      get("clearance"), get("added_strain"), get("hysteresis"), nb::cast<int64_t>(sizing.attr("most_vertices"))};
  require(limits.shortest > 0 && limits.longest >= limits.shortest && limits.aspect > 0, "the sizing is out of range");
  return limits;
}

nb::object ask(nb::handle veto, Operation operation, const Mesh& mesh, const Patch& before, const Patch& after, Vec3 place) {
  nb::list arguments;
  arguments.append(operation == Operation::kLift ? "lift" : operation == Operation::kFlip ? "flip" : "collapse");
  for (const bool later : {false, true}) {
    Indices ids;
    Numbers positions;
    for (const Triple& t : later ? after : before)
      for (const int v : t) {
        const bool moved = later && operation == Operation::kLift && v + 1 == static_cast<int>(mesh.vertices.size());
        ids.push_back(mesh.vertices[v].id), append(positions, moved ? place : mesh.vertices[v].position);
      }
    arguments.append(to_numpy(std::move(ids))), arguments.append(to_numpy(std::move(positions)));
  }
  return veto(*arguments);
}

// A checked copy of a sheet, in an order of its own.
class Sheet {
 public:
  Sheet(Array<const double, -1, 2> points, Points positions, Points velocities, Flags kept, Flags pinned, Ints<-1, 3> triangles,
        Ints<-1> regions, Ints<-1, 2> edges, Ints<-1, 2> edge_triangles, Ints<-1> lines, Flags creases, Ints<-1, 2> stitches,
        Ints<-1> seams) {
    const size_t count = points.shape(0), faces = triangles.shape(0), sides = edges.shape(0);
    require(positions.shape(0) == count && velocities.shape(0) == count && kept.size() == count && pinned.size() == count,
            "each vertex needs one row of data");
    require(edge_triangles.shape(0) == sides && lines.size() == sides && creases.size() == sides, "each edge needs one row of data");
    require(regions.size() == faces && seams.size() == stitches.shape(0), "each triangle and stitch needs one row of data");
    require(faces > 0, "there are no triangles");
    require_finite(points, "points"), require_finite(positions, "positions"), require_finite(velocities, "velocities");
    require_indices(triangles, count, "triangles"), require_indices(edges, count, "edges");
    require_indices(edge_triangles, faces, "edge_triangles", -1), require_indices(stitches, count, "stitches");

    Mesh given;
    given.vertices.reserve(count), given.edges.reserve(sides), given.faces.reserve(faces);
    for (size_t v = 0; v < count; ++v)
      given.vertices.push_back({{points(v, 0), points(v, 1)}, point_at(positions, v), point_at(velocities, v), {},
                                static_cast<int>(v), kept(v), pinned(v)});
    std::vector<Triple> face_edges(faces, {-1, -1, -1});
    for (size_t e = 0; e < sides; ++e) {
      const std::array<int, 2> ends{static_cast<int>(edges(e, 0)), static_cast<int>(edges(e, 1))};
      given.edges.push_back({ends, {-1, -1}, {static_cast<int>(e), static_cast<int>(lines(e)), creases(e)}});
      if (lines(e)) given.vertices[ends[0]].on_line = given.vertices[ends[1]].on_line = true;
      for (int side = 0; side < 2; ++side) {
        const int64_t f = edge_triangles(e, side);
        if (f < 0 && lines(e)) continue;
        if (f < 0) throw std::invalid_argument("edge " + std::to_string(e) + " lacks a triangle, yet is no border");
        const Triple t = triple_at(triangles, f);
        const int place = (t[1] == ends[side]) + 2 * (t[1] != ends[side] && t[2] == ends[side]);
        if (t[place] != ends[side] || t[(place + 1) % 3] != ends[1 - side] || face_edges[f][place] >= 0)
          throw std::invalid_argument("edge " + std::to_string(e) + " is not a side of its triangle");
        face_edges[f][place] = static_cast<int>(e);
      }
    }
    for (size_t f = 0; f < faces; ++f) {
      const Face face{triple_at(triangles, f), static_cast<int>(f), face_edges[f]};
      if (*std::min_element(face.edges.begin(), face.edges.end()) < 0 || !(given.quality(face.vertices) > 0))
        throw std::invalid_argument("triangle " + std::to_string(f) + " is inverted on the sheet, or lacks an edge");
      given.attach(face);
    }
    regions_.assign(regions.data(), regions.data() + faces);
    std::vector<int> numbers;
    mesh_ = in_order(given, regions_, numbers);
    require(mesh_.vertices.size() == count, "a vertex belongs to no triangle");
    for (size_t s = 0; s < seams.size(); ++s) seams_.add({{numbers[stitches(s, 0)], numbers[stitches(s, 1)]}, seams(s)});
    seams_.mark(mesh_);
  }

  nb::tuple sizing(nb::handle options, const std::vector<Placement>& placements) const {
    const Limits limits = limits_of(options);
    std::vector<Obstacle> obstacles = all_placed(placements);
    Mesh mesh = mesh_;
    const std::vector<Measures> measures = face_measures(mesh, nearest_planes(mesh, obstacles, limits), limits);
    size_vertices(mesh, measures, limits);
    std::vector<int> faces(mesh.faces.size()), vertices(mesh.vertices.size());
    for (size_t f = 0; f < faces.size(); ++f) faces[mesh.faces[f].source] = static_cast<int>(f);
    for (size_t v = 0; v < vertices.size(); ++v) vertices[mesh.vertices[v].id] = static_cast<int>(v);
    Numbers at_faces, at_vertices;
    for (const int f : faces) {
      for (const Tensor& measure : measures[f]) append(at_faces, measure);
      append(at_faces, face_sizing(measures[f], limits));
    }
    for (const int v : vertices) append(at_vertices, mesh.vertices[v].sizing);
    return nb::make_tuple(to_numpy(std::move(at_faces)), to_numpy(std::move(at_vertices)));
  }

  // Uses the sheet up.
  nb::dict remesh(nb::handle options, const std::vector<Placement>& placements,
                  std::optional<Array<const double, -1, 2, 2>> field, nb::handle veto) {
    const Limits limits = limits_of(options);
    std::vector<Obstacle> obstacles = all_placed(placements);
    Mesh mesh = std::exchange(mesh_, {});
    require(!mesh.faces.empty(), "the sheet was already remeshed");
    if (field) {
      require(field->shape(0) == mesh.vertices.size(), "the field needs one tensor for each vertex");
      require_finite(*field, "the field");
      for (Vertex& v : mesh.vertices) v.sizing = clamped({(*field)(v.id, 0, 0), (*field)(v.id, 0, 1), (*field)(v.id, 1, 1)}, limits);
    }
    const Veto asking = [veto](auto&&... change) {
      nb::gil_scoped_acquire locked;
      return nb::cast<bool>(ask(veto, change...));
    };
    Guards guards(mesh, obstacles, limits, veto.is_none() ? Veto() : asking);
    Flips flips(mesh, guards, limits);
    Splits splits(mesh, seams_, guards, flips, limits);
    Collapses collapses(mesh, seams_, guards, flips, limits);
    std::vector<int> numbers;
    Mesh result;
    {
      nb::gil_scoped_release unlocked;
      const std::vector<Nearest> planes = nearest_planes(mesh, obstacles, limits);
      if (!field) size_vertices(mesh, face_measures(mesh, planes, limits), limits);
      flips.around(0);
      splits.all_oversize();
      collapses.all_allowed();
      result = in_order(mesh, regions_, numbers);
    }
    nb::dict arrays;
    write_vertices(result, arrays), write_faces_and_edges(result, arrays), write_stitches(numbers, arrays);
    arrays["vertex_parents"] = flattened(splits.parents);
    arrays["counts"] = to_numpy(Indices{static_cast<int64_t>(splits.parents.size()), collapses.count, flips.count});
    return arrays;
  }

 private:
  static std::vector<Obstacle> all_placed(const std::vector<Placement>& placements) {
    std::vector<Obstacle> obstacles;
    for (const Placement& placement : placements) obstacles.push_back(placed(placement));
    return obstacles;
  }

  static void write_vertices(const Mesh& mesh, nb::dict& arrays) {
    Numbers points, positions, velocities, field;
    Indices ids;
    const size_t count = mesh.vertices.size();
    points.reserve(2 * count), positions.reserve(3 * count), velocities.reserve(3 * count), field.reserve(4 * count);
    for (const Vertex& v : mesh.vertices) {
      points.push_back(v.point.x), points.push_back(v.point.y), ids.push_back(v.id);
      append(positions, v.position), append(velocities, v.velocity), append(field, v.sizing);
    }
    arrays["points"] = to_numpy(std::move(points)), arrays["positions"] = to_numpy(std::move(positions));
    arrays["velocities"] = to_numpy(std::move(velocities)), arrays["field"] = to_numpy(std::move(field));
    arrays["vertex_ids"] = to_numpy(std::move(ids));
  }

  static void write_faces_and_edges(const Mesh& mesh, nb::dict& arrays) {
    Indices triangles, triangle_sources, edges, edge_triangles, edge_sources;
    triangles.reserve(3 * mesh.faces.size()), edges.reserve(2 * mesh.edges.size()), edge_triangles.reserve(2 * mesh.edges.size());
    for (const Face& face : mesh.faces) append(triangles, face.vertices), triangle_sources.push_back(face.source);
    for (const Edge& edge : mesh.edges)
      append(edges, edge.ends), append(edge_triangles, edge.faces), edge_sources.push_back(edge.heritage.source);
    arrays["triangles"] = to_numpy(std::move(triangles)), arrays["triangle_sources"] = to_numpy(std::move(triangle_sources));
    arrays["edges"] = to_numpy(std::move(edges)), arrays["edge_triangles"] = to_numpy(std::move(edge_triangles));
    arrays["edge_sources"] = to_numpy(std::move(edge_sources));
  }

  void write_stitches(const std::vector<int>& numbers, nb::dict& arrays) const {
    Indices pairs, ids;
    for (size_t s = 0; s < seams_.stitches.size(); ++s)
      if (const Stitch& stitch = seams_.stitches[s]; stitch.alive)
        pairs.push_back(numbers[stitch.ends[0]]), pairs.push_back(numbers[stitch.ends[1]]), ids.push_back(static_cast<int64_t>(s));
    arrays["stitches"] = to_numpy(std::move(pairs)), arrays["stitch_ids"] = to_numpy(std::move(ids));
    arrays["stitch_parents"] = flattened(seams_.parents);
  }

  Mesh mesh_;
  Seams seams_;
  Indices regions_;
};

void average_rows(Array<double, -1, -1> rows, Ints<-1, 2> parents) {
  require(parents.shape(0) <= rows.shape(0), "there are more parents than rows");
  require_indices(parents, rows.shape(0), "parents");
  const size_t first = rows.shape(0) - parents.shape(0);
  for (size_t child = 0; child < parents.shape(0); ++child)
    for (size_t column = 0; column < rows.shape(1); ++column)
      rows(first + child, column) = (rows(parents(child, 0), column) + rows(parents(child, 1), column)) / 2;
}

}  // namespace

NB_MODULE(_remesh, module) {
  using namespace nb::literals;
  nb::class_<Surface>(module, "Surface").def("__init__", make_surface, "points"_a, "triangles"_a);
  nb::class_<Sheet>(module, "Sheet")
      .def(nb::init<Array<const double, -1, 2>, Points, Points, Flags, Flags, Ints<-1, 3>, Ints<-1>, Ints<-1, 2>, Ints<-1, 2>,
                    Ints<-1>, Flags, Ints<-1, 2>, Ints<-1>>(),
           "points"_a, "positions"_a, "velocities"_a, "kept"_a, "pinned"_a, "triangles"_a, "regions"_a, "edges"_a,
           "edge_triangles"_a, "lines"_a, "creases"_a, "stitches"_a, "seams"_a)
      .def("sizing", &Sheet::sizing, "sizing"_a, "obstacles"_a)
      .def("remesh", &Sheet::remesh, "sizing"_a, "obstacles"_a, "field"_a.none(), "veto"_a.none());
  module.def("nearest", nearest, "obstacle"_a, "points"_a, "reach"_a);
  module.def("average_rows", average_rows, "rows"_a.noconvert(), "parents"_a);
}
