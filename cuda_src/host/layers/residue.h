// What the rules still ask once propagation has ended, as plain clauses. Pairs that must agree become one variable,
// which leaves few distinct clauses where there were millions of triples.
#pragma once
#include <optional>
#include <unordered_set>

#include "orders.h"

namespace layers {

// Up to four literals of variables, of which one must hold; NO_LITERAL fills the end.
using ShortClause = std::array<Literal, 4>;

struct Residue {
    std::vector<int> pairs;  // The one that stands for each variable.
    std::vector<ShortClause> clauses;
};

class ResidueFinder {
public:
    ResidueFinder(Orders& orders, Watch& watch) : orders(orders), overlaps(orders.overlaps), watch(watch) {}

    // Nothing, if it would take too long or too much memory.
    std::optional<Residue> find() {
        merge_twins();
        for (const auto& quartet : orders.rules.quartets) add_quartet(quartet);
        for (std::size_t pair = 0; pair < overlaps.pairs.size(); ++pair) {
            if (!orders.is_open(2 * pair)) continue;
            if (watch.is_late() || residue.clauses.size() > MOST_CLAUSES) return std::nullopt;
            add_triples(pair);
        }
        return std::move(residue);
    }

private:
    static constexpr std::size_t MOST_CLAUSES = 8'000'000;

    struct Hash {
        std::size_t operator()(const ShortClause& clause) const {
            std::uint64_t hash = 0;
            for (const Literal literal : clause) hash = (hash + literal) * 0x9e3779b97f4a7c15, hash ^= hash >> 32;
            return hash;
        }
    };

    Orders& orders;
    const Overlaps& overlaps;
    Watch& watch;
    Residue residue;
    std::vector<Literal> merged;  // What each open pair's even literal is, as a literal of a variable.
    std::unordered_set<ShortClause, Hash> known;

    void merge_twins() {
        merged.assign(overlaps.pairs.size(), NO_LITERAL);
        for (std::size_t first = 0; first < merged.size(); ++first) {
            if (!orders.is_open(2 * first) || merged[first] != NO_LITERAL) continue;
            merged[first] = 2 * residue.pairs.size();
            residue.pairs.push_back(first);
            for (std::vector<int> stack{int(first)}; !stack.empty();) {
                const int pair = stack.back();
                stack.pop_back();
                for (const Literal twin : orders.rules.twins_of[pair]) {
                    if (merged[twin / 2] != NO_LITERAL) continue;
                    merged[twin / 2] = merged[pair] ^ (twin & 1);
                    stack.push_back(twin / 2);
                }
            }
        }
    }

    // Adds that one of these holds, unless that is plain or known, or `applies()` says that it need not.
    template <class Applies>
    void add(std::initializer_list<Literal> literals, Applies applies) {
        ShortClause clause{NO_LITERAL, NO_LITERAL, NO_LITERAL, NO_LITERAL};
        int count = 0;
        for (const Literal literal : literals) {
            if (orders.holds(literal)) return;
            if (!orders.is_open(literal)) continue;
            const Literal variable = merged[literal / 2] ^ (literal & 1);
            if (std::count(clause.begin(), clause.end(), variable ^ 1)) return;
            if (!std::count(clause.begin(), clause.end(), variable)) clause[count++] = variable;
        }
        std::sort(clause.begin(), clause.end(), std::greater<>());
        if (!count || known.count(clause) || !applies()) return;
        known.insert(clause);
        residue.clauses.push_back(clause);
    }

    void add_quartet(const std::array<Literal, 4>& q) {
        watch.tick();
        if (std::none_of(q.begin(), q.end(), [&](Literal literal) { return orders.is_open(literal); })) return;
        for (int held = 0; held < 16; ++held) {
            if (!__builtin_parity(held)) continue;
            add({q[0] ^ (held & 1), q[1] ^ (held >> 1 & 1), q[2] ^ (held >> 2 & 1), q[3] ^ (held >> 3)}, [] { return true; });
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
                add({ab, bc, ca}, share_patch);
                add({ab ^ 1, bc ^ 1, ca ^ 1}, share_patch);
            }
        );
    }
};

}  // namespace layers
