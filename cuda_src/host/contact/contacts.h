// The energy of a surface's contacts, its model for one step, and how much of a step is safe.
#pragma once

#include <utility>

#include "advance.h"
#include "barrier.h"
#include "pairs.h"

namespace host::contact {

// Two points, each a weighted sum of corners, and the direction between them.
struct Link {
  Corners corners;
  Weights weights;
  Vec3 normal;

  Vec3 of(const Shape& x) const { return combined(weights, quad_of(x, corners)); }
  Vec3 sideways(Vec3 v) const { return v - normal * dot(v, normal); }
  void push(Vec3 vector, Shape& sums) const {
    for (int c = 0; c < 4; ++c) sums[corners[c]] = sums[corners[c]] + vector * weights[c];
  }
};

// A pair whose gap is taken as linear in the step, and whose barrier as a spring.
struct Touch : Link {
  Kind kind;
  Barrier barrier;
  long long key;
  double share, gap, rate = 0, load = 0;

  double stiffness() const { return share * rate; }

  // The spring that passes through the barrier's force here, and through another of its points.
  double secant(double other_gap, double other_force) const {
    constexpr double kSameGap = 1e-4;
    if (std::abs(gap - other_gap) < kSameGap * gap) return barrier.stiffness(std::min(gap, other_gap));
    return (other_force - barrier.force(gap)) / (gap - other_gap);
  }
  double secant_to(double force) const { return secant(barrier.gap_bearing(force), force); }
};

// A pair that was pressed together when the solve began. Its force and frame lag behind the shape.
struct Grip : Link {
  Friction friction;
  double limit;
  Vec3 origin;
  Vec3 slip{};
  double expected = 0;

  double stiffness() const { return limit * friction.secant(expected); }
};

class Contacts {
 public:
  explicit Contacts(Surface surface) : pairs(std::move(surface)) {}
  Pairs pairs;
  std::vector<Touch> touches;
  std::vector<Grip> grips;

  // Calls visit(pair, corners' positions, nearest points) for the pairs within so many reaches.
  template <class Visit>
  void each_near(const Shape& x, double reaches, Visit visit) {
    for (Pair& pair : pairs.between(x, x)) {
      const Quad quad = quad_of(x, pair.corners);
      if (separation(pair.kind, quad, pair.direction) >= reaches * pair.reach) continue;
      const Closest now = closest(pair.kind, quad);
      pair.direction = now.normal;
      if (now.distance < reaches * pair.reach) visit(pair, quad, now);
    }
  }

  void grip(const Shape& x, double coefficient) {
    constexpr double kGive = 0.01, kHardestSqueeze = 0.02;
    grips.clear(), touches.clear(), modelled_.clear();
    if (coefficient > 0)
      each_near(x, 1, [&](const Pair& pair, const Quad& quad, const Closest& now) {
        const Link link{pair.corners, now.weights, now.normal};
        const double force = Barrier{pair.reach}.force(std::max(now.distance, kHardestSqueeze * pair.reach));
        grips.push_back({link, {kGive * pair.reach}, coefficient * fading(pair, quad).share * force, link.of(x)});
      });
  }

  // Adds to `gradient`. Gives the barriers' energy, and the friction's work.
  std::pair<double, double> evaluate(const Shape& x, Shape& gradient) {
    double stored = 0, work = 0;
    each_near(x, 1, [&](const Pair& pair, const Quad& quad, const Closest& now) {
      if (!(now.distance > 0)) return void(stored = HUGE_VAL);
      const Barrier barrier{pair.reach};
      const Fading faded = fading(pair, quad);
      const double energy = barrier.energy(now.distance);
      stored += faded.share * energy;
      Link{pair.corners, now.weights, now.normal}.push(now.normal * (-faded.share * barrier.force(now.distance)), gradient);
      if (faded.share < 1)
        for (int c = 0; c < 4; ++c) gradient[pair.corners[c]] = gradient[pair.corners[c]] + faded.gradient[c] * energy;
    });
    for (const Grip& grip : grips) {
      const Vec3 slip = grip.sideways(grip.of(x) - grip.origin);
      work += grip.limit * grip.friction.energy(length(slip));
      grip.push(slip * (grip.limit * grip.friction.secant(length(slip))), gradient);
    }
    return {stored, work};
  }

