// A partial layer order, and what the rules make of it.
#pragma once
#include "rules.h"

namespace layers {

// Why a literal holds: up to three others that held before it, or a learnt clause. A given or chosen one has neither.
struct Reason {
    std::array<Literal, 3> causes{NO_LITERAL, NO_LITERAL, NO_LITERAL};
    int clause = -1;
};

class Orders {
public:
    const Rules& rules;
    const Overlaps& overlaps;
    Triples triples;
    std::vector<Word> above, below;  // Laid out as `overlaps.bits`: the faces known to be above, or below, each face.
    std::vector<Literal> trail;      // What holds, in the order in which it came to.
    std::vector<Reason> reasons;     // For each place on the trail.
    std::vector<int> places;         // For each pair that is ordered.
    Literal refuted = NO_LITERAL;    // After a clash: what had to hold, though its opposite does.
    Reason refuted_reason;

    Orders(const Rules& rules, Watch& watch)
        : rules(rules), overlaps(rules.overlaps), triples(rules.shapes, rules.tolerance),
          above(overlaps.bits.size()), below(above), places(overlaps.pairs.size()), watch(watch),
          truths(2 * places.size()) {
        trail.reserve(places.size());
        reasons.reserve(places.size());
    }

    bool holds(Literal literal) const { return truths[literal]; }
    bool is_open(Literal literal) const { return !(truths[literal] | truths[literal ^ 1]); }
    bool has_clashed() const { return refuted != NO_LITERAL; }

    void set(Literal literal, const Reason& reason = {}) {
        if (holds(literal) || has_clashed()) return;
        if (holds(literal ^ 1)) {
            refuted = literal, refuted_reason = reason;
            return;
        }
        toggle(literal);
        places[literal / 2] = trail.size();
        trail.push_back(literal);
        reasons.push_back(reason);
    }

    // Draws the consequences of one more literal, by the cheap rules first. False if there is none left to draw.
    bool step() {
        watch.tick();
        if (crease_head < trail.size()) {
            apply_creases(trail[crease_head++]);
        } else if (chain_head < trail.size()) {
            apply_transitivity(trail[chain_head++]);
        } else {
            return false;
        }
        return true;
    }

    void truncate(std::size_t length) {
        for (; trail.size() > length; trail.pop_back()) toggle(trail.back());
        reasons.resize(trail.size());
        crease_head = std::min(crease_head, length), chain_head = std::min(chain_head, length);
        refuted = NO_LITERAL;
    }

private:
    Watch& watch;
    std::vector<std::uint8_t> truths;
    std::size_t crease_head = 0, chain_head = 0;

    void toggle(Literal literal) {
        const int a = overlaps.upper(literal), b = overlaps.lower(literal);
        truths[literal] ^= 1;
        below[overlaps.rows[a].origin + b / 64] ^= Word(1) << b % 64;
        above[overlaps.rows[b].origin + a / 64] ^= Word(1) << a % 64;
    }

    void apply_creases(Literal literal) {
        for (const Literal twin : rules.twins_of[literal / 2]) set(twin ^ (literal & 1), {{literal, NO_LITERAL, NO_LITERAL}});
        for (const int n : rules.quartets_of[literal / 2]) {
            std::array<Literal, 4> known;
            int count = 0, odd = 0;
            Literal last = NO_LITERAL;
            for (const Literal member : rules.quartets[n]) {
                if (is_open(member)) {
                    last = member;
                } else {
                    known[count++] = member ^ !holds(member);
                    odd ^= holds(member);
                }
            }
            if (count == 3) set(last ^ !odd, {{known[0], known[1], known[2]}});
            if (count == 4 && odd) set(known[3] ^ 1, {{known[0], known[1], known[2]}});
        }
    }

    // a is above b. So a is above what is below b, and b below what is above a, wherever all three share a patch.
    void apply_transitivity(Literal literal) {
        const int a = overlaps.upper(literal), b = overlaps.lower(literal);
        const Word *overlap = overlaps.bits.data(), *up = above.data(), *down = below.data();
        overlaps.for_each_third(
            a, b, [=](auto i, auto j) { return (down[j] & overlap[i] & ~down[i]) | (up[i] & overlap[j] & ~up[j]); },
            [&](int c) {
                if (has_clashed() || !triples.share_patch(a, b, c)) return;
                const Literal ac = overlaps.above(a, c), bc = overlaps.above(b, c);
                if (holds(bc)) {
                    set(ac, {{literal, bc, NO_LITERAL}});
                } else {
                    set(bc ^ 1, {{literal, ac ^ 1, NO_LITERAL}});
                }
            }
        );
    }
};

}  // namespace layers
