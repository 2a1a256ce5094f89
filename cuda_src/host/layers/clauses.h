// Short clauses: a set of them, and the literals that they make equal.
#pragma once
#include "overlaps.h"

namespace layers {

// Up to four literals, highest first, of which one must hold. NO_LITERAL fills the end.
using ShortClause = std::array<Literal, 4>;

// An open-addressed hash set that keeps its order.
class ClauseSet {
public:
    std::vector<ShortClause> clauses;

    bool contains(const ShortClause& clause) const { return slots[slot_of(clause)] != EMPTY; }

    // It must be new.
    void add(const ShortClause& clause) {
        slots[slot_of(clause)] = clauses.size();
        clauses.push_back(clause);
        if (2 * clauses.size() < slots.size()) return;
        slots.assign(2 * slots.size(), EMPTY);
        for (std::size_t n = 0; n < clauses.size(); ++n) slots[slot_of(clauses[n])] = n;
    }

    // Whether two of a longer clause's literals make a clause of the set.
    bool subsumes(const ShortClause& clause) const {
        for (int second = 1; clause[2] != NO_LITERAL && second < 4 && clause[second] != NO_LITERAL; ++second)
            for (int first = 0; first < second; ++first)
                if (contains({clause[first], clause[second], NO_LITERAL, NO_LITERAL})) return true;
        return false;
    }

private:
    static constexpr int EMPTY = -1;
    std::vector<int> slots = std::vector<int>(64, EMPTY);

    std::size_t slot_of(const ShortClause& clause) const {
        std::uint64_t hash = 0;
        for (const Literal literal : clause) hash = (hash + literal) * 0x9e3779b97f4a7c15, hash ^= hash >> 32;
        std::size_t slot = hash & (slots.size() - 1);
        while (slots[slot] != EMPTY && clauses[slots[slot]] != clause) slot = (slot + 1) & (slots.size() - 1);
        return slot;
    }
};

// For each literal, the lowest one that the clauses of two make equal to it. These are the strong components of the
// graph of implications (Kosaraju's algorithm), whose edges run backwards when both ends are negated.
inline std::vector<Literal> lowest_equals(int literal_count, const std::vector<ShortClause>& clauses) {
    const Lists implied(literal_count, [&](auto add) {
        for (const ShortClause& c : clauses)
            if (c[1] != NO_LITERAL && c[2] == NO_LITERAL) add(c[0] ^ 1, c[1]), add(c[1] ^ 1, c[0]);
    });
    std::vector<Literal> finished, lowest(literal_count, NO_LITERAL);
    std::vector<bool> seen(literal_count);
    std::vector<std::pair<Literal, const Literal*>> path;
    const auto enter = [&](Literal literal) {
        if (!seen[literal]) path.emplace_back(literal, implied[literal].begin());
        seen[literal] = true;
    };
    for (Literal root = 0; root < literal_count; ++root) {
        for (enter(root); !path.empty();) {
            auto& [literal, next] = path.back();
            if (next != implied[literal].end()) {
                enter(*next++);
            } else {
                finished.push_back(literal), path.pop_back();
            }
        }
    }
    for (std::vector<Literal> members; !finished.empty(); finished.pop_back()) {
        if (lowest[finished.back()] != NO_LITERAL) continue;
        members.assign(1, lowest[finished.back()] = finished.back());
        for (std::size_t n = 0; n < members.size(); ++n)
            for (const Literal opposite : implied[members[n] ^ 1])
                if (lowest[opposite ^ 1] == NO_LITERAL) members.push_back(lowest[opposite ^ 1] = opposite ^ 1);
        const Literal least = *std::min_element(members.begin(), members.end());
        for (const Literal member : members) lowest[member] = least;
    }
    return lowest;
}

}  // namespace layers