  // Newton's model at `x`. Pairs that the last model loaded, and that have not yet met, keep their load.
  void linearise(const Shape& x) {
    at_ = x;
    const std::vector<Touch> earlier = std::exchange(touches, {});
    modelled_.clear();
    for (const Touch& old : earlier) {
      if (!(old.load > 0)) continue;
      const Quad quad = quad_of(x, old.corners);
      const Closest now = closest(old.kind, quad);
      if (!(now.distance > 0)) continue;
      Touch& touch = add({old.corners, old.kind, old.barrier.reach, now.normal, old.key}, quad, now, now.distance);
      touch.rate = touch.secant_to(old.load);
    }
    index();
    for (Pair& pair : pairs.between(x, x)) {
      const Quad quad = quad_of(x, pair.corners);
      if (separation(pair.kind, quad, pair.direction) >= kWatched * pair.reach || is_modelled(pair)) continue;
      const Closest now = closest(pair.kind, quad);
      pair.direction = now.normal;
      if (now.distance > 0 && now.distance < kWatched * pair.reach)
        add(pair, quad, now, now.distance).rate = Barrier{pair.reach}.stiffness(now.distance);
    }
    index();
    for (Grip& grip : grips) grip.slip = grip.sideways(grip.of(x) - grip.origin), grip.expected = length(grip.slip);
  }

  // Fits the model to where `step` leads, with the pairs that `move` would bring together. Each spring becomes the
  // barrier's secant to the force that it bore. One that bore none takes a share of the step's `work`.
  void anticipate(const Shape& step, const Shape& move, double work) {
    const Shape end = after(move);
    pairs.expect(at_, end);
    for (Pair& pair : pairs.between(at_, end)) {
      const Quad x = quad_of(at_, pair.corners);
      if (stays_apart(pair, x, quad_of(end, pair.corners), pair.reach) || is_modelled(pair)) continue;
      const Quad v = quad_of(move, pair.corners);
      const auto [time, there] = approach(pair.kind, x, v, closest(pair.kind, x), kEntered * pair.reach, pair.reach, 1);
      const double gap = dot(combined(there.weights, x), there.normal);
      if (time < 1 && gap > pair.reach) add(pair, moved(x, v, time), there, gap);
    }
    index();
    double new_closing = 0;
    for (const Touch& touch : touches) {
      const double closing = -dot(touch.of(step), touch.normal);
      if (touch.rate == 0 && touch.gap - closing < touch.barrier.reach) new_closing += touch.share * closing;
    }
    for (Touch& touch : touches) {
      const Barrier& barrier = touch.barrier;
      const double closing = -dot(touch.of(step), touch.normal), gap = touch.gap - closing;
      double force = barrier.force(touch.gap) + touch.rate * closing;
      if (touch.rate == 0 && gap < barrier.reach)
        force = std::min(gap > 0 ? barrier.force(gap) : HUGE_VAL, work / std::max(new_closing, closing));
      touch.load = force;
      if (force > 0) touch.rate = touch.secant_to(force);
      else if (touch.gap < barrier.reach) touch.rate = touch.secant(gap, barrier.force(gap));
      else touch.rate = 0;
    }
    for (Grip& grip : grips) grip.expected = length(grip.slip + grip.sideways(grip.of(step)));
  }

  // Adds what the model's gradient has over the true one.
  void add_bias(Shape& gradient) const {
    for (const Grip& grip : grips)
      grip.push(grip.slip * (grip.stiffness() - grip.limit * grip.friction.secant(length(grip.slip))), gradient);
  }

