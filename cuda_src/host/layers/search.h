// Finds one layer order, or the reason why there is none, by conflict-driven clause learning (Marques-Silva and
// Sakallah 1999). A backjump passes over the choices that had no part in a clash, so independent groups of pairs
// don't multiply each other's work.
#pragma once
#include <queue>

#include "orders.h"

namespace layers {

enum class Verdict { impossible, found, undecided };

class Search {
public:
    Orders orders;
    std::size_t clashes = 0;

    // With `explains`, learnt clauses keep what follows from the given literals, so that `blame` can trace them.
    Search(const Rules& rules, Watch& watch, bool explains)
        : orders(rules, watch), watch(watch), explains(explains), marks(orders.places.size()) {}

    // Starts afresh. Chooses among the pairs in `scope`, or among all if there is none.
    Verdict run(const std::vector<Literal>& given, const std::vector<int>* scope = nullptr) {
        forget();
        for (const Literal literal : given) orders.set(literal);
        if (!propagate()) return Verdict::impossible;
        if (orders.trail.size() == marks.size()) return Verdict::found;
        prepare(scope);
        for (std::size_t restarts = 1, due = RESTART_UNIT;;) {
            if (!propagate()) {
                if (decisions.empty()) return Verdict::impossible;
                if (watch.is_late()) return Verdict::undecided;
                learn();
                if (++clashes < due) continue;
                due += RESTART_UNIT * luby(++restarts);
                backjump(0);
                if (live_clauses > clause_budget) drop_clauses();
            } else if (!decide()) {
                return Verdict::found;
            }
        }
    }

    // After an impossible run: the given literals that the proof rests on, and every pair that it speaks of.
    void blame(std::vector<Literal>& given, std::vector<int>& pairs) {
        given.clear();
        std::vector<Literal> cone;
        const auto reach = [&](Literal literal) {
            if (!(marks[literal / 2] & SEEN)) cone.push_back(literal);
            marks[literal / 2] |= SEEN;
        };
        reach(orders.refuted ^ 1);
        if (!for_each_cause(orders.refuted_reason, orders.refuted, reach)) given.push_back(orders.refuted);
        for (std::size_t n = 0; n < cone.size(); ++n) {
            const Literal literal = cone[n];
            if (!for_each_cause(orders.reasons[orders.places[literal / 2]], literal, reach)) given.push_back(literal);
        }
        for (const Literal literal : cone) marks[literal / 2] &= ~SEEN, note_resolved(literal / 2);
        pairs = resolved;
    }

private:
    static constexpr std::size_t RESTART_UNIT = 100, FIRST_CLAUSE_BUDGET = 4000;
    static constexpr double ACTIVITY_GROWTH = 1.05, MOST_ACTIVITY = 1e100;
    enum Mark : std::uint8_t { SEEN = 1, RESOLVED = 2, IN_SCOPE = 4, QUEUED = 8, LAST_ODD = 16 };

    struct Clause {
        std::vector<Literal> literals;  // The first two are watched.
        int levels;                     // How many choices it spanned; the fewer, the more use it is.
    };

    Watch& watch;
    const bool explains;
    std::vector<std::uint8_t> marks;
    std::vector<int> resolved, candidates;
    std::vector<std::size_t> decisions;  // Their places on the trail.
    std::vector<Clause> clauses;
    std::vector<std::vector<int>> watchers;
    std::size_t clause_head = 0, live_clauses = 0, clause_budget = FIRST_CLAUSE_BUDGET;
    std::vector<double> activities;
    double bump = 1;
    std::priority_queue<std::pair<double, int>> queue;  // An entry is stale unless it has its pair's activity.

    static std::size_t luby(std::size_t n) {
        std::size_t half = 1;
        while (2 * half - 1 < n) half *= 2;
        return 2 * half - 1 == n ? half : luby(n - half + 1);
    }

    void forget() {
        orders.truncate(0);
        for (const Clause& clause : clauses)
            for (const Literal literal : clause.literals) watchers[literal].clear();
        std::fill(marks.begin(), marks.end(), 0);
        resolved.clear(), candidates.clear(), decisions.clear(), clauses.clear();
        clause_head = live_clauses = clashes = 0;
    }

