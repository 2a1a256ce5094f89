// The term TERM, from TERM_HEADER, with every pass over its elements, in namespace BUILD.
#include "prelude.h"

namespace BUILD {

#include "platform.h"
#include "source/passes.cuh"
#include "term.h"
#include TERM_HEADER

// An element's Hessian, for factorising. Only the CPU does this.
template <class Term, class = void>
struct ElementHessian {
    Corners<Term> column[Term::arity][3];

    DEVICE ElementHessian(const Term& term, const Corners<Term>& x, bool exact) {
        const Element<Term> element(term, x);
        ROLLED for (int c = 0; c < Term::arity; ++c) {
            UNROLL for (int axis = 0; axis < 3; ++axis) column[c][axis] = element.column(c, axis);
        }
        if (!exact) return;
        ROLLED for (int n = 0; n < 3 * Term::arity; ++n) {
            Corners<Term>& sum = column[n / 3][n % 3];
            sum = sum + element.remainder(unit_motion<Term>(n / 3, n % 3));
        }
    }

    DEVICE void add_block(int row, int other, int lane, double* block) const {
        UNROLL for (int axis = 0; axis < 3; ++axis) {
            const auto& entries = column[row][axis].at[other];
            block[3 * axis] += entries.x.lanes[lane];
            block[3 * axis + 1] += entries.y.lanes[lane];
            block[3 * axis + 2] += entries.z.lanes[lane];
        }
    }
};

// A term that acts on each axis alone, and alike, gives one number for a block: its `coupling`.
template <class Term>
struct ElementHessian<Term, decltype(void(&Term::coupling))> {
    typename Term::Real coupling[Term::arity][Term::arity];

    DEVICE ElementHessian(const Term& term, const Corners<Term>&, bool) {
        ROLLED for (int a = 0; a < Term::arity; ++a) {
            for (int b = a; b < Term::arity; ++b) coupling[a][b] = coupling[b][a] = term.coupling(a, b);
        }
    }

    DEVICE void add_block(int row, int other, int lane, double* block) const {
        UNROLL for (int axis = 0; axis < 3; ++axis) block[4 * axis] += coupling[row][other].lanes[lane];
    }
};

template <class Term>
DEVICE void assemble_rows(const Rows<double> rows, Assembly& assembly) {
    const int* next = assembly.destinations;
    rows.for_each<Term>([&](const Term& term, const Source<double>&, int) ALWAYS_INLINE {
        const ElementHessian<Term> hessian(term, corners_of(term, assembly.positions), assembly.exact);
        ROLLED for (int lane = 0; lane < lane_count<double>; ++lane) {
            for (int a = 0; a < Term::arity; ++a) {
                for (int b = a; b < Term::arity; ++b) {
                    const int destination = *next++;
                    if (destination < 0) continue;
                    double* const block = assembly.blocks + 9LL * (destination >> 1);
                    const int row = destination & 1 ? b : a;
                    hessian.add_block(row, a + b - row, lane, block);
                    // Two corners can be one vertex, and their block is then on the diagonal both ways round.
                    if (a != b && term.vertex[a][lane] == term.vertex[b][lane]) hessian.add_block(b, a, lane, block);
                }
            }
        }
    });
    assembly.destinations = next;
}

#define DEFINE_TERM(Term) \
    DECLARE_TERM(Term) \
    using Compiled = Compiled##Term; \
    const TermShape Compiled::shape{#Term, Term<float>::arity, Term<float>::unwraps, only_moves<Term<float>>};
#define DEFINE_EXPANDED(Term) DEFINE_TERM(Term)
DEFINE_EXPANDED(TERM)

template <class Scalar, class Pass>
int Compiled::scatter(const Rows<Scalar>& rows, const Pass& pass, Four<Scalar>* slots) {
    return scatter_rows<TERM<Scalar>>(rows, pass, slots);
}

#define COMPILE_PASS(Scalar, Pass) template int Compiled::scatter(const Rows<Scalar>&, const Pass&, Four<Scalar>*);
FOR_EACH_PASS(COMPILE_PASS)

void Compiled::assemble(const Rows<double>& rows, Assembly& assembly) {
    if constexpr (!only_moves<TERM<double>>) assemble_rows<TERM<double>>(rows, assembly);
}

}  // namespace BUILD
