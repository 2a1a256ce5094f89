// One element's energy, gradient and Hessian, for any term.
#pragma once

// A vector for each of an element's vertices.
template <class Term, class Number = typename Term::Real>
struct Corners {
    Vec3<Number> at[Term::arity];
};

template <class Term, class Scalar>
DEVICE Corners<Term> corners_of(const Term& term, const Four<Scalar>* vectors) {
    Corners<Term> corners;
    UNROLL for (int c = 0; c < Term::arity; ++c) corners.at[c] = fetch(vectors, term.vertex[c]);
    return corners;
}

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
DEVICE Residuals<Term> stresses(const Term& term, Residuals<Term> strain) {
    UNROLL for (int r = 0; r < Term::residuals; ++r) strain.of[r] = term.stiffness[r] * strain.of[r];
    return strain;
}

template <class Term>
DEVICE typename Term::Real energy(const Term& term, const Residuals<Term>& strain) {
    typename Term::Real sum = 0;
    UNROLL for (int r = 0; r < Term::residuals; ++r) sum = sum + term.stiffness[r] * strain.of[r] * strain.of[r];
    return typename Term::Real(0.5) * sum;
}

// The Hessian is J^T K J plus this part, times a motion: how the stresses' directions turn along it.
template <class Term>
DEVICE Corners<Term> stress_turning(
    const Term& term, const Corners<Term>& x, const Residuals<Term>& stress, const Corners<Term>& motion
) {
    using Number = Dual<typename Term::Real>;
    Corners<Term, Number> path;
    UNROLL for (int c = 0; c < Term::arity; ++c) path.at[c] = moving(x.at[c], motion.at[c]);
    const Corners<Term, Number> gradient = Linearised<Term, Number>(term, path).spread(stress);
    Corners<Term> change;
    UNROLL for (int c = 0; c < Term::arity; ++c) change.at[c] = slope_of(gradient.at[c]);
    return change;
}
