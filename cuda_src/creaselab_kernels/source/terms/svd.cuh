// The rotation-variant singular value decomposition of a 3 x 3 matrix: F = U S V^T with U and V proper
// rotations, so that an inverted F has a negative last stretch. One-sided Jacobi rotations, with no branch.
#pragma once

template <class Scalar>
struct RotationVariantSvd {
    using Real = Lanes<Scalar>;
    using Vector = Vec3<Real>;
    static constexpr int sweeps = sizeof(Scalar) == 4 ? 4 : 5;

    Vector u[3], v[3];  // columns
    Real stretch[3];    // falling in size

    DEVICE explicit RotationVariantSvd(const Vector* columns) {
        const Real zero(0), one(1);
        v[0] = {one, zero, zero};
        v[1] = {zero, one, zero};
        v[2] = {zero, zero, one};
        Vector stretched[] = {columns[0], columns[1], columns[2]};
        ROLLED for (int sweep = 0; sweep < sweeps; ++sweep) {
            square_up(stretched, 0, 1);
            square_up(stretched, 0, 2);
            square_up(stretched, 1, 2);
        }
        u[0] = unit(stretched[0]);
        u[1] = unit_across(u[0], stretched[1]);
        u[2] = cross(u[0], u[1]);
        UNROLL for (int n = 0; n < 3; ++n) stretch[n] = dot(u[n], stretched[n]);
    }

  private:
    // Turns two columns of F V until they are at right angles, with the longer one first.
    DEVICE void square_up(Vector* stretched, int i, int j) {
        const Real excess = dot(stretched[i], stretched[i]) - dot(stretched[j], stretched[j]);
        const Real overlap = Real(2) * dot(stretched[i], stretched[j]);
        const Real squared = excess * excess + overlap * overlap;
        const Real far = select(squared > Real(vanishing), larger(excess, -excess) + square_root(squared), Real(1));
        const Real scale = reciprocal(square_root(far * far + overlap * overlap));
        const auto swapped = Real(0) > excess;
        const Real cosine = scale * select(swapped, overlap, far), sine = scale * select(swapped, far, overlap);
        turn(stretched[i], stretched[j], cosine, sine);
        turn(v[i], v[j], cosine, sine);
    }

    DEVICE static void turn(Vector& a, Vector& b, Real cosine, Real sine) {
        const Vector turned = cosine * a + sine * b;
        b = cosine * b - sine * a;
        a = turned;
    }
};
