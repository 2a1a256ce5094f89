// Where the triangles of a sheet that lies almost flat overlap in plan, and which of each two is on top.
#include <array>
#include <vector>

#include "bvh.h"
#include "checked_arrays.h"

using namespace host;

namespace {

struct Spot {
  double x, y;
};

double area(Spot a, Spot b, Spot c) { return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x); }

// A weighted sum of the heights of four vertices: the room between two layers at one spot.
struct Room {
  std::array<int, 4> vertices;
  std::array<double, 4> weights;
  Spot spot;
};

struct Rooms {
  std::vector<int> vertices, owners;
  std::vector<double> weights;

  nb::tuple arrays() {
    return nb::make_tuple(to_numpy(std::move(vertices)), to_numpy(std::move(weights)), to_numpy(std::move(owners)));
  }
};

class Overlay {
 public:
  Overlay(Array<const double, -1, 2> plan, Array<const int, -1, 3> triangles, Array<const int, -1, 3> neighbours,
          Array<const int, -1> faces, Array<const int8_t, -1, -1> orders)
      : count_(int(triangles.shape(0))), face_count_(orders.shape(0)) {
    require(neighbours.shape(0) == triangles.shape(0) && faces.shape(0) == triangles.shape(0),
            "each triangle needs its neighbours and its face");
    require(orders.shape(1) == face_count_, "orders must be square");
    require_finite(plan, "plan");
    require_indices(triangles, plan.shape(0), "triangles");
    require_indices(neighbours, count_, "neighbours", -1);
    require_indices(faces, face_count_, "faces");
    nb::gil_scoped_release unlocked;
    for (size_t v = 0; v < plan.shape(0); ++v) plan_.push_back({plan(v, 0), plan(v, 1)});
    first_triangle_.resize(plan_.size());
    for (int t = 0; t < count_; ++t) {
      corners_.push_back({triangles(t, 0), triangles(t, 1), triangles(t, 2)});
      neighbours_.push_back({neighbours(t, 0), neighbours(t, 1), neighbours(t, 2)});
      for (const int v : corners_[t]) first_triangle_[v] = t;
    }
    faces_.assign(faces.data(), faces.data() + count_);
    orders_.assign(orders.data(), orders.data() + orders.size());
    find_pairs();
    spread_orders();
  }

  // Rows of a side (3 t + corner) and a triangle that is over the paper on one hand of that side and
  // under the paper on the other. No heights can keep those apart.
  nb::object conflicts() {
    std::vector<int> found;
    for (const Pair& pair : pairs_)
      each_linked(pair, [&](int t, int side, int other, const Pair& next) {
        if (t < neighbours_[t][side] && over(pair, other) * over(next, other) < 0) found.insert(found.end(), {3 * t + side, other});
      });
    return to_numpy(std::move(found));
  }

  // Slivers that no order reaches take the one that `heights` favour. Gives the number that they cross in.
  int settle(Array<const double, -1> heights) {
    require(heights.shape(0) == plan_.size(), "each vertex needs a height");
    int crossed = 0;
    for (int seed = 0; seed < int(pairs_.size()); ++seed) {
      if (pairs_[seed].sign) continue;
      std::vector<int> group{seed};
      pairs_[seed].sign = 1;
      spread(group);
      double least = Box::kFar, most = -Box::kFar;
      for (const int p : group)
        each_corner(pairs_[p].a, pairs_[p].b, false, [&](const Room& room) {
          const double size = pairs_[p].sign * size_of(room, heights.data());
          least = std::min(least, size), most = std::max(most, size);
        });
      crossed += least <= 0 && most >= 0;
      if (least + most < 0)
        for (const int p : group) pairs_[p].sign = -pairs_[p].sign;
    }
    return crossed;
  }

  // The room at each corner of each overlap, between layers that have no other between them.
  nb::tuple corner_rooms() {
    Rooms rooms;
    for (const Pair& pair : pairs_)
      if (pair.sign) each_corner(pair.a, pair.b, true, [&](const Room& room) { add(rooms, room, pair.a, pair.b, pair.sign); });
    return rooms.arrays();
  }

