// What keeps folded paper from passing through itself at its creases (Justin 1997; Akitaya and others 2016).
#pragma once
#include "overlaps.h"

namespace layers {

// A segment along which paper carries on. At a fold (a taco) both faces lie to its left. Where the paper runs on
// flat (a tortilla) the first lies to its left and the second to its right, and they may be one face.
struct Seam {
    Point from, to;
    FacePair faces;
    bool is_fold;
};

// Every rule but transitivity says that an even number of some literals hold: of two, or of four.
class Rules {
public:
    const Shapes& shapes;
    const double tolerance;
    const Overlaps overlaps;
    std::vector<std::array<Literal, 2>> twins;
    std::vector<std::array<Literal, 4>> quartets;
    Lists twins_of;     // For each pair, the literals that equal its even one.
    Lists quartets_of;  // For each pair.

    Rules(const Shapes& shapes, const std::vector<Seam>& seams, double tolerance, Watch& watch)
        : shapes(shapes), tolerance(tolerance), overlaps(shapes, folds_among(seams), tolerance) {
        find_rules(seams, watch);
        twins_of = Lists(overlaps.pairs.size(), [&](auto add) {
            for (const auto& [p, q] : twins) add(p / 2, q ^ (p & 1)), add(q / 2, p ^ (q & 1));
        });
        quartets_of = Lists(overlaps.pairs.size(), [&](auto add) {
            for (std::size_t n = 0; n < quartets.size(); ++n)
                for (const Literal literal : quartets[n]) add(literal / 2, n);
        });
    }

private:
    // Seams that run together for fewer tolerances than this may only be meeting at an angle.
    static constexpr double LEAST_RUN = 3;

    static std::vector<FacePair> folds_among(const std::vector<Seam>& seams) {
        std::vector<FacePair> folds;
        for (const Seam& seam : seams)
            if (seam.is_fold) folds.push_back(seam.faces);
        return folds;
    }

    void find_rules(const std::vector<Seam>& seams, Watch& watch) {
        const int count = seams.size();
        std::vector<Box> boxes(count);
        for (int n = 0; n < count; ++n) boxes[n].add(seams[n].from), boxes[n].add(seams[n].to);
        const Lists seams_of(shapes.face_count, [&](auto add) {
            for (int n = 0; n < count; ++n) {
                const auto [a, b] = seams[n].faces;
                add(a, n);
                if (!seams[n].is_fold && a != b) add(b, n);
            }
        });
        for (int n = 0; n < count; ++n) {
            watch.tick();
            const Seam& seam = seams[n];
            const int a = seam.faces[0], b = seam.faces[1];
            overlaps.for_each_partner(a, [&](int c) {
                // A face that lies across a seam is on the same side of both of the seam's faces.
                if (a != b && c != b && enters(seam, boxes[n], c)) add_twins(a, c, b, c);
                for (const int m : seams_of[c]) {
                    const bool is_due = seam.is_fold == seams[m].is_fold ? m > n : seam.is_fold;
                    if (is_due && boxes[n].meets(boxes[m], tolerance) && run_together(seam, seams[m]))
                        add_along(seam, seams[m], c);
                }
            });
        }
    }

    bool enters(const Seam& seam, const Box& box, int face) const {
        for (const int n : shapes.pieces_of[face]) {
            const Piece& piece = shapes.pieces[n];
            if (piece.box.meets(box) && piece.is_entered(seam.from, seam.to, tolerance)) return true;
        }
        return false;
    }

    bool run_together(const Seam& s, const Seam& t) const {
        const Point way = s.to - s.from, p = t.from - s.from, q = t.to - s.from;
        const double squared = dot(way, way), slack = tolerance * std::sqrt(squared);
        // Along and across `s`, times its length.
        const double u = dot(way, p), v = dot(way, q), g = cross(way, p), h = cross(way, q);
        const double first = std::max(0.0, std::min(u, v)), last = std::min(squared, std::max(u, v));
        if (last - first <= LEAST_RUN * slack) return false;
        const double slope = (h - g) / (v - u);
        return std::abs(g + slope * (first - u)) <= slack && std::abs(g + slope * (last - u)) <= slack;
    }

    // `met` is the face by which `t` was found.
    void add_along(const Seam& s, const Seam& t, int met) {
        const bool same_way = dot(s.to - s.from, t.to - t.from) > 0;
        const auto [a, b] = s.faces;
        const int c = t.faces[!same_way], d = t.faces[same_way];
        if (t.is_fold) {
            // Two tacos nest or lie apart: c is between a and b just when d is.
            const std::array<Literal, 4> quartet{
                overlaps.above(a, c), overlaps.above(b, c), overlaps.above(a, d), overlaps.above(b, d)};
            if (same_way && *std::min_element(quartet.begin(), quartet.end()) != NO_LITERAL) quartets.push_back(quartet);
        } else if (met == c) {
            add_twins(a, c, b, s.is_fold ? c : d);
        }
    }

    // a is above b just when c is above d.
    void add_twins(int a, int b, int c, int d) {
        const Literal p = overlaps.above(a, b), q = overlaps.above(c, d);
        if (p != NO_LITERAL && q != NO_LITERAL && p != q) twins.push_back({p, q});
    }
};

}  // namespace layers
