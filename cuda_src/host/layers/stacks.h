// The faces that lie over a point, in their order.
#pragma once
#include "rules.h"

namespace layers {

// From the bottom up. `state` has a literal for each pair; without one, the faces go by number.
inline std::vector<int> stack_at(const Rules& rules, const std::vector<Literal>& state, Point point) {
    // So that a point on the line between two pieces of a face is not missed.
    constexpr double ROUNDING = 1e-13;
    std::vector<int> faces;
    for (const Piece& piece : rules.shapes.pieces) {
        if (piece.box.low.x > point.x + ROUNDING) break;
        const auto is_inside = [&](const HalfPlane& side) { return side.depth(point) > -ROUNDING; };
        if (piece.box.meets({point, point}, ROUNDING) && std::all_of(piece.sides.begin(), piece.sides.end(), is_inside))
            faces.push_back(piece.face);
    }
    std::sort(faces.begin(), faces.end());
    faces.erase(std::unique(faces.begin(), faces.end()), faces.end());
    if (state.empty()) return faces;
    // By insertion, which stays in bounds even in a sliver, where faces that only touch have no order.
    for (auto next = faces.begin(); next != faces.end(); ++next) {
        const auto place = std::find_if(faces.begin(), next, [&](int face) {
            const Literal literal = rules.overlaps.above(face, *next);
            return literal != NO_LITERAL && state[literal / 2] == literal;
        });
        std::rotate(place, next, next + 1);
    }
    return faces;
}

}  // namespace layers
