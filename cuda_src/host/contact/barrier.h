// What one pair's contact costs. Forces are in units of the contact's own force, so energies are lengths.
#pragma once

#include "closest.h"

namespace host::contact {

// E = reach / 2 x log(reach / d)^2: a spring where it begins, and without bound as the gap closes.
struct Barrier {
  double reach;

  double energy(double d) const {
    const double squeeze = d < reach ? std::log(reach / d) : 0;
    return reach / 2 * squeeze * squeeze;
  }
  double force(double d) const { return d < reach ? reach / d * std::log(reach / d) : 0; }
  double stiffness(double d) const { return d <= reach ? reach / (d * d) * (1 + std::log(reach / d)) : 0; }

  // The inverse of `force`, which is Lambert's W, by Winitzki's approximation and a step of Newton's.
  double gap_bearing(double force) const {
    if (!(force > 0)) return reach;
    const double rough = std::log1p(force), w = rough * (1 - std::log1p(rough) / (2 + rough));
    return reach * std::exp(-w * (1 + std::log(force / w)) / (1 + w));
  }
};

// The nearest points of two edges jump from end to end as they pass through parallel, so their barrier fades
// there (Li et al. 2020). The ends' own barriers, against the triangles, then hold them apart.
struct Fading {
  double share = 1;
  Quad gradient{};

  Fading(Kind kind, const Quad& x, const Quad& rest) {
    constexpr double kFadedSineSquared = 1e-3;
    if (kind != kEdgeEdge) return;
    const Vec3 u = x[1] - x[0], v = x[3] - x[2], n = cross(u, v), u0 = rest[1] - rest[0], v0 = rest[3] - rest[2];
    const double scale = kFadedSineSquared * dot(u0, u0) * dot(v0, v0);
    if (dot(n, n) >= scale) return;
    const double y = dot(n, n) / scale, slope = 4 * (1 - y) / scale;
    share = y * (2 - y);
    const Vec3 by_u = cross(v, n) * slope, by_v = cross(n, u) * slope;
    gradient = {by_u * -1, by_u, by_v * -1, by_v};
  }
};

// Coulomb's friction for each unit of its greatest force. Up to a slip of `give` it is a spring.
struct Friction {
  double give;

  double energy(double slip) const { return slip < give ? slip * slip / (2 * give) : slip - give / 2; }
  double secant(double slip) const { return 1 / std::max(slip, give); }
};

}  // namespace host::contact