    void prepare(const std::vector<int>* scope) {
        activities.assign(marks.size(), 0);
        for (std::size_t n = 0; n < (scope ? scope->size() : marks.size()); ++n) {
            const int pair = scope ? (*scope)[n] : n;
            if (orders.is_open(2 * pair)) candidates.push_back(pair), marks[pair] |= IN_SCOPE;
        }
        requeue();
    }

    void requeue() {
        std::vector<std::pair<double, int>> entries;
        for (const int pair : candidates) entries.emplace_back(activities[pair], pair), marks[pair] |= QUEUED;
        queue = decltype(queue)({}, std::move(entries));
    }

    bool decide() {
        while (!queue.empty()) {
            const auto [activity, pair] = queue.top();
            queue.pop();
            if (activity != activities[pair]) continue;
            marks[pair] &= ~QUEUED;
            if (!orders.is_open(2 * pair)) continue;
            decisions.push_back(orders.trail.size());
            orders.set(2 * pair + bool(marks[pair] & LAST_ODD));
            return true;
        }
        return false;
    }

    bool propagate() {
        while (!orders.has_clashed()) {
            if (!clauses.empty() && clause_head < orders.trail.size()) {
                visit_watchers(orders.trail[clause_head++] ^ 1);
            } else if (!orders.step()) {
                clause_head = orders.trail.size();
                return true;
            }
        }
        return false;
    }

    void visit_watchers(Literal failed) {
        std::vector<int>& list = watchers[failed];
        std::size_t kept = 0;
        for (const int n : list) {
            std::vector<Literal>& literals = clauses[n].literals;
            if (literals[0] == failed) std::swap(literals[0], literals[1]);
            if (!orders.holds(literals[0])) {
                const auto is_possible = [&](Literal literal) { return !orders.holds(literal ^ 1); };
                const auto other = std::find_if(literals.begin() + 2, literals.end(), is_possible);
                if (other != literals.end()) {
                    std::swap(literals[1], *other);
                    watchers[literals[1]].push_back(n);
                    continue;
                }
                orders.set(literals[0], by_clause(n));
            }
            list[kept++] = n;
        }
        list.resize(kept);
    }

    static Reason by_clause(int clause) { return {{NO_LITERAL, NO_LITERAL, NO_LITERAL}, clause}; }

    // False if the literal was given or chosen.
    template <class Visit>
    bool for_each_cause(const Reason& reason, Literal effect, Visit visit) const {
        if (reason.clause >= 0) {
            for (const Literal literal : clauses[reason.clause].literals)
                if (literal != effect) visit(literal ^ 1);
            return true;
        }
        for (const Literal cause : reason.causes)
            if (cause != NO_LITERAL) visit(cause);
        return reason.causes[0] != NO_LITERAL;
    }

    std::size_t place_of(Literal literal) const { return orders.places[literal / 2]; }
    int level_of(Literal literal) const {
        return std::upper_bound(decisions.begin(), decisions.end(), place_of(literal)) - decisions.begin();
    }

    void note_resolved(int pair) {
        if (!(marks[pair] & RESOLVED)) resolved.push_back(pair);
        marks[pair] |= RESOLVED;
    }

    // Resolves the clash back to the first unique implication point.
    void learn() {
        std::vector<Literal> learnt{NO_LITERAL};
        int pending = 0;
        const auto reach = [&](Literal literal) {
            const int pair = literal / 2;
            if ((marks[pair] & SEEN) || (!explains && place_of(literal) < decisions.front())) return;
            marks[pair] = (marks[pair] | SEEN) & ~QUEUED;
            note_resolved(pair);
            activities[pair] += bump;
            if (place_of(literal) >= decisions.back()) {
                ++pending;
            } else {
                learnt.push_back(literal ^ 1);
            }
        };
        reach(orders.refuted ^ 1);
        for_each_cause(orders.refuted_reason, orders.refuted, reach);
        for (std::size_t place = orders.trail.size(); pending;) {
            const Literal literal = orders.trail[--place];
            if (!(marks[literal / 2] & SEEN)) continue;
            marks[literal / 2] &= ~SEEN;
            learnt[0] = literal ^ 1;
            if (--pending) for_each_cause(orders.reasons[place], literal, reach);
        }
        add_clause(without_implied(learnt));
        if ((bump *= ACTIVITY_GROWTH) > MOST_ACTIVITY) {
            for (const int pair : candidates) activities[pair] /= bump;
            bump = 1;
            requeue();
        } else if (queue.size() > 4 * candidates.size()) {
            requeue();
        }
    }

