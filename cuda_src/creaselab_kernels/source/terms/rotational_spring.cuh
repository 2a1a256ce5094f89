// A spring on the fold angle about an edge: E = k/2 (angle - target)^2, valley positive.
// On each side a moment arm reaches to a vertex, or to the middle of two. The torque acts there as a force,
// torque over distance, at right angles to the arm; the edge's ends take the reaction.
#pragma once

template <class Scalar, int ends_of_arm>
struct RotationalSpring {
    using Real = Lanes<Scalar>;
    static constexpr int arity = 2 + 2 * ends_of_arm, residuals = 1;
    static constexpr bool damped = true, unwraps = true;
    // An arm that a bent face swings onto its own crease counts as this share of its rest distance.
    static constexpr Scalar shortest_arm = Scalar(1e-3);
    static constexpr Scalar turn = Scalar(6.283185307179586);

    Index vertex[arity];
    Real stiffness[residuals], damping, target, last_angle, least_distance[2];

    RotationalSpring() = default;

    // Columns: (i, j, k, d); the left and the right (a, b, distance, spare); target angle at 100%.
    DEVICE explicit RotationalSpring(const Source<Scalar>& source) {
        const Row<Scalar> spring = source.packed(0), arms[] = {source.packed(1), source.packed(2)};
        vertex[0] = spring.index(0);
        vertex[1] = spring.index(1);
        UNROLL for (int side = 0; side < 2; ++side) {
            UNROLL for (int end = 0; end < ends_of_arm; ++end) vertex[tip(side, end)] = arms[side].index(end);
        }
        set(source, source.share(), spring.real(2), spring.real(3), arms[0].real(2), arms[1].real(2), source.real(3));
    }

    DEVICE void set(const Source<Scalar>& source, Real share, Real k, Real d, Real left, Real right, Real full_target) {
        stiffness[0] = share * k;
        damping = square_root(share) * d;
        least_distance[0] = shortest_arm * left;
        least_distance[1] = shortest_arm * right;
        target = source.drive.fraction * full_target;
        last_angle = source.last_angle();
    }

    DEVICE static int tip(int side, int end) { return 2 + side * ends_of_arm + end; }

    DEVICE Real angle(const Real* residual) const { return residual[0] + target; }

    template <class Number>
    DEVICE void evaluate(const Vec3<Number>* x, Number* residual, Vec3<Number> (*jacobian)[arity]) const {
        using Vector = Vec3<Number>;
        const auto arm_of = [&](int side) ALWAYS_INLINE {
            if constexpr (ends_of_arm == 1) return x[tip(side, 0)] - x[0];
            else return Real(0.5) * ((x[tip(side, 0)] - x[0]) + (x[tip(side, 1)] - x[0]));
        };
        const Vector edge = x[1] - x[0], arm[] = {arm_of(0), arm_of(1)};
        const Vector normal[] = {cross(edge, arm[0]), cross(arm[1], edge)};
        const Number squared = dot(edge, edge), length = square_root(squared);

        const Number wrapped = arctangent(length * dot(normal[0], arm[1]), dot(normal[0], normal[1]));
        const Real turns = nearest_whole((last_angle - value_of(wrapped)) * (1 / turn));
        residual[0] = wrapped + (turn * turns - target);

        Vector push[2];
        UNROLL for (int side = 0; side < 2; ++side) {
            const Number least = (least_distance[side] * least_distance[side]) * squared;
            push[side] = (length * reciprocal(larger(dot(normal[side], normal[side]), least))) * normal[side];
            UNROLL for (int end = 0; end < ends_of_arm; ++end) {
                jacobian[0][tip(side, end)] = ends_of_arm == 1 ? push[side] : Real(0.5) * push[side];
            }
        }
        const Number back = -reciprocal(squared);
        jacobian[0][1] = (back * dot(arm[0], edge)) * push[0] + (back * dot(arm[1], edge)) * push[1];
        jacobian[0][0] = -(push[0] + push[1] + jacobian[0][1]);
    }
};

template <class Scalar>
using VertexArmSpring = RotationalSpring<Scalar, 1>;
template <class Scalar>
using EdgeArmSpring = RotationalSpring<Scalar, 2>;
