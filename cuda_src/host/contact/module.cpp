// creaselab_kernels._contact: barriers, friction and collision detection for a surface of triangles.
#include <nanobind/stl/pair.h>

#include <unordered_set>

#include "checked_arrays.h"
#include "contacts.h"

using namespace host;
using namespace host::contact;

namespace {

using Vectors = Array<const double, -1, 4>;
using Labels = Array<const int, -1>;
using Unlocked = nb::gil_scoped_release;

template <class Values>
auto copied(const Values& values, size_t count, const std::string& name) {
  require(values.size() == count, name + " must have one entry for each vertex");
  return std::vector(values.data(), values.data() + count);
}

Surface surface_of(Points rest, Array<const int, -1, 3> triangles, Array<const double, -1> reaches, Labels bodies,
                   Labels welds, int moving, double taper) {
  constexpr double kCoincident = 1e-12;
  const size_t count = rest.shape(0);
  require_finite(rest, "rest");
  require_finite(reaches, "reaches");
  require_indices(triangles, count, "triangles");
  require(moving > 0 && size_t(moving) <= count, "moving must count some of the vertices");
  Surface surface;
  surface.reaches = copied(reaches, count, "reaches"), surface.bodies = copied(bodies, count, "bodies");
  surface.welds = copied(welds, count, "welds");
  surface.moving = moving, surface.taper = taper;
  surface.longest_reach = *std::max_element(surface.reaches.begin(), surface.reaches.end());
  for (size_t i = 0; i < count; ++i) {
    surface.rest.push_back(point_at(rest, i));
    surface.coincident = std::max(surface.coincident, kCoincident * length(surface.rest.back()));
  }
  std::vector<bool> point_taken(count);
  std::unordered_set<long long> edges_taken;
  for (size_t t = 0; t < triangles.shape(0); ++t) {
    Triangle triangle{};
    for (int c = 0; c < 3; ++c) {
      const long long a = triangles(t, c), b = triangles(t, (c + 1) % 3);
      triangle.corners[c] = int(a);
      triangle.owns_point[c] = !point_taken[a], point_taken[a] = true;
      triangle.owns_edge[c] = edges_taken.insert(std::min(a, b) << 31 | std::max(a, b)).second;
    }
    surface.triangles.push_back(triangle);
  }
  return surface;
}

// Python's vectors have rows of four, for the moving vertices only. Obstacles stay where they rest.
class Bound {
 public:
  explicit Bound(Surface surface) : contacts_(std::move(surface)) {}

  void grip(Vectors positions, double coefficient) { contacts_.grip(shape(positions), coefficient); }

  nb::tuple evaluate(Vectors positions) {
    Shape gradient = zeros();
    const Shape x = shape(positions);
    const auto [stored, work] = (Unlocked(), contacts_.evaluate(x, gradient));
    return nb::make_tuple(stored, work, rows(gradient));
  }

  void linearise(Vectors positions) {
    const Shape x = shape(positions);
    Unlocked(), contacts_.linearise(x);
    linearised_ = true;
  }

  void anticipate(Vectors step, Vectors move, double work) {
    const Shape straight = motion(step), bent = motion(move);
    Unlocked(), contacts_.anticipate(straight, bent, work);
  }

  double excess(Vectors step) { return contacts_.excess(motion(step)); }

  nb::object unforeseen(Vectors step) {
    Shape gradient = zeros();
    contacts_.add_unforeseen(motion(step), gradient);
    return rows(gradient);
  }

  double safe_share(Vectors start, Vectors end) {
    const Shape from = shape(start), to = shape(end);
    return Unlocked(), contacts_.safe_share(from, to);
  }

  nb::tuple springs() {
    std::vector<int> corners;
    std::vector<double> weights, directions, stiffness;
    const auto add = [&](const Link& link, Vec3 direction, double k) {
      const int stand_in = *std::min_element(link.corners.begin(), link.corners.end());
      for (int c = 0; c < 4; ++c) {
        const bool moves = link.corners[c] < surface().moving;
        corners.push_back(moves ? link.corners[c] : stand_in);
        weights.push_back(moves ? link.weights[c] : 0);
      }
      directions.insert(directions.end(), {direction.x, direction.y, direction.z});
      stiffness.push_back(k);
    };
    for (const Touch& touch : contacts_.touches) add(touch, touch.normal, touch.stiffness());
    for (const Grip& grip : contacts_.grips) {
      const Vec3 across = unit(cross(grip.normal, std::abs(grip.normal.x) < 0.5 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}));
      add(grip, across, grip.stiffness());
      add(grip, cross(grip.normal, across), grip.stiffness());
    }
    Shape bias = zeros();
    contacts_.add_bias(bias);
    return nb::make_tuple(to_numpy(std::move(corners)), to_numpy(std::move(weights)), to_numpy(std::move(directions)),
                          to_numpy(std::move(stiffness)), rows(bias));
  }

  nb::tuple touching(Vectors positions) {
    std::vector<int> corners;
    std::vector<double> weights, measures;
    contacts_.each_near(shape(positions), 1, [&](const Pair& pair, const Quad& x, const Closest& now) {
      corners.insert(corners.end(), pair.corners.begin(), pair.corners.end());
      weights.insert(weights.end(), now.weights.begin(), now.weights.end());
      const double share = Fading(pair.kind, x, quad_of(surface().rest, pair.corners)).share;
      const double force = now.distance > 0 ? share * Barrier{pair.reach}.force(now.distance) : HUGE_VAL;
      measures.insert(measures.end(), {now.distance, pair.reach, force});
    });
    return nb::make_tuple(to_numpy(std::move(corners)), to_numpy(std::move(weights)), to_numpy(std::move(measures)));
  }

 private:
  Contacts contacts_;
  bool linearised_ = false;

  const Surface& surface() const { return contacts_.pairs.surface; }
  Shape zeros() const { return Shape(surface().rest.size(), Vec3{0, 0, 0}); }
  Shape shape(const Vectors& positions) const { return filled(surface().rest, positions); }
  Shape motion(const Vectors& step) const {
    require(linearised_, "there is no model to step in");
    return filled(zeros(), step);
  }

  Shape filled(Shape all, const Vectors& given) const {
    require(given.shape(0) == size_t(surface().moving), "there must be one row for each moving vertex");
    require_finite(given, "positions and steps");
    for (int i = 0; i < surface().moving; ++i) all[i] = {given(i, 0), given(i, 1), given(i, 2)};
    return all;
  }

  nb::object rows(const Shape& vectors) const {
    std::vector<double> flat;
    flat.reserve(4 * size_t(surface().moving));
    for (int i = 0; i < surface().moving; ++i) flat.insert(flat.end(), {vectors[i].x, vectors[i].y, vectors[i].z, 0});
    return to_numpy(std::move(flat));
  }
};

}  // namespace

NB_MODULE(_contact, module) {
  nb::class_<Bound>(module, "Contacts")
      .def("__init__",
           [](Bound* self, Points rest, Array<const int, -1, 3> triangles, Array<const double, -1> reaches, Labels bodies,
              Labels welds, int moving, double taper) {
             new (self) Bound(surface_of(rest, triangles, reaches, bodies, welds, moving, taper));
           })
      .def("grip", &Bound::grip)
      .def("evaluate", &Bound::evaluate)
      .def("linearise", &Bound::linearise)
      .def("anticipate", &Bound::anticipate)
      .def("excess", &Bound::excess)
      .def("unforeseen", &Bound::unforeseen)
      .def("safe_share", &Bound::safe_share)
      .def("springs", &Bound::springs)
      .def("touching", &Bound::touching);
}
