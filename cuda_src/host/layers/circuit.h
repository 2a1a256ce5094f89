// Compiles clauses into a circuit of all their solutions (a decision-DNNF; Huang and Darwiche 2005). After each
// choice, what is left splits into independent groups, and a group that was met before is not searched again.
#pragma once
#include <string>
#include <unordered_map>

#include "residue.h"

namespace layers {

// A gate is a choice of one literal or its opposite. Each of its two branches lists the gates of the groups that are
// then left. A gate's branches name earlier gates only; the last gate is the root, with one branch and no literal.
struct Circuit {
    static constexpr int DEAD = -1;  // As a branch's only gate: it has no solution.
    std::vector<Literal> literals;
    std::vector<int> branch_starts{0}, branch_gates;
};

class Compiler {
public:
    // Each variable's `preferred` literal takes the first branch.
    Compiler(const Residue& residue, std::vector<Literal> preferred, Watch& watch)
        : clauses(residue.clauses), preferred(std::move(preferred)), watch(watch), truths(2 * residue.pairs.size()),
          variable_stamps(residue.pairs.size()), clause_stamps(clauses.size()), scores(residue.pairs.size()),
          clauses_of(truths.size(), [&](auto add) {
              for (std::size_t n = 0; n < clauses.size(); ++n)
                  for (const Literal literal : clauses[n])
                      if (literal != NO_LITERAL) add(literal, n);
          }) {}

    // The clauses must have a solution. Nothing, if it would take too long or too much memory.
    std::optional<Circuit> compile() {
        // A literal that fails at once would otherwise be tried in every branch.
        for (Literal literal = 0; literal < int(truths.size()) && !watch.is_late(); ++literal) {
            const std::size_t length = trail.size();
            const bool fails = is_open(literal) && !assume(literal);
            undo(length);
            if (fails) assume(literal ^ 1);
        }
        std::vector<int> all(scores.size());
        std::iota(all.begin(), all.end(), 0);
        // The search is as deep as the variables are many, so it keeps a stack of its own.
        std::vector<Frame> stack(1);
        stack[0].waiting = split(all);
        while (true) {
            if (watch.is_late() || bytes > MOST_BYTES) return std::nullopt;
            Frame& frame = stack.back();
            if (!frame.waiting.empty()) {
                Group group = std::move(frame.waiting.back());
                frame.waiting.pop_back();
                if (const auto known = gates.find(group.key); known != gates.end()) {
                    take(frame, known->second);
                } else {
                    stack.push_back({std::move(group), trail.size(), 0, {}, {}});
                    bytes += stack.back().group.bytes();
                    open_branch(stack.back());
                }
            } else if (stack.size() == 1) {
                frame.branches[1] = {Circuit::DEAD};
                add_gate(NO_LITERAL, frame);
                return std::move(circuit);
            } else if (undo(frame.trail_length); frame.branch == 0) {
                frame.branch = 1;
                open_branch(frame);
            } else {
                const int gate = add_gate(preferred[frame.group.choice], frame);
                bytes -= frame.group.variables.size() * sizeof(int);
                gates.emplace(std::move(frame.group.key), gate);
                stack.pop_back();
                take(stack.back(), gate);
            }
        }
    }

private:
    static constexpr std::size_t MOST_BYTES = 600'000'000, BYTES_PER_GATE = 150;

    struct Group {
        std::vector<int> variables;
        std::string key;  // Its variables, and its clauses that have lost a literal: all that tells it from another.
        int choice = 0;
        std::size_t bytes() const { return variables.size() * sizeof(int) + key.size() + BYTES_PER_GATE; }
    };
    struct Frame {
        Group group;
        std::size_t trail_length = 0;
        int branch = 0;
        std::vector<Group> waiting;
        std::array<std::vector<int>, 2> branches;
    };

    const std::vector<ShortClause>& clauses;
    const std::vector<Literal> preferred;
    Watch& watch;
    std::vector<std::uint8_t> truths;
    std::vector<Literal> trail;
    std::vector<std::uint64_t> variable_stamps, clause_stamps;
    std::uint64_t stamp = 0;
    std::vector<int> scores, shortened;
    const Lists clauses_of;
    std::unordered_map<std::string, int> gates;
    std::size_t bytes = 0;
    Circuit circuit;