  // The energy after `step` beyond what the gradient foresees, with linear gaps but true barriers.
  double excess(const Shape& step) const {
    double sum = 0;
    for (const Touch& touch : touches) {
      const Barrier& barrier = touch.barrier;
      const double change = dot(touch.of(step), touch.normal), gap = touch.gap;
      if (!(gap + change > 0)) return HUGE_VAL;
      sum += touch.share * (barrier.energy(gap + change) - barrier.energy(gap) + barrier.force(gap) * change);
    }
    for (const Grip& grip : grips) {
      const Vec3 change = grip.sideways(grip.of(step));
      const double slip = length(grip.slip);
      sum += grip.limit * (grip.friction.energy(length(grip.slip + change)) - grip.friction.energy(slip) -
                           grip.friction.secant(slip) * dot(grip.slip, change));
    }
    return sum;
  }

  // Adds the gradient that comes of gaps which `step` closes further than the model foresaw.
  void add_unforeseen(const Shape& step, Shape& gradient) const {
    const Shape end = after(step);
    for (const Touch& touch : touches) {
      if (touch.rate == 0) continue;
      const Closest then = closest(touch.kind, quad_of(end, touch.corners));
      const double surprise = then.distance * (dot(then.normal, touch.normal) < -kTurnedOver ? -1 : 1) - touch.gap -
                              dot(touch.of(step), touch.normal);
      if (surprise < 0) touch.push(touch.normal * (touch.stiffness() * surprise), gradient);
    }
  }

  // The share of the straight way along which no gap falls under a tenth of the most squeezed one, each in
  // its own reaches. So layers that are a hair apart may slide onto each other.
  double safe_share(const Shape& start, const Shape& end) {
    constexpr double kKept = 0.1, kCloseEnough = 0.2;
    std::vector<std::pair<const Pair*, Closest>> suspects;
    double squeeze = 1, share = 1;
    for (Pair& pair : pairs.between(start, end)) {
      const Quad x = quad_of(start, pair.corners);
      if (stays_apart(pair, x, quad_of(end, pair.corners), kKept * pair.reach)) continue;
      const Closest now = closest(pair.kind, x);
      if (!(now.distance > 0)) return 0;
      pair.direction = now.normal, squeeze = std::min(squeeze, now.distance / pair.reach);
      suspects.emplace_back(&pair, now);
    }
    for (const auto& [pair, now] : suspects) {
      const Quad x = quad_of(start, pair->corners), y = quad_of(end, pair->corners);
      const Quad v{y[0] - x[0], y[1] - x[1], y[2] - x[2], y[3] - x[3]};
      const double gap = squeeze * pair->reach;
      share = approach(pair->kind, x, v, now, kKept * gap, kCloseEnough * gap, share).time;
    }
    return share;
  }

 private:
  // In reaches: how near a pair is modelled from the start, and how far in another is followed to find its plane.
  static constexpr double kWatched = 1.5, kEntered = 0.8;
  static constexpr double kTurnedOver = 0.5;
  Shape at_;
  std::vector<long long> modelled_;  // the touches' keys, rising

  void index() {
    const size_t known = modelled_.size();
    for (size_t n = known; n < touches.size(); ++n) modelled_.push_back(touches[n].key);
    std::sort(modelled_.begin() + known, modelled_.end());
    std::inplace_merge(modelled_.begin(), modelled_.begin() + known, modelled_.end());
  }
  bool is_modelled(const Pair& pair) const { return std::binary_search(modelled_.begin(), modelled_.end(), pair.key); }

  Fading fading(const Pair& pair, const Quad& x) const { return {pair.kind, x, quad_of(pairs.surface.rest, pair.corners)}; }

  static bool stays_apart(const Pair& pair, const Quad& start, const Quad& end, double room) {
    return separation(pair.kind, end, pair.direction) > room && separation(pair.kind, start, pair.direction) > room;
  }

  Touch& add(const Pair& pair, const Quad& x, const Closest& there, double gap) {
    touches.push_back({{pair.corners, there.weights, there.normal}, pair.kind, {pair.reach}, pair.key, fading(pair, x).share, gap});
    return touches.back();
  }

  Shape after(const Shape& step) const {
    Shape end = at_;
    for (size_t i = 0; i < end.size(); ++i) end[i] = end[i] + step[i];
    return end;
  }
};

}  // namespace host::contact
