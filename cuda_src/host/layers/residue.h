// What the rules still ask once propagation has ended, as plain clauses. Pairs that must agree become one variable,
// which leaves few distinct clauses where there were millions of triples.
#pragma once
#include <optional>
#include <utility>

#include "clauses.h"
#include "orders.h"

namespace layers {

struct Residue {
    std::vector<int> pairs;            // The one that stands for each variable.
    std::vector<ShortClause> clauses;  // In literals of the variables.
};

// The orders must have a completion. Each completion is one solution of the residue.
class ResidueFinder {
public:
    ResidueFinder(Orders& orders, Watch& watch) : orders(orders), overlaps(orders.overlaps), watch(watch) {}

    // Nothing, if it would take too long or too much memory.
    std::optional<Residue> find() {
        merge_twins();
        for (const auto& quartet : orders.rules.quartets) {
            if (is_too_much()) return std::nullopt;
            add_quartet(quartet);
        }
        std::size_t due = 0;
        for (std::size_t pair = 0; pair < overlaps.pairs.size(); ++pair) {
            if (!orders.is_open(2 * pair)) continue;
            if (is_too_much()) return std::nullopt;
            if (known.clauses.size() >= due) condense(), due = 2 * known.clauses.size() + FIRST_CONDENSING;
            add_triples(pair);
        }
        while (condense())
            if (watch.is_late()) return std::nullopt;
        return renumbered();
    }

private:
    static constexpr std::size_t MOST_CLAUSES = 8'000'000, FIRST_CONDENSING = 4000, CHECKS_PER_LOOK = 64;

    Orders& orders;
    const Overlaps& overlaps;
    Watch& watch;
    std::size_t checks = 0;
    std::vector<int> firsts;           // The first pair of each class of twins.
    std::vector<Literal> classes;      // What each open pair's even literal is, as a literal of a class.
    std::vector<Literal> equals;       // The lowest literal of a class that each one is known to equal.
    std::vector<std::uint8_t> truths;  // Of those lowest literals.
    bool has_settled = false;          // Whether any came to hold since the clauses were last condensed.
    ClauseSet known;

    bool is_too_much() {
        return (++checks % CHECKS_PER_LOOK == 0 && watch.is_late()) || known.clauses.size() > MOST_CLAUSES;
    }

    void merge_twins() {
        classes.assign(overlaps.pairs.size(), NO_LITERAL);
        for (std::size_t first = 0; first < classes.size(); ++first) {
            if (!orders.is_open(2 * first) || classes[first] != NO_LITERAL) continue;
            classes[first] = 2 * firsts.size();
            firsts.push_back(first);
            for (std::vector<int> stack{int(first)}; !stack.empty();) {
                const int pair = stack.back();
                stack.pop_back();
                for (const Literal twin : orders.rules.twins_of[pair]) {
                    if (classes[twin / 2] != NO_LITERAL) continue;
                    classes[twin / 2] = classes[pair] ^ (twin & 1);
                    stack.push_back(twin / 2);
                }
            }
        }
        truths.resize(2 * firsts.size());
        equals.resize(truths.size());
        std::iota(equals.begin(), equals.end(), 0);
    }

    // Adds a clause about classes, unless it is plain or known, or `applies()` says that it need not hold.
    template <class Applies>
    void add_clause(const ShortClause& given, Applies applies) {
        ShortClause clause{NO_LITERAL, NO_LITERAL, NO_LITERAL, NO_LITERAL};
        int count = 0;
        for (const Literal member : given) {
            if (member == NO_LITERAL) continue;
            const Literal literal = equals[member];
            if (truths[literal] || std::count(clause.begin(), clause.end(), literal ^ 1)) return;
            if (!truths[literal ^ 1] && !std::count(clause.begin(), clause.end(), literal)) clause[count++] = literal;
        }
        std::sort(clause.begin(), clause.end(), std::greater<>());
        if (!count || known.contains(clause) || !applies()) return;
        if (count == 1) {
            truths[clause[0]] = has_settled = true;
        } else {
            known.add(clause);
        }
    }

    // The same, for a clause about pairs.
    template <class Applies>
    void add_rule(ShortClause clause, Applies applies) {
        for (Literal& literal : clause) {
            if (literal == NO_LITERAL) continue;
            if (orders.holds(literal)) return;
            literal = orders.is_open(literal) ? classes[literal / 2] ^ (literal & 1) : NO_LITERAL;
        }
        add_clause(clause, applies);
    }

    void add_quartet(const std::array<Literal, 4>& q) {
        if (std::none_of(q.begin(), q.end(), [&](Literal literal) { return orders.is_open(literal); })) return;
        for (int odd = 0; odd < 16; ++odd) {
            if (!__builtin_parity(odd)) continue;
            add_rule({q[0] ^ (odd & 1), q[1] ^ (odd >> 1 & 1), q[2] ^ (odd >> 2 & 1), q[3] ^ (odd >> 3)}, [] { return true; });
        }
    }

    // A triple with one open pair would have settled it, so only those with two or three matter.
    void add_triples(int pair) {
        const int a = overlaps.pairs[pair][0], b = overlaps.pairs[pair][1];
        const auto is_ordered = [&](auto at) { return orders.above[at] | orders.below[at]; };
        overlaps.for_each_third(
            a, b, [&](auto i, auto j) { return overlaps.bits[i] & overlaps.bits[j] & ~(is_ordered(i) & is_ordered(j)); },
            [&](int c) {
                const Literal ab = 2 * pair, bc = overlaps.above(b, c), ca = overlaps.above(c, a);
                if ((orders.is_open(bc) && bc < ab) || (orders.is_open(ca) && ca < ab)) return;
                const auto share_patch = [&] { return orders.triples.share_patch(a, b, c); };
                add_rule({ab, bc, ca, NO_LITERAL}, share_patch);
                add_rule({ab ^ 1, bc ^ 1, ca ^ 1, NO_LITERAL}, share_patch);
            }
        );
    }

    // Merges the classes that the clauses make equal, and writes the clauses anew. False if nothing had changed.
    bool condense() {
        const std::vector<Literal> lowest = lowest_equals(equals.size(), known.clauses);
        bool changed = std::exchange(has_settled, false);
        for (Literal& literal : equals) {
            changed |= lowest[literal] != literal;
            truths[lowest[literal]] |= truths[literal];
            literal = lowest[literal];
        }
        if (!changed) return false;
        const ClauseSet old = std::exchange(known, {});
        for (const ShortClause& clause : old.clauses) add_clause(clause, [] { return true; });
        return true;
    }

    Residue renumbered() const {
        Residue residue;
        std::vector<int> variables(firsts.size());
        for (int n = 0; n < int(firsts.size()); ++n) {
            variables[n] = residue.pairs.size();
            if (equals[2 * n] == 2 * n && !truths[2 * n] && !truths[2 * n + 1]) residue.pairs.push_back(firsts[n]);
        }
        for (ShortClause clause : known.clauses) {
            if (known.subsumes(clause)) continue;
            for (Literal& literal : clause)
                if (literal != NO_LITERAL) literal = 2 * variables[literal / 2] + (literal & 1);
            residue.clauses.push_back(clause);
        }
        return residue;
    }
};

}  // namespace layers
