// creaselab_kernels._layers: the order of the layers of a flat-folded sheet.
#include "checked_arrays.h"
#include "circuit.h"
#include "search.h"
#include "stacks.h"

using namespace layers;
using host::Array;
using host::require;
using host::to_numpy;

namespace {

using Indices = Array<const int, -1>;
using Pairs = Array<const int, -1, 2>;

// The watch must not outlive `poll`.
Watch watch_of(const nb::callable& poll, double seconds = ENDLESS) {
    return Watch([&poll] { nb::gil_scoped_acquire locked; poll(); }, seconds);
}

template <class Work>
auto unlocked(Work work) {
    nb::gil_scoped_release released;
    return work();
}

void make_shapes(
    Shapes* shapes, int face_count, const Array<const double, -1, 2>& points, const Indices& starts, const Indices& faces,
    double least_depth, const nb::callable& poll
) {
    require(face_count >= 0 && starts.size() == faces.size() + 1, "there must be one more start than pieces");
    host::require_finite(points, "points");
    host::require_indices(starts, points.shape(0) + 1, "starts");
    host::require_indices(faces, face_count, "faces");
    Watch watch = watch_of(poll);
    unlocked([&] {
        std::vector<Piece> pieces;
        for (std::size_t n = 0; n < faces.size(); ++n) {
            Polygon corners;
            for (int k = starts(n); k < starts(n + 1); ++k) corners.push_back({points(k, 0), points(k, 1)});
            if (Piece piece(faces(n), corners); !piece.corners.empty()) pieces.push_back(std::move(piece));
        }
        new (shapes) Shapes(face_count, std::move(pieces), least_depth, watch);
    });
}

void make_rules(
    Rules* rules, const Shapes& shapes, const Array<const double, -1, 4>& ends, const Pairs& faces,
    const Array<const bool, -1>& folds, double tolerance, const nb::callable& poll
) {
    require(ends.shape(0) == faces.shape(0) && folds.size() == faces.shape(0), "each seam needs ends, faces and a kind");
    require(tolerance > 0, "the tolerance must be positive");
    host::require_finite(ends, "ends");
    host::require_indices(faces, shapes.face_count, "faces");
    std::vector<Seam> seams;
    for (std::size_t n = 0; n < folds.size(); ++n) {
        require(!folds(n) || faces(n, 0) != faces(n, 1), "a fold needs two faces");
        seams.push_back({{ends(n, 0), ends(n, 1)}, {ends(n, 2), ends(n, 3)}, {faces(n, 0), faces(n, 1)}, folds(n)});
    }
    Watch watch = watch_of(poll);
    unlocked([&] { new (rules) Rules(shapes, seams, tolerance, watch); });
}

std::vector<Literal> literals_in(const Rules& rules, const Indices& given) {
    host::require_indices(given, 2 * rules.overlaps.pairs.size(), "literals");
    return {given.data(), given.data() + given.size()};
}

nb::object literals_of(const Rules& rules, const Pairs& pairs) {
    host::require_indices(pairs, rules.shapes.face_count, "pairs");
    std::vector<Literal> literals;
    for (std::size_t n = 0; n < pairs.shape(0); ++n) literals.push_back(rules.overlaps.above(pairs(n, 0), pairs(n, 1)));
    return to_numpy(std::move(literals));
}

nb::object faces_of(const Rules& rules, const Indices& given) {
    std::vector<int> faces;
    for (const Literal literal : literals_in(rules, given))
        faces.push_back(rules.overlaps.upper(literal)), faces.push_back(rules.overlaps.lower(literal));
    return to_numpy(std::move(faces));
}

nb::tuple solve(const Rules& rules, const Indices& given, double seconds, const nb::callable& poll) {
    const std::vector<Literal> literals = literals_in(rules, given);
    Watch watch = watch_of(poll, seconds);
    Search search(rules, watch, false);
    const Verdict verdict = unlocked([&] { return search.run(literals); });
    std::vector<Literal> state(verdict == Verdict::found ? rules.overlaps.pairs.size() : 0);
    for (std::size_t pair = 0; pair < state.size(); ++pair) state[pair] = 2 * pair + !search.orders.holds(2 * pair);
    const nb::object answer = verdict == Verdict::undecided ? nb::none() : nb::cast(verdict == Verdict::found);
    return nb::make_tuple(answer, to_numpy(std::move(state)), search.clashes);
}

nb::tuple blame(const Rules& rules, const Indices& given, double seconds, const nb::callable& poll) {
    const std::vector<Literal> literals = literals_in(rules, given);
    Watch watch = watch_of(poll, seconds);
    Blame found = unlocked([&] { return explain(rules, literals, watch); });
    return nb::make_tuple(to_numpy(std::move(found.given)), to_numpy(std::move(found.pairs)));
}

nb::object compile(const Rules& rules, const Indices& given, const Indices& first, double seconds, const nb::callable& poll) {
    const std::vector<Literal> literals = literals_in(rules, given), state = literals_in(rules, first);
    require(state.size() == rules.overlaps.pairs.size(), "the first state needs a literal for each pair");
    Watch watch = watch_of(poll, seconds);
    std::optional<Circuit> circuit = unlocked([&]() -> std::optional<Circuit> {
        Orders orders(rules, watch);
        for (const Literal literal : literals) orders.set(literal);
        while (!orders.has_clashed() && orders.step()) {}
        require(!orders.has_clashed(), "the given literals have no state");
        const std::optional<Residue> residue = ResidueFinder(orders, watch).find();
        if (!residue) return std::nullopt;
        std::vector<Literal> preferred;
        for (const int pair : residue->pairs) preferred.push_back(2 * preferred.size() + (state[pair] & 1));
        std::optional<Circuit> compiled = Compiler(*residue, preferred, watch).compile();
        if (!compiled) return std::nullopt;
        for (Literal& literal : compiled->literals)
            if (literal != NO_LITERAL) literal = 2 * residue->pairs[literal / 2] + (literal & 1);
        return compiled;
    });
    if (!circuit) return nb::none();
    return nb::make_tuple(
        to_numpy(std::move(circuit->literals)), to_numpy(std::move(circuit->branch_starts)),
        to_numpy(std::move(circuit->branch_gates))
    );
}

nb::tuple stacks(const Rules& rules, const Indices& given, const Array<const double, -1, 2>& points, const nb::callable& poll) {
    const std::vector<Literal> state = literals_in(rules, given);
    require(state.empty() || state.size() == rules.overlaps.pairs.size(), "a state needs a literal for each pair");
    Watch watch = watch_of(poll);
    std::vector<long long> starts{0};
    std::vector<int> faces;
    unlocked([&] {
        for (std::size_t n = 0; n < points.shape(0); ++n) {
            watch.tick();
            const std::vector<int> stack = stack_at(rules, state, {points(n, 0), points(n, 1)});
            faces.insert(faces.end(), stack.begin(), stack.end());
            starts.push_back(faces.size());
        }
    });
    return nb::make_tuple(to_numpy(std::move(starts)), to_numpy(std::move(faces)));
}

}  // namespace

NB_MODULE(_layers, module) {
    nb::class_<Shapes>(module, "Shapes")
        .def("__init__", &make_shapes)
        .def("depths", [](const Shapes& shapes) { return to_numpy(std::vector<float>(shapes.depths)); });
    nb::class_<Rules>(module, "Rules")
        .def("__init__", &make_rules, nb::keep_alive<1, 2>())
        .def_prop_ro("pair_count", [](const Rules& rules) { return rules.overlaps.pairs.size(); })
        .def("literals", &literals_of)
        .def("faces", &faces_of)
        .def("solve", &solve)
        .def("blame", &blame)
        .def("compile", &compile)
        .def("stacks", &stacks);
}