    bool is_open(Literal literal) const { return !(truths[literal] | truths[literal ^ 1]); }

    // Fills `open` with the clause's open literals, and says how many they are; -1 if it holds already.
    int open_literals(int clause, ShortClause& open) const {
        int count = 0;
        for (const Literal literal : clauses[clause]) {
            if (literal == NO_LITERAL) break;
            if (truths[literal]) return -1;
            if (!truths[literal ^ 1]) open[count++] = literal;
        }
        return count;
    }

    bool assume(Literal first) {
        if (!is_open(first)) return truths[first];
        std::size_t head = trail.size();
        truths[first] = 1, trail.push_back(first);
        for (ShortClause open; head < trail.size(); ++head) {
            for (const int clause : clauses_of[trail[head] ^ 1]) {
                const int count = open_literals(clause, open);
                if (count == 0) return false;
                if (count == 1) truths[open[0]] = 1, trail.push_back(open[0]);
            }
        }
        return true;
    }

    void undo(std::size_t length) {
        for (; trail.size() > length; trail.pop_back()) truths[trail.back()] = 0;
    }

    void open_branch(Frame& frame) {
        if (assume(preferred[frame.group.choice] ^ frame.branch)) {
            frame.waiting = split(frame.group.variables);
        } else {
            take(frame, Circuit::DEAD);
        }
    }

    static void take(Frame& frame, int gate) {
        if (gate == Circuit::DEAD) frame.waiting.clear(), frame.branches[frame.branch].clear();
        frame.branches[frame.branch].push_back(gate);
    }

    int add_gate(Literal literal, const Frame& frame) {
        const std::vector<int> dead{Circuit::DEAD};
        if (frame.branches[0] == dead && frame.branches[1] == dead) return Circuit::DEAD;
        for (const std::vector<int>& branch : frame.branches) {
            circuit.branch_gates.insert(circuit.branch_gates.end(), branch.begin(), branch.end());
            circuit.branch_starts.push_back(circuit.branch_gates.size());
        }
        circuit.literals.push_back(literal);
        return circuit.literals.size() - 1;
    }

    std::vector<Group> split(const std::vector<int>& variables) {
        std::vector<Group> groups;
        ++stamp;
        for (const int variable : variables)
            if (is_open(2 * variable) && variable_stamps[variable] != stamp) groups.push_back(group_of(variable));
        return groups;
    }

    Group group_of(int first) {
        Group group;
        std::vector<int>& variables = group.variables;
        const auto reach = [&](int variable) {
            if (variable_stamps[variable] != stamp) variables.push_back(variable), scores[variable] = 0;
            variable_stamps[variable] = stamp;
        };
        reach(first);
        shortened.clear();
        for (std::size_t n = 0; n < variables.size(); ++n) {
            for (const Literal literal : {2 * variables[n], 2 * variables[n] + 1}) {
                for (const int clause : clauses_of[literal]) {
                    if (clause_stamps[clause] == stamp) continue;
                    clause_stamps[clause] = stamp;
                    ShortClause open;
                    const int count = open_literals(clause, open);
                    // Short clauses count for more, since a choice in one settles another variable.
                    for (int k = 0; k < count; ++k) reach(open[k] / 2), scores[open[k] / 2] += 16 >> count;
                    if (count > 0 && count < 4 && clauses[clause][count] != NO_LITERAL) shortened.push_back(clause);
                }
            }
        }
        append_set(group.key, variables);
        append_set(group.key, shortened);
        group.choice = *std::max_element(variables.begin(), variables.end(), [&](int u, int v) { return scores[u] < scores[v]; });
        return group;
    }

    // Sorts the numbers, and writes the steps between them in seven bits a byte, and then a zero.
    static void append_set(std::string& key, std::vector<int>& numbers) {
        std::sort(numbers.begin(), numbers.end());
        int last = -1;
        for (const int number : numbers) {
            unsigned step = number - last;
            for (; step >= 128; step >>= 7) key.push_back(char(step | 128));
            key.push_back(char(step));
            last = number;
        }
        key.push_back(0);
    }
};

}  // namespace layers
