// Origami Simulator's model (Ghassaei, Demaine and Gershenfeld 2018) in plain scalar C++.
// Each element is visited once a step and adds its forces to its vertices. Every mass is 1.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ctime>
#include <vector>

namespace {

constexpr double axial_stiffness = 20, crease_stiffness = 0.7, corner_stiffness = 0.2;
constexpr double damping_share = 0.9, step_share = 0.032;
constexpr int check_interval = 100, quiet_checks_needed = 3;
constexpr double quiet_distance = 1e-4;
constexpr double collapsed_length = 1e-6;  // An element this thin has no direction to push in.
constexpr double full_turn = 6.283185307179586;

struct Vec {
    double x, y, z;
};
Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
Vec operator*(double s, Vec a) { return {s * a.x, s * a.y, s * a.z}; }
void operator+=(Vec& a, Vec b) { a = a + b; }
void operator-=(Vec& a, Vec b) { a = a - b; }
double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Vec cross(Vec a, Vec b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
double norm(Vec a) { return std::sqrt(dot(a, a)); }
double arc_cosine(double cosine) { return std::acos(std::clamp(cosine, -1.0, 1.0)); }

struct Beam {
    int i, j;
    double rest, stiffness, damping;
};

struct Face {
    int a, b, c;
    double rest_a, rest_b;
    Vec normal;
    double twice_area;
};

struct Hinge {
    int i, j, left_tip, right_tip, left, right;
    double stiffness, target, angle;
};

struct Model {
    std::vector<Vec> position, velocity, force;
    std::vector<Beam> beams;
    std::vector<Face> faces;
    std::vector<Hinge> hinges;
    double dt;

    void stretch() {
        for (const Beam& beam : beams) {
            Vec along = position[beam.j] - position[beam.i];
            double length = std::max(norm(along), collapsed_length);
            Vec pull = beam.stiffness * (1 - beam.rest / length) * along +
                       beam.damping * (velocity[beam.j] - velocity[beam.i]);
            force[beam.i] += pull;
            force[beam.j] -= pull;
        }
    }

    // Also leaves the normals and areas that `bend` needs.
    void shear() {
        for (Face& face : faces) {
            Vec ab = position[face.b] - position[face.a], bc = position[face.c] - position[face.b];
            Vec ca = position[face.a] - position[face.c];
            Vec normal = cross(ab, bc);
            face.twice_area = norm(normal);
            if (face.twice_area < collapsed_length * collapsed_length) continue;
            face.normal = (1 / face.twice_area) * normal;
            double over_ab = 1 / norm(ab), over_bc = 1 / norm(bc), over_ca = 1 / norm(ca);
            double at_a = corner_stiffness * (face.rest_a - arc_cosine(-dot(ab, ca) * over_ab * over_ca));
            double at_b = corner_stiffness * (face.rest_b - arc_cosine(-dot(ab, bc) * over_ab * over_bc));
            double at_c = -at_a - at_b;  // The three angles always sum to the same.
            Vec turn_ab = (at_b - at_a) * over_ab * over_ab * cross(face.normal, ab);
            Vec turn_bc = (at_c - at_b) * over_bc * over_bc * cross(face.normal, bc);
            Vec turn_ca = (at_a - at_c) * over_ca * over_ca * cross(face.normal, ca);
            force[face.a] += turn_ca - turn_ab;
            force[face.b] += turn_ab - turn_bc;
            force[face.c] += turn_bc - turn_ca;
        }
    }

    void bend() {
        for (Hinge& hinge : hinges) {
            const Face &left = faces[hinge.left], &right = faces[hinge.right];
            Vec start = position[hinge.i], axis = position[hinge.j] - start;
            double length = norm(axis);
            if (std::min(left.twice_area, right.twice_area) <= collapsed_length * length) continue;
            double over_length = 1 / length;
            double angle = std::atan2(dot(cross(right.normal, left.normal), axis) * over_length,
                                      dot(left.normal, right.normal));
            while (angle - hinge.angle > full_turn / 2) angle -= full_turn;
            while (hinge.angle - angle > full_turn / 2) angle += full_turn;
            hinge.angle = angle;
            double moment = hinge.stiffness * (hinge.target - angle) * length;
            Vec on_left = moment / left.twice_area * left.normal;
            Vec on_right = moment / right.twice_area * right.normal;
            double left_foot = dot(position[hinge.left_tip] - start, axis) * over_length * over_length;
            double right_foot = dot(position[hinge.right_tip] - start, axis) * over_length * over_length;
            force[hinge.left_tip] += on_left;
            force[hinge.right_tip] += on_right;
            force[hinge.i] -= (1 - left_foot) * on_left + (1 - right_foot) * on_right;
            force[hinge.j] -= left_foot * on_left + right_foot * on_right;
        }
    }

    void step() {
        stretch();
        shear();
        bend();
        for (size_t v = 0; v < position.size(); ++v) {
            velocity[v] += dt * force[v];
            position[v] += dt * velocity[v];
            force[v] = {};
        }
    }
};

}  // namespace

// Mirrored by `_Problem` in model.py, which checks the indices.
struct Problem {
    int32_t vertex_count, edge_count, triangle_count, hinge_count;
    double* positions;         // (x, y, z): flat going in, folded coming out
    const int32_t* edges;      // (i, j)
    const int32_t* triangles;  // (a, b, c), counterclockwise
    const int32_t* hinges;     // (i, j, left tip, right tip, left triangle, right triangle)
    const double* targets;     // radians, one for each hinge
    int32_t step_limit, stop_when_settled;
    int32_t steps, settled;
    double cpu_seconds;
};

static Model build(const Problem& problem) {
    Model model;
    std::vector<Vec>& x = model.position;
    for (int v = 0; v < problem.vertex_count; ++v) {
        const double* row = problem.positions + 3 * v;
        x.push_back({row[0], row[1], row[2]});
    }
    model.velocity = model.force = std::vector<Vec>(x.size());
    double shortest = INFINITY;
    for (int e = 0; e < problem.edge_count; ++e) {
        int i = problem.edges[2 * e], j = problem.edges[2 * e + 1];
        double rest = norm(x[j] - x[i]), stiffness = axial_stiffness / rest;
        model.beams.push_back({i, j, rest, stiffness, damping_share * std::sqrt(stiffness)});
        shortest = std::min(shortest, rest);
    }
    model.dt = step_share * std::sqrt(shortest);
    auto corner = [&](int at, int p, int q) {
        Vec u = x[p] - x[at], v = x[q] - x[at];
        return arc_cosine(dot(u, v) / (norm(u) * norm(v)));
    };
    for (int t = 0; t < problem.triangle_count; ++t) {
        int a = problem.triangles[3 * t], b = problem.triangles[3 * t + 1], c = problem.triangles[3 * t + 2];
        model.faces.push_back({a, b, c, corner(a, b, c), corner(b, c, a), {0, 0, 1}, 0});
    }
    for (int h = 0; h < problem.hinge_count; ++h) {
        const int32_t* row = problem.hinges + 6 * h;
        double stiffness = crease_stiffness * norm(x[row[1]] - x[row[0]]);
        model.hinges.push_back({row[0], row[1], row[2], row[3], row[4], row[5], stiffness, problem.targets[h], 0});
    }
    return model;
}

extern "C" void simulate(Problem* problem) {
    Model model = build(*problem);
    std::vector<Vec> checked = model.position;
    int steps = 0, quiet_checks = 0;
    std::clock_t start = std::clock();
    while (steps < problem->step_limit && quiet_checks < quiet_checks_needed) {
        model.step();
        if (++steps % check_interval != 0 || !problem->stop_when_settled) continue;
        bool quiet = true;
        for (size_t v = 0; v < checked.size() && quiet; ++v)
            quiet = norm(model.position[v] - checked[v]) <= quiet_distance;
        quiet_checks = quiet ? quiet_checks + 1 : 0;
        checked = model.position;
    }
    problem->cpu_seconds = double(std::clock() - start) / CLOCKS_PER_SEC;
    problem->steps = steps;
    problem->settled = quiet_checks == quiet_checks_needed;
    double* out = problem->positions;
    for (Vec point : model.position) *out++ = point.x, *out++ = point.y, *out++ = point.z;
}