    // Leaves out the literals whose causes are all in the clause, and clears the marks.
    std::vector<Literal> without_implied(const std::vector<Literal>& learnt) {
        std::vector<Literal> kept{learnt[0]};
        for (std::size_t n = 1; n < learnt.size(); ++n) {
            bool covered = true;
            const bool has_causes = for_each_cause(orders.reasons[place_of(learnt[n])], learnt[n] ^ 1, [&](Literal cause) {
                covered &= (marks[cause / 2] & SEEN) || (!explains && place_of(cause) < decisions.front());
            });
            if (!has_causes || !covered) kept.push_back(learnt[n]);
        }
        for (const Literal literal : learnt) marks[literal / 2] &= ~SEEN;
        return kept;
    }

    void add_clause(std::vector<Literal> literals) {
        std::sort(literals.begin(), literals.end(), [&](Literal p, Literal q) { return place_of(p) > place_of(q); });
        int levels = 1;
        for (std::size_t n = 1; n < literals.size(); ++n) levels += level_of(literals[n]) != level_of(literals[n - 1]);
        backjump(literals.size() > 1 ? level_of(literals[1]) : 0);
        const int number = clauses.size();
        watchers.resize(2 * marks.size());
        if (literals.size() > 1) watchers[literals[0]].push_back(number), watchers[literals[1]].push_back(number);
        orders.set(literals[0], by_clause(number));
        clauses.push_back({std::move(literals), levels});
        ++live_clauses;
    }

    void backjump(std::size_t level) {
        if (level >= decisions.size()) return;
        const std::size_t length = decisions[level];
        for (std::size_t place = length; place < orders.trail.size(); ++place) {
            const Literal literal = orders.trail[place];
            std::uint8_t& mark = marks[literal / 2];
            if ((mark & (IN_SCOPE | QUEUED)) == IN_SCOPE) queue.emplace(activities[literal / 2], literal / 2);
            mark = (mark & ~LAST_ODD) | QUEUED | (literal & 1 ? LAST_ODD : 0);
        }
        orders.truncate(length);
        decisions.resize(level);
        clause_head = std::min(clause_head, length);
    }

    // With no choice made, drops the less useful half of the clauses that are no literal's reason.
    void drop_clauses() {
        std::vector<int> spare;
        for (std::size_t n = 0; n < clauses.size(); ++n)
            if (!clauses[n].literals.empty() && !orders.holds(clauses[n].literals[0])) spare.push_back(n);
        std::stable_sort(spare.begin(), spare.end(), [&](int m, int n) { return clauses[m].levels > clauses[n].levels; });
        spare.resize(spare.size() / 2);
        for (const int n : spare) {
            std::vector<Literal> literals;
            literals.swap(clauses[n].literals);
            for (std::size_t k = 0; k < std::min<std::size_t>(2, literals.size()); ++k) {
                std::vector<int>& list = watchers[literals[k]];
                list.erase(std::remove(list.begin(), list.end(), n), list.end());
            }
        }
        live_clauses -= spare.size();
        clause_budget = std::max(clause_budget, live_clauses) + FIRST_CLAUSE_BUDGET / 10;
    }
};

struct Blame {
    std::vector<Literal> given;
    std::vector<int> pairs;
};

// For given literals that can't all hold: few of them that still can't, and the pairs in the proof of that. Each is
// left out in turn. Those trials choose only among the pairs of the last proof, so they stay small.
inline Blame explain(const Rules& rules, const std::vector<Literal>& given, Watch& watch) {
    Search search(rules, watch, true);
    Blame blame{given, {}};
    if (search.run(given) != Verdict::impossible) return blame;
    search.blame(blame.given, blame.pairs);
    for (const Literal literal : std::vector<Literal>(blame.given)) {
        std::vector<Literal> fewer = blame.given;
        fewer.erase(std::remove(fewer.begin(), fewer.end(), literal), fewer.end());
        if (fewer.size() == blame.given.size()) continue;
        const Verdict verdict = search.run(fewer, &blame.pairs);
        if (verdict == Verdict::impossible) search.blame(blame.given, blame.pairs);
        if (verdict == Verdict::undecided) break;
    }
    return blame;
}

}  // namespace layers