  // The room over and under each triangle's centre.
  nb::tuple centre_rooms() {
    Rooms rooms;
    for (int t = 0; t < count_; ++t) {
      const Spot a = at(t, 0), b = at(t, 1), c = at(t, 2), centre{(a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3};
      for (int n = starts_[t]; n < starts_[t + 1]; ++n) {
        const auto [other, p] = partners_[n];
        const int sign = over(pairs_[p], t);
        if (!sign || !covers(other, centre) || has_layer_between(t, other, sign, centre)) continue;
        const auto shares = shares_in(other, centre);
        for (int i = 0; i < 3; ++i) rooms.vertices.push_back(corners_[t][i]), rooms.weights.push_back(sign / 3.0);
        for (int i = 0; i < 3; ++i) rooms.vertices.push_back(corners_[other][i]), rooms.weights.push_back(-sign * shares[i]);
        rooms.owners.insert(rooms.owners.end(), {t, other});
      }
    }
    return rooms.arrays();
  }

 private:
  // Twice the area, in squared sheet sizes, under which a spot counts as on a triangle's side.
  static constexpr double kOnSide = 1e-14;

  struct Pair {
    int a, b;
    uint8_t sides;  // bits 0 to 2: the sides of a that run over b; bits 3 to 5: those of b that run over a
    int8_t sign;    // 1 if a is on top, -1 if b is, 0 if nothing has said
  };
  struct Partner {
    int triangle, pair;
  };

  const int count_;
  const size_t face_count_;
  std::vector<Spot> plan_;
  std::vector<std::array<int, 3>> corners_, neighbours_;
  std::vector<int> faces_, first_triangle_, starts_;
  std::vector<int8_t> orders_;
  std::vector<Pair> pairs_;
  std::vector<Partner> partners_;  // each triangle's, in rising order

  Spot at(int t, int corner) const { return plan_[corners_[t][corner % 3]]; }
  int order(int a, int b) const { return orders_[faces_[a] * face_count_ + faces_[b]]; }
  static int over(const Pair& pair, int t) { return pair.a == t ? pair.sign : -pair.sign; }
  bool owns(int t, int side) const { return neighbours_[t][side] < t; }

  static double size_of(const Room& room, const double* heights) {
    double sum = 0;
    for (int i = 0; i < 4; ++i) sum += room.weights[i] * heights[room.vertices[i]];
    return sum;
  }

  bool covers(int t, Spot spot) const {
    const double a = area(at(t, 0), at(t, 1), spot), b = area(at(t, 1), at(t, 2), spot), c = area(at(t, 2), at(t, 0), spot);
    return std::min({a, b, c}) > kOnSide || std::max({a, b, c}) < -kOnSide;
  }

  std::array<double, 3> shares_in(int t, Spot spot) const {
    const Spot a = at(t, 0), b = at(t, 1), c = at(t, 2);
    const double whole = area(a, b, c);
    return {area(b, c, spot) / whole, area(c, a, spot) / whole, area(a, b, spot) / whole};
  }

  // How each corner of one triangle lies to each side of another. A shared corner gives exactly 0.
  struct Hands {
    double areas[3][3];  // by side, then corner

    bool holds(int corner) const {
      const double a = areas[0][corner], b = areas[1][corner], c = areas[2][corner];
      return std::min({a, b, c}) > 0 || std::max({a, b, c}) < 0;
    }
    bool parts(int side, int other_side) const { return areas[side][other_side] * areas[side][(other_side + 1) % 3] < 0; }
    double share(int side, int other_side) const {
      return areas[side][other_side] / (areas[side][other_side] - areas[side][(other_side + 1) % 3]);
    }
  };

  Hands hands(int t, int other) const {
    Hands result;
    for (int side = 0; side < 3; ++side) {
      // Both triangles at an edge must round alike.
      const int from = corners_[t][side], to = corners_[t][(side + 1) % 3];
      const Spot low = plan_[std::min(from, to)], high = plan_[std::max(from, to)];
      for (int corner = 0; corner < 3; ++corner) {
        const int v = corners_[other][corner];
        result.areas[side][corner] = v == from || v == to ? 0 : (from < to ? 1 : -1) * area(low, high, plan_[v]);
      }
    }
    return result;
  }

  uint8_t meeting_sides(int a, int b) const {
    const Hands of_a = hands(a, b), of_b = hands(b, a);
    uint8_t sides = 0;
    for (int i = 0; i < 3; ++i) {
      const int both = 1 << i | 1 << (i + 2) % 3;
      if (of_b.holds(i)) sides |= both;
      if (of_a.holds(i)) sides |= both << 3;
      for (int j = 0; j < 3; ++j)
        if (of_a.parts(i, j) && of_b.parts(j, i)) sides |= 1 << i | 8 << j;
    }
    return sides;
  }

  // The corners of the overlap, with a's height less b's. `once` leaves out those that another pair gives.
  template <class Visit>
  void each_corner(int a, int b, bool once, Visit visit) const {
    const Hands of_a = hands(a, b), of_b = hands(b, a);
    const auto inside = [&](int t, int corner, int under, double sign) {
      const int v = corners_[t][corner];
      if (once && first_triangle_[v] != t) return;
      const auto shares = shares_in(under, plan_[v]);
      const auto& others = corners_[under];
      visit(Room{{v, others[0], others[1], others[2]}, {sign, -sign * shares[0], -sign * shares[1], -sign * shares[2]}, plan_[v]});
    };
    for (int i = 0; i < 3; ++i) {
      if (of_b.holds(i)) inside(a, i, b, 1);
      if (of_a.holds(i)) inside(b, i, a, -1);
      for (int j = 0; j < 3; ++j) {
        if (!of_a.parts(i, j) || !of_b.parts(j, i) || (once && !(owns(a, i) && owns(b, j)))) continue;
        const double s = of_b.share(j, i), t = of_a.share(i, j);
        const Spot from = at(a, i), to = at(a, i + 1);
        visit(Room{{corners_[a][i], corners_[a][(i + 1) % 3], corners_[b][j], corners_[b][(j + 1) % 3]},
                   {1 - s, s, t - 1, -t},
                   {from.x + s * (to.x - from.x), from.y + s * (to.y - from.y)}});
      }
    }
  }

  void find_pairs() {
    std::vector<Box> boxes(count_);
    for (int t = 0; t < count_; ++t)
      for (int i = 0; i < 3; ++i) boxes[t] = boxes[t].with(Vec3{at(t, i).x, at(t, i).y, 0});
    const Bvh tree(boxes);
    starts_.assign(count_ + 1, 0);
    for (int a = 0; a < count_; ++a) {
      const size_t first = pairs_.size();
      tree.each_meeting(boxes[a], [&](int b) {
        if (b <= a || faces_[a] == faces_[b]) return;
        if (const uint8_t sides = meeting_sides(a, b)) {
          pairs_.push_back({a, b, sides, int8_t(order(a, b))});
          ++starts_[a + 1], ++starts_[b + 1];
        }
      });
      std::sort(pairs_.begin() + first, pairs_.end(), [](const Pair& p, const Pair& q) { return p.b < q.b; });
    }
    for (int t = 0; t < count_; ++t) starts_[t + 1] += starts_[t];
    partners_.resize(starts_.back());
    std::vector<int> next(starts_);
    for (int p = 0; p < int(pairs_.size()); ++p) {
      partners_[next[pairs_[p].a]++] = {pairs_[p].b, p};
      partners_[next[pairs_[p].b]++] = {pairs_[p].a, p};
    }
  }

  int pair_of(int t, int other) const {
    const auto end = partners_.begin() + starts_[t + 1];
    const auto found = std::lower_bound(partners_.begin() + starts_[t], end, other,
                                        [](const Partner& partner, int wanted) { return partner.triangle < wanted; });
    return found != end && found->triangle == other ? found->pair : -1;
  }

  // The pairs that an overlap carries on into, across a side of one of its triangles. Pairs whose faces'
  // orders agree are passed over.
  template <class Visit>
  void each_linked(const Pair& pair, Visit visit) {
    for (int bit = 0; bit < 6; ++bit) {
      const int t = bit < 3 ? pair.a : pair.b, other = bit < 3 ? pair.b : pair.a, next = neighbours_[t][bit % 3];
      if (!(pair.sides >> bit & 1) || next < 0 || order(t, other) * order(next, other) > 0) continue;
      if (const int p = pair_of(other, next); p >= 0) visit(t, bit % 3, other, pairs_[p]);
    }
  }

  // Paper that is on top stays on top for as long as it overlaps. Adds the pairs that it reaches to `queue`.
  void spread(std::vector<int>& queue) {
    for (size_t n = 0; n < queue.size(); ++n) {
      const Pair pair = pairs_[queue[n]];
      each_linked(pair, [&](int, int, int other, Pair& next) {
        if (next.sign) return;
        next.sign = int8_t(next.a == other ? over(pair, other) : -over(pair, other));
        queue.push_back(int(&next - pairs_.data()));
      });
    }
  }

  void spread_orders() {
    std::vector<int> queue;
    for (int p = 0; p < int(pairs_.size()); ++p)
      if (pairs_[p].sign) queue.push_back(p);
    spread(queue);
  }

  bool has_layer_between(int a, int b, int sign, Spot spot) const {
    for (int n = starts_[a]; n < starts_[a + 1]; ++n) {
      const auto [middle, p] = partners_[n];
      if (order(middle, b) == -sign || order(a, middle) == -sign || middle == b || !covers(middle, spot)) continue;
      if (over(pairs_[p], a) != sign) continue;
      if (const int q = pair_of(b, middle); q >= 0 && over(pairs_[q], middle) == sign) return true;
    }
    return false;
  }

  void add(Rooms& rooms, const Room& room, int a, int b, int sign) const {
    if (has_layer_between(a, b, sign, room.spot)) return;
    for (int i = 0; i < 4; ++i) rooms.vertices.push_back(room.vertices[i]), rooms.weights.push_back(sign * room.weights[i]);
    rooms.owners.insert(rooms.owners.end(), {a, b});
  }
};

}  // namespace

NB_MODULE(_overlay, module) {
  nb::class_<Overlay>(module, "Overlay")
      .def(nb::init<Array<const double, -1, 2>, Array<const int, -1, 3>, Array<const int, -1, 3>, Array<const int, -1>,
                    Array<const int8_t, -1, -1>>())
      .def("conflicts", &Overlay::conflicts)
      .def("settle", &Overlay::settle)
      .def("corner_rooms", &Overlay::corner_rooms)
      .def("centre_rooms", &Overlay::centre_rooms);
}
