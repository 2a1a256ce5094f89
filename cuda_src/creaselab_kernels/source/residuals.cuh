// An element whose energy is the sum of stiffness x residual^2 / 2. Its term evaluates the residuals r and
// their Jacobian J, and the solvers' Hessian is Gauss and Newton's, J^T K J.
#pragma once

// A number for each of an element's residuals.
template <class Term, class Number = typename Term::Real>
struct Residuals {
    Number of[Term::residuals];
};

template <class Term, class Number = typename Term::Real>
struct Linearised {
    Residuals<Term, Number> residual;
    Vec3<Number> jacobian[Term::residuals][Term::arity];

    DEVICE Linearised(const Term& term, const Corners<Term, Number>& x) {
        term.evaluate(x.at, residual.of, jacobian);
    }

    // J v: how the residuals change along a motion.
    DEVICE Residuals<Term, Number> rates(const Corners<Term, Number>& motion) const {
        Residuals<Term, Number> rate;
        UNROLL for (int r = 0; r < Term::residuals; ++r) {
            rate.of[r] = dot(jacobian[r][0], motion.at[0]);
            UNROLL for (int c = 1; c < Term::arity; ++c) {
                rate.of[r] = rate.of[r] + dot(jacobian[r][c], motion.at[c]);
            }
        }
        return rate;
    }

    // J^T s: what stresses on the residuals come to at the vertices.
    template <class Stress>
    DEVICE Corners<Term, Number> spread(const Residuals<Term, Stress>& stress) const {
        Corners<Term, Number> sum;
        UNROLL for (int c = 0; c < Term::arity; ++c) {
            sum.at[c] = stress.of[0] * jacobian[0][c];
            UNROLL for (int r = 1; r < Term::residuals; ++r) {
                sum.at[c] = sum.at[c] + stress.of[r] * jacobian[r][c];
            }
        }
        return sum;
    }
};

template <class Term>
class SquaredResiduals {
    using Real = typename Term::Real;
    const Term& term;
    const Corners<Term> x;
    const Linearised<Term> here;

    DEVICE Residuals<Term> stresses(Residuals<Term> strain) const {
        UNROLL for (int r = 0; r < Term::residuals; ++r) strain.of[r] = term.stiffness[r] * strain.of[r];
        return strain;
    }

  public:
    DEVICE SquaredResiduals(const Term& of, const Corners<Term>& at) : term(of), x(at), here(of, at) {}

    DEVICE Real energy() const {
        const Real* const strain = here.residual.of;
        Real sum = 0;
        UNROLL for (int r = 0; r < Term::residuals; ++r) sum = sum + term.stiffness[r] * strain[r] * strain[r];
        return Real(0.5) * sum;
    }

    DEVICE Corners<Term> gradient() const { return here.spread(stresses(here.residual)); }

    DEVICE Corners<Term> damped_gradient(const Corners<Term>& velocities) const {
        Residuals<Term> stress = stresses(here.residual);
        const Residuals<Term> rate = here.rates(velocities);
        UNROLL for (int r = 0; r < Term::residuals; ++r) stress.of[r] = stress.of[r] + term.damping * rate.of[r];
        return here.spread(stress);
    }

    DEVICE Real angle() const { return term.angle(here.residual.of); }

    DEVICE Corners<Term> product(const Corners<Term>& motion) const { return here.spread(stresses(here.rates(motion))); }

    DEVICE Corners<Term> column(int corner, int axis) const {
        Residuals<Term> along;
        UNROLL for (int r = 0; r < Term::residuals; ++r) {
            const Vec3<Real>& row = here.jacobian[r][corner];
            along.of[r] = axis == 0 ? row.x : axis == 1 ? row.y : row.z;
        }
        return here.spread(stresses(along));
    }

    DEVICE DiagonalBlock<Real> diagonal(int corner) const {
        DiagonalBlock<Real> block{};
        UNROLL for (int r = 0; r < Term::residuals; ++r) {
            const Vec3<Real> j = here.jacobian[r][corner];
            block.on = block.on + term.stiffness[r] * Vec3<Real>{j.x * j.x, j.y * j.y, j.z * j.z};
            block.off = block.off + term.stiffness[r] * Vec3<Real>{j.y * j.z, j.z * j.x, j.x * j.y};
        }
        return block;
    }

    // How the stresses' directions turn along the motion.
    DEVICE Corners<Term> remainder(const Corners<Term>& motion) const {
        using Number = Dual<Real>;
        Corners<Term, Number> path;
        UNROLL for (int c = 0; c < Term::arity; ++c) path.at[c] = moving(x.at[c], motion.at[c]);
        const Corners<Term, Number> turned = Linearised<Term, Number>(term, path).spread(stresses(here.residual));
        Corners<Term> change;
        UNROLL for (int c = 0; c < Term::arity; ++c) change.at[c] = slope_of(turned.at[c]);
        return change;
    }

    // J^T K (r(x + step) - r - J step).
    DEVICE Corners<Term> unforeseen(const Corners<Term>& step, bool) const {
        const Residuals<Term> after = Linearised<Term>(term, x + step).residual;
        Residuals<Term> surprise = here.rates(step);
        UNROLL for (int r = 0; r < Term::residuals; ++r) surprise.of[r] = after.of[r] - here.residual.of[r] - surprise.of[r];
        return here.spread(stresses(surprise));
    }

    DEVICE Corners<Term> bounds() const {
        Corners<Term> bound{};
        UNROLL for (int r = 0; r < Term::residuals; ++r) {
            Real reach[Term::arity], total = 0;
            UNROLL for (int c = 0; c < Term::arity; ++c) {
                reach[c] = square_root(dot(here.jacobian[r][c], here.jacobian[r][c]));
                total = total + reach[c];
            }
            UNROLL for (int c = 0; c < Term::arity; ++c) {
                bound.at[c].x = bound.at[c].x + term.stiffness[r] * total * reach[c];
                if constexpr (Term::damped) bound.at[c].y = bound.at[c].y + term.damping * total * reach[c];
            }
        }
        return bound;
    }
};
