// Which folded faces overlap, in pairs and in threes.
#pragma once
#include <array>
#include <cstdint>
#include <numeric>

#include "convex.h"
#include "lists.h"
#include "watch.h"

namespace layers {

using Word = std::uint64_t;
using FacePair = std::array<int, 2>;

// Twice a pair's number says that its first face lies above its second; one more says the opposite.
using Literal = int;
constexpr Literal NO_LITERAL = -1;

template <class Visit>
void for_each_bit(Word bits, int word, Visit visit) {
    for (; bits; bits &= bits - 1) visit(64 * word + __builtin_ctzll(bits));
}

// The folded faces, and how deep each two of them overlap, before any tolerance is chosen.
struct Shapes {
    int face_count;
    std::vector<Piece> pieces;
    Lists pieces_of;
    std::vector<FacePair> touching;
    std::vector<float> depths;  // How far each of `touching` would have to slide apart.

    Shapes(int face_count, std::vector<Piece> given, double least_depth, Watch& watch)
        : face_count(face_count), pieces(std::move(given)) {
        std::sort(pieces.begin(), pieces.end(), [](const Piece& a, const Piece& b) { return a.box.low.x < b.box.low.x; });
        const int count = pieces.size();
        pieces_of = Lists(face_count, [&](auto add) {
            for (int n = 0; n < count; ++n) add(pieces[n].face, n);
        });
        std::vector<Box> boxes;
        for (const Piece& piece : pieces) boxes.push_back(piece.box);
        for (int n = 0; n < count; ++n) {
            watch.tick();
            const Piece& a = pieces[n];
            for (int m = n + 1; m < count && boxes[m].low.x < a.box.high.x; ++m) {
                if (!a.box.meets(boxes[m], -least_depth) || a.face == pieces[m].face) continue;
                double depth = a.reach_of(pieces[m].corners);
                if (depth > least_depth) depth = std::min(depth, pieces[m].reach_of(a.corners));
                if (depth <= least_depth) continue;
                touching.push_back({a.face, pieces[m].face});
                depths.push_back(depth);
            }
        }
    }
};

// The overlapping pairs, as a row of bits for each face. A row keeps only the words from its first bit to its
// last, so faces should be numbered across the model.
class Overlaps {
public:
    struct Row {
        int first = std::numeric_limits<int>::max(), last = 0;  // The words kept: first <= word < last.
        std::ptrdiff_t origin = 0;                              // Where word 0 would be.
    };
    std::vector<Row> rows;
    std::vector<Word> bits;
    std::vector<FacePair> pairs;

    // The faces of a fold overlap however thin they are.
    Overlaps(const Shapes& shapes, const std::vector<FacePair>& folds, double tolerance) : rows(shapes.face_count) {
        const auto for_each_entry = [&](auto visit) {
            for (std::size_t n = 0; n < shapes.touching.size(); ++n) {
                const auto [a, b] = shapes.touching[n];
                if (shapes.depths[n] > tolerance) visit(a, b), visit(b, a);
            }
            for (const auto& [a, b] : folds) visit(a, b), visit(b, a);
        };
        for_each_entry([&](int a, int b) {
            rows[a].first = std::min(rows[a].first, b / 64);
            rows[a].last = std::max(rows[a].last, b / 64 + 1);
        });
        std::ptrdiff_t words = 0;
        for (Row& row : rows) {
            row.first = std::min(row.first, row.last);
            row.origin = words - row.first;
            words += row.last - row.first;
        }
        bits.resize(words);
        for_each_entry([&](int a, int b) { bits[rows[a].origin + b / 64] |= Word(1) << b % 64; });
        number_pairs();
    }

    // That `a` lies above `b`, or NO_LITERAL if they don't overlap.
    Literal above(int a, int b) const {
        const Row& row = rows[a];
        if (b / 64 < row.first || b / 64 >= row.last) return NO_LITERAL;
        const std::ptrdiff_t at = row.origin + b / 64;
        const Word bit = Word(1) << b % 64;
        return bits[at] & bit ? literals[ranks[at] + __builtin_popcountll(bits[at] & (bit - 1))] : NO_LITERAL;
    }
    int upper(Literal literal) const { return pairs[literal / 2][literal & 1]; }
    int lower(Literal literal) const { return upper(literal ^ 1); }

    template <class Visit>
    void for_each_partner(int face, Visit visit) const {
        const Row& row = rows[face];
        for (int word = row.first; word < row.last; ++word) for_each_bit(bits[row.origin + word], word, visit);
    }

    // Visits the faces in choose(i, j), where i and j are the places of the same word in the two rows.
    template <class Choose, class Visit>
    void for_each_third(int a, int b, Choose choose, Visit visit) const {
        const Row p = rows[a], q = rows[b];
        for (int word = std::max(p.first, q.first), last = std::min(p.last, q.last); word < last; ++word)
            for_each_bit(choose(p.origin + word, q.origin + word), word, visit);
    }

private:
    std::vector<std::size_t> ranks;  // How many bits come before each word.
    std::vector<Literal> literals;   // For each bit.

    void number_pairs() {
        std::size_t count = 0;
        for (const Word word : bits) ranks.push_back(count), count += __builtin_popcountll(word);
        literals.reserve(count);
        pairs.reserve(count / 2);
        for (int a = 0; a < int(rows.size()); ++a) {
            for_each_partner(a, [&](int b) {
                literals.push_back(b < a ? above(b, a) ^ 1 : 2 * int(pairs.size()));
                if (b > a) pairs.push_back({a, b});
            });
        }
    }
};

// Whether three faces cover a common patch. There are too many such triples to list, so each is tested when an
// order would follow from it. Questions come in runs about one pair, whose common region is kept.
class Triples {
public:
    Triples(const Shapes& shapes, double tolerance) : shapes(shapes), margin(tolerance / 2) {}

    bool share_patch(int a, int b, int c) {
        if (pair != FacePair{a, b}) intersect(a, b);
        for (std::size_t n = 0; n < region_count; ++n) {
            for (const int k : shapes.pieces_of[c]) {
                const Piece& piece = shapes.pieces[k];
                if (piece.reach_of(regions[n]) <= margin) continue;
                rest = regions[n];
                if (clipper.clip(rest, piece.sides, margin)) return true;
            }
        }
        return false;
    }

private:
    const Shapes& shapes;
    double margin;
    FacePair pair{-1, -1};
    std::vector<Polygon> regions;
    std::size_t region_count = 0;
    Polygon rest;
    Clipper clipper;

    void intersect(int a, int b) {
        pair = {a, b}, region_count = 0;
        for (const int i : shapes.pieces_of[a]) {
            for (const int j : shapes.pieces_of[b]) {
                const Piece &p = shapes.pieces[i], &q = shapes.pieces[j];
                if (!p.box.meets(q.box)) continue;
                if (regions.size() == region_count) regions.emplace_back();
                Polygon& region = regions[region_count] = p.corners;
                region_count += clipper.clip(region, q.sides, margin) && clipper.clip(region, p.sides, margin);
            }
        }
    }
};

}  // namespace layers
