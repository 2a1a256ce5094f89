// Convex polygons in the plane.
#pragma once
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace layers {

constexpr double ENDLESS = std::numeric_limits<double>::infinity();

struct Point {
    double x, y;
};
inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
inline Point operator*(double t, Point a) { return {t * a.x, t * a.y}; }
inline double dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
inline double cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }

using Polygon = std::vector<Point>;

struct Box {
    Point low{ENDLESS, ENDLESS}, high{-ENDLESS, -ENDLESS};

    void add(Point p) {
        low = {std::min(low.x, p.x), std::min(low.y, p.y)};
        high = {std::max(high.x, p.x), std::max(high.y, p.y)};
    }
    bool meets(const Box& other, double margin = 0) const {
        return (low.x < other.high.x + margin) & (other.low.x < high.x + margin) &
               (low.y < other.high.y + margin) & (other.low.y < high.y + margin);
    }
};

// What lies to the left of a directed line.
struct HalfPlane {
    Point inward;
    double offset;

    HalfPlane(Point from, Point to) {
        const Point way = to - from;
        inward = (1 / std::sqrt(dot(way, way))) * Point{-way.y, way.x};
        offset = dot(inward, from);
    }
    double depth(Point p) const { return dot(inward, p) - offset; }
};

// Andrew's monotone chain; counterclockwise. Corners that turn by rounding error alone are left out.
inline Polygon convex_hull(Polygon points) {
    constexpr double LEAST_TURN = 1e-15;
    if (points.size() < 3) return {};
    std::sort(points.begin(), points.end(), [](Point a, Point b) { return a.x < b.x || (a.x == b.x && a.y < b.y); });
    Polygon hull;
    for (int half = 0; half < 2; ++half) {
        const std::size_t floor = hull.size() + 2;
        for (const Point p : points) {
            while (hull.size() >= floor && cross(hull.back() - hull.end()[-2], p - hull.back()) <= 0) hull.pop_back();
            hull.push_back(p);
        }
        hull.pop_back();
        std::reverse(points.begin(), points.end());
    }
    for (std::size_t n = hull.size(); n-- > 0 && hull.size() >= 3;) {
        const Point before = hull[(n + hull.size() - 1) % hull.size()], after = hull[(n + 1) % hull.size()];
        if (cross(hull[n] - before, after - hull[n]) < LEAST_TURN) hull.erase(hull.begin() + n);
    }
    return hull.size() < 3 ? Polygon{} : hull;
}

// Cuts polygons down, without allocating each time.
class Clipper {
public:
    // Keeps what lies deeper than `margin` inside every side. Says whether anything is left.
    bool clip(Polygon& polygon, const std::vector<HalfPlane>& sides, double margin) {
        for (const HalfPlane& side : sides) {
            if (polygon.empty()) break;
            kept.clear();
            Point last = polygon.back();
            double last_depth = side.depth(last) - margin;
            for (const Point p : polygon) {
                const double depth = side.depth(p) - margin;
                if ((depth > 0) != (last_depth > 0)) kept.push_back(last + last_depth / (last_depth - depth) * (p - last));
                if (depth > 0) kept.push_back(p);
                last = p, last_depth = depth;
            }
            polygon.swap(kept);
        }
        return !polygon.empty();
    }

private:
    Polygon kept;
};

// A convex face, or a convex part of a face.
struct Piece {
    int face;
    Polygon corners;
    std::vector<HalfPlane> sides;
    Box box;

    Piece(int face, const Polygon& points) : face(face), corners(convex_hull(points)) {
        for (std::size_t n = 0; n < corners.size(); ++n) {
            sides.emplace_back(corners[n], corners[(n + 1) % corners.size()]);
            box.add(corners[n]);
        }
    }

    // How far the points reach past the side that they pass least; not above 0 if a side keeps them out.
    double reach_of(const Polygon& points) const {
        double least = ENDLESS;
        for (const HalfPlane& side : sides) {
            double most = -ENDLESS;
            for (const Point p : points) most = std::max(most, side.depth(p));
            least = std::min(least, most);
            if (least <= 0) break;
        }
        return least;
    }

    // Whether any of the segment lies deeper than `margin` inside.
    bool is_entered(Point from, Point to, double margin) const {
        double first = 0, last = 1;
        for (const HalfPlane& side : sides) {
            const double a = side.depth(from) - margin, b = side.depth(to) - margin;
            if (a <= 0 && b <= 0) return false;
            if (a < 0) first = std::max(first, a / (a - b));
            if (b < 0) last = std::min(last, a / (a - b));
        }
        return first < last;
    }
};

}  // namespace layers
