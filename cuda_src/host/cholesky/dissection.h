// Nested dissection (George 1973): a separator comes after the two parts that it leaves, each cut in the same way.
// Distances from far vertices stand in for coordinates, and the separator is the least cut of a band across
// the middle, found as a flow (after Schild and Sommer 2015).
#pragma once
#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "graph.h"

// The fewest vertices that part those on side `low` from those on side `high`.
class LeastCut {
  public:
    enum Side : char { low, high, band };

    // Leaves only the cut in the band. `key` rises towards the high side, and guides the search.
    LeastCut(const Graph& graph, const std::vector<int>& key, std::vector<char>& sides)
        : graph(graph), key(key), sides(sides), before(graph.size(), unused) {
        std::vector<int> starts;
        for (int v = 0; v < graph.size(); ++v) {
            const auto around = graph.around(v);
            const bool is_start = sides[v] == band && std::any_of(around.begin(), around.end(), [&](int u) { return sides[u] == low; });
            if (is_start) starts.push_back(v);
        }
        for (bool grew = true; grew;) {
            grew = false;
            seen.assign(2 * graph.size(), false);
            for (const int v : starts) grew |= !seen[2 * v] && augment(v);
        }
        for (int v = 0; v < graph.size(); ++v) {
            if (sides[v] == band) sides[v] = seen[2 * v + 1] ? low : seen[2 * v] ? band : high;
        }
    }

  private:
    static constexpr int unused = -1, source = -2;
    struct Visit {
        int vertex;   // that the path leaves
        int through;  // the vertex whose entrance led there
    };
    const Graph& graph;
    const std::vector<int>& key;
    std::vector<char>& sides;
    std::vector<int> before;  // where the path through each vertex comes from
    std::vector<char> seen;   // each vertex's entrance and exit
    std::vector<Visit> path;

    // A vertex that is in use leads back along its path.
    void enter(int v) {
        seen[2 * v] = true;
        const int exit = before[v] == unused ? v : before[v];
        if (exit == source || seen[2 * exit + 1]) return;
        seen[2 * exit + 1] = true;
        path.push_back({exit, v});
    }

    int promise(int v) const { return key[before[v] >= 0 ? before[v] : v]; }

    bool augment(int start) {
        path.clear();
        enter(start);
        while (!path.empty()) {
            const int here = path.back().vertex;
            int next = seen[2 * here] ? unused : here;
            bool arrived = false;
            for (const int v : graph.around(here)) {
                arrived |= sides[v] == high;
                if (sides[v] == band && !seen[2 * v] && (next == unused || promise(v) > promise(next))) next = v;
            }
            if (arrived) break;
            next == unused ? path.pop_back() : enter(next);
        }
        int from = source;
        for (const Visit& visit : path) {
            before[visit.through] = from == visit.through ? unused : from;
            from = visit.vertex;
        }
        return !path.empty();
    }
};

class Dissection {
  public:
    std::vector<int> stage;  // of each vertex: its part or separator, numbered in the order of elimination
    std::vector<char> separates;

    explicit Dissection(const Graph& graph) : stage(graph.size()), separates(graph.size()) {
        std::vector<int> everything(graph.size());
        std::iota(everything.begin(), everything.end(), 0);
        cut(graph, everything);
    }

  private:
    static constexpr int largest_uncut = 160;  // minimum degree does as well on a part of this size
    static constexpr double band_share = 0.1;  // of the vertices
    int stages = 0;

    // `names` are the vertices' numbers in the whole graph.
    void cut(const Graph& graph, const std::vector<int>& names) {
        if (graph.size() <= largest_uncut) return close(names, false);
        const std::vector<char> sides = best_cut(graph);
        std::vector<int> parts[3];
        for (int v = 0; v < graph.size(); ++v) parts[int(sides[v])].push_back(v);
        const std::size_t separator = parts[LeastCut::band].size();
        if (separator >= std::min(parts[0].size(), parts[1].size())) return close(names, false);
        for (std::vector<int>& part : parts) {
            const bool is_separator = &part == parts + LeastCut::band;
            const Graph within = is_separator ? Graph() : graph.within(part);
            for (int& v : part) v = names[v];
            is_separator ? close(part, true) : cut(within, part);
        }
    }

    void close(const std::vector<int>& names, bool is_separator) {
        for (const int v : names) stage[v] = stages, separates[v] = is_separator;
        ++stages;
    }

    // Pieces that are not joined to `start` follow one after another.
    static std::vector<int> distances_from(const Graph& graph, int start) {
        std::vector<int> distance(graph.size(), -1), queue{start};
        queue.reserve(graph.size());
        distance[start] = 0;
        for (int n = 0, unreached = 0; n < graph.size(); ++n) {
            if (n == int(queue.size())) {
                while (distance[unreached] >= 0) ++unreached;
                distance[unreached] = distance[queue.back()] + 1;
                queue.push_back(unreached);
            }
            for (const int v : graph.around(queue[n])) {
                if (distance[v] >= 0) continue;
                distance[v] = distance[queue[n]] + 1;
                queue.push_back(v);
            }
        }
        return distance;
    }

    static std::vector<char> best_cut(const Graph& graph) {
        const auto farthest = [](const std::vector<int>& distance) {
            return int(std::max_element(distance.begin(), distance.end()) - distance.begin());
        };
        const auto mix = [](std::vector<int> a, const std::vector<int>& b, auto operation) {
            std::transform(a.begin(), a.end(), b.begin(), a.begin(), operation);
            return a;
        };
        const auto a = distances_from(graph, farthest(distances_from(graph, 0))), b = distances_from(graph, farthest(a));
        const auto c = distances_from(graph, farthest(mix(a, b, [](int p, int q) { return p + q - std::abs(p - q) / 2; })));
        const auto along = mix(a, b, std::minus<>()), across = mix(c, distances_from(graph, farthest(c)), std::minus<>());

        std::vector<char> best;
        double least = 0;
        for (const auto& key : {along, across, mix(along, across, std::plus<>()), mix(along, across, std::minus<>())}) {
            std::vector<char> sides = banded(graph, key);
            LeastCut{graph, key, sides};
            double counts[3] = {};
            for (const char side : sides) ++counts[int(side)];
            const double cost = (counts[LeastCut::band] + 1) / ((counts[0] + 1) * (counts[1] + 1));
            if (best.empty() || cost < least) best = std::move(sides), least = cost;
        }
        return best;
    }

    static std::vector<char> banded(const Graph& graph, const std::vector<int>& key) {
        std::vector<std::pair<int, int>> sorted;
        for (int v = 0; v < graph.size(); ++v) sorted.emplace_back(key[v], v);
        const int outer = int(graph.size() * (1 - band_share) / 2);
        const auto first = sorted.begin() + outer, end = sorted.end() - outer;
        std::nth_element(sorted.begin(), first, sorted.end());
        std::nth_element(first, end, sorted.end());
        std::vector<char> sides(graph.size(), LeastCut::band);
        for (auto each = end; each != sorted.end(); ++each) sides[each->second] = LeastCut::high;
        for (auto each = sorted.begin(); each != first; ++each) {
            const auto around = graph.around(each->second);
            const bool touches = std::any_of(around.begin(), around.end(), [&](int v) { return sides[v] == LeastCut::high; });
            if (!touches) sides[each->second] = LeastCut::low;
        }
        return sides;
    }
};
