// An element whose energy is stiffness x |F - P(F)|^2 / 2. F is a few vectors, each a weighted sum of the
// corners, and P is the nearest value that the term allows. Since P is nearest, the stress is just F - P.
// The term's `Nearest` finds P, and gives the derivative of F - P: exact, or as the solvers are to use it.
#pragma once

// The columns of F.
template <class Real, int count>
struct Columns {
    Vec3<Real> of[count];

    friend DEVICE Columns operator-(Columns a, const Columns& b) {
        UNROLL for (int v = 0; v < count; ++v) a.of[v] = a.of[v] - b.of[v];
        return a;
    }
};

template <class Term>
class SquaredDistance {
    using Real = typename Term::Real;
    using Nearest = typename Term::Nearest;
    using Vectors = Columns<Real, Term::vectors>;
    const Term& term;
    const Corners<Term> x;
    const Vectors deformed;
    const Nearest nearest;

    DEVICE Vectors mapped(const Corners<Term>& corners) const { return term.map(corners.at); }

    DEVICE Corners<Term> spread(Vectors strain) const {
        UNROLL for (int v = 0; v < Term::vectors; ++v) strain.of[v] = term.stiffness * strain.of[v];
        Corners<Term> corners;
        term.map_back(strain, corners.at);
        return corners;
    }

  public:
    DEVICE SquaredDistance(const Term& of, const Corners<Term>& at)
        : term(of), x(at), deformed(mapped(at)), nearest(of, deformed) {}

    DEVICE Real energy() const {
        const Vectors strain = deformed - nearest.value;
        Real sum = 0;
        UNROLL for (int v = 0; v < Term::vectors; ++v) sum = sum + dot(strain.of[v], strain.of[v]);
        return Real(0.5) * term.stiffness * sum;
    }

    DEVICE Corners<Term> gradient() const { return spread(deformed - nearest.value); }

    DEVICE Corners<Term> product(const Corners<Term>& motion) const {
        return spread(nearest.tangent(term, mapped(motion), false));
    }

    DEVICE Corners<Term> column(int corner, int axis) const { return product(unit_motion<Term>(corner, axis)); }

    // With P held still, which bounds the true block and is all that a preconditioner needs.
    DEVICE DiagonalBlock<Real> diagonal(int corner) const {
        const Real entry = spread(mapped(unit_motion<Term>(corner, 0))).at[corner].x;
        return {{entry, entry, entry}, {}};
    }

    DEVICE Corners<Term> remainder(const Corners<Term>& motion) const {
        const Vectors change = mapped(motion);
        return spread(nearest.tangent(term, change, true) - nearest.tangent(term, change, false));
    }

    // The tangent at P itself keeps only what strains the element. That part is the same under any PSD strategy.
    DEVICE Corners<Term> unforeseen(const Corners<Term>& step, bool strain_only) const {
        const Vectors after = mapped(x + step);
        const Vectors change = (after - Nearest(term, after).value) - (deformed - nearest.value);
        const Vectors surprise = change - nearest.tangent(term, mapped(step), false);
        return spread(strain_only ? Nearest(term, nearest.value).tangent(term, surprise, true) : surprise);
    }

    // The tangent has no eigenvalue above 1.
    DEVICE Corners<Term> bounds() const {
        Corners<Term> bound{};
        UNROLL for (int c = 0; c < Term::arity; ++c) {
            const Corners<Term> row = spread(mapped(unit_motion<Term>(c, 0)));
            UNROLL for (int other = 0; other < Term::arity; ++other) {
                bound.at[c].x = bound.at[c].x + larger(row.at[other].x, -row.at[other].x);
            }
        }
        return bound;
    }
};
