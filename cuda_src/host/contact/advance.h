// Continuous collision detection by additive advances (Li, Kaufman and Jiang 2021), for corners that move straight.
// Their bound on an advance takes a step for every gap's width of sliding, so the best of three bounds is used.
#pragma once

#include "closest.h"

namespace host::contact {

inline Quad moved(const Quad& x, const Quad& v, double time) {
  return {x[0] + v[0] * time, x[1] + v[1] * time, x[2] + v[2] * time, x[3] + v[3] * time};
}

// The parts can't near each other faster than any two of their corners do, nor cross an empty slab sooner.
inline double advance_by_corners(Kind kind, const Quad& x, const Quad& v, const Closest& now, double floor) {
  double fastest = 0, slab = HUGE_VAL;
  for (int a = 0; a < kind; ++a)
    for (int b = kind; b < 4; ++b) {
      const Vec3 relative = v[a] - v[b];
      const double room = dot(x[a] - x[b], now.normal) - floor, closing = -dot(relative, now.normal);
      fastest = std::max(fastest, dot(relative, relative));
      if (room <= 0) slab = 0;
      else if (closing > 0) slab = std::min(slab, room / closing);
    }
  return fastest > 0 ? std::max(slab, (now.distance - floor) / std::sqrt(fastest)) : HUGE_VAL;
}

// Nor can they meet before they lie in one plane. Their volume is a cubic in time, bounded here by a parabola.
inline double advance_by_volume(Kind kind, const Quad& x, const Quad& v, double floor, double span) {
  constexpr double kRounding = 1e-15;
  const int tail = kind == kEdgeEdge ? 0 : 2;
  const Vec3 a = x[1] - x[tail], b = x[3] - x[2], p = x[0] - x[2];
  const Vec3 da = v[1] - v[tail], db = v[3] - v[2], dp = v[0] - v[2];
  const Vec3 n0 = cross(a, b), n1 = cross(a, db) + cross(da, b), n2 = cross(da, db);
  const double widest = std::max({length(n0), length(n0 + n1 * (span / 2)), length(n0 + (n1 + n2 * span) * span)});
  const double doubt = kRounding * (length(a) + length(da)) * (length(b) + length(db)) * (length(p) + length(dp));
  const double volume = dot(n0, p), sign = volume < 0 ? -1 : 1, room = sign * volume - floor * widest - doubt;
  if (room <= 0) return 0;
  const double rate = sign * (dot(n0, dp) + dot(n1, p));
  const double bend = std::max(0.0, std::max(0.0, -sign * dot(n2, dp)) * span - sign * (dot(n1, dp) + dot(n2, p)));
  const double below = std::sqrt(rate * rate + 4 * bend * room) - rate;
  return below > 0 ? 2 * room / below : HUGE_VAL;
}

struct Approach {
  double time;
  Closest there;
};

// A time up to which the distance stays over `floor`: `limit`, or one at which it is under `near`, or the last
// that was reached when the advances ran out.
inline Approach approach(Kind kind, const Quad& x, const Quad& v, Closest now, double floor, double near, double limit) {
  constexpr int kMostAdvances = 200;
  double time = 0;
  Quad at = x;
  for (int advances = 0; advances < kMostAdvances && now.distance >= near; ++advances) {
    double advance = advance_by_corners(kind, at, v, now, floor);
    if (time + advance < limit) advance = std::max(advance, advance_by_volume(kind, at, v, floor, limit - time));
    time += advance;
    if (time >= limit) return {limit, now};
    at = moved(x, v, time);
    now = closest(kind, at);
  }
  return {time, now};
}

}  // namespace host::contact
