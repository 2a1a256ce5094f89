// An elimination order that keeps the factor sparse: approximate minimum degree (Amestoy, Davis and Duff 1996).
// An eliminated vertex leaves a clique of its neighbours, which is kept as one list and never as edges.
#pragma once
#include <algorithm>
#include <vector>

#include "graph.h"

class MinimumDegree {
  public:
    // Vertices that are `held` count as neighbours, but are left out of the order.
    MinimumDegree(const Graph& graph, const std::vector<char>& held) : nodes(graph.size()), queue(graph.size() + 1) {
        for (int v = 0; v < int(nodes.size()); ++v) {
            nodes[v].is_held = held[v];
            if (held[v]) continue;
            nodes[v].neighbours.assign(graph.around(v).begin(), graph.around(v).end());
            nodes[v].degree = int(nodes[v].neighbours.size());
            nodes[v].cliques.reserve(usual_cliques);
            queue[nodes[v].degree].push_back(v);
        }
        while (lowest < int(queue.size())) {
            if (queue[lowest].empty()) {
                ++lowest;
                continue;
            }
            const int v = queue[lowest].back();
            queue[lowest].pop_back();
            if (nodes[v].weight > 0 && nodes[v].degree == lowest) eliminate(v);
        }
    }

    // Each clique follows those that it absorbed, so that related columns lie together.
    std::vector<int> order() const {
        std::vector<std::vector<int>> children(nodes.size());
        std::vector<int> pending, backwards;
        for (const int pivot : pivots) (nodes[pivot].parent < 0 ? pending : children[nodes[pivot].parent]).push_back(pivot);
        while (!pending.empty()) {
            const int pivot = pending.back();
            pending.pop_back();
            for (int v = pivot; v >= 0; v = nodes[v].next_twin) backwards.push_back(v);
            pending.insert(pending.end(), children[pivot].begin(), children[pivot].end());
        }
        return {backwards.rbegin(), backwards.rend()};
    }

  private:
    static constexpr int usual_cliques = 6;
    struct Node {
        std::vector<int> neighbours;  // of a vertex, apart from its cliques; of a clique, its members
        std::vector<int> cliques;
        int weight = 1;  // how many alike vertices this stands for; 0 once it is eliminated or merged
        int degree = 0, next_twin = -1, last_twin = -1;
        int seen_by = -1;
        int clique_weight = 0, outside = 0, parent = -1;
        unsigned hash = 0;
        bool is_held = false;
    };
    std::vector<Node> nodes;
    std::vector<std::vector<int>> queue;  // by degree, with stale entries
    std::vector<int> pivots;
    int lowest = 0;

    template <class Drop>
    static void prune(std::vector<int>& list, Drop drop) {
        list.erase(std::remove_if(list.begin(), list.end(), drop), list.end());
    }

    void eliminate(int pivot) {
        pivots.push_back(pivot);
        std::vector<int> members = form_clique(pivot);
        for (const int v : members) {
            for (const int c : nodes[v].cliques) {
                if (nodes[c].seen_by != pivot) nodes[c].outside = nodes[c].clique_weight;
                nodes[c].seen_by = pivot;
                nodes[c].outside -= nodes[v].weight;
            }
        }
        for (const int v : members) reconnect(v, pivot);
        merge_alike(members);
        prune(members, [&](int v) { return nodes[v].weight == 0; });

        for (const int v : members) nodes[pivot].clique_weight += nodes[v].weight;
        for (const int v : members) {
            Node& node = nodes[v];
            if (node.is_held) continue;
            node.degree = std::min(node.degree + nodes[pivot].clique_weight - node.weight, int(nodes.size()));
            queue[node.degree].push_back(v);
            lowest = std::min(lowest, node.degree);
        }
        nodes[pivot].neighbours = std::move(members);
    }

    std::vector<int> form_clique(int pivot) {
        nodes[pivot].weight = 0;
        std::vector<int> members;
        members.reserve(nodes[pivot].degree);
        const auto collect = [&](const std::vector<int>& candidates) {
            for (const int v : candidates) {
                if (nodes[v].weight > 0 && nodes[v].seen_by != pivot) members.push_back(v);
                nodes[v].seen_by = nodes[v].weight > 0 ? pivot : nodes[v].seen_by;
            }
        };
        collect(nodes[pivot].neighbours);
        for (const int c : nodes[pivot].cliques) {
            if (nodes[c].parent >= 0) continue;
            collect(nodes[c].neighbours);
            nodes[c].parent = pivot;
        }
        return members;
    }

    // Drops what the new clique covers, and leaves in `degree` a bound on the weight that it does not.
    void reconnect(int v, int pivot) {
        Node& node = nodes[v];
        prune(node.cliques, [&](int c) {
            if (nodes[c].parent < 0 && nodes[c].outside == 0) nodes[c].parent = pivot;
            return nodes[c].parent >= 0;
        });
        prune(node.neighbours, [&](int u) { return nodes[u].weight == 0 || nodes[u].seen_by == pivot; });
        int beyond = 0;
        node.hash = 0;
        for (const int c : node.cliques) beyond += nodes[c].outside, node.hash += c;
        for (const int u : node.neighbours) beyond += nodes[u].weight, node.hash += u;
        node.degree = std::min(node.degree, beyond);
        node.cliques.push_back(pivot);
        if (beyond == 0 && !node.is_held) chain(pivot, v);
    }

    // The lists keep their order through all of this, so equal sets are equal lists.
    void merge_alike(std::vector<int> members) {
        prune(members, [&](int v) { return nodes[v].is_held; });
        std::sort(members.begin(), members.end(), [&](int a, int b) {
            return nodes[a].hash != nodes[b].hash ? nodes[a].hash < nodes[b].hash : a < b;
        });
        for (auto a = members.begin(); a != members.end(); ++a) {
            Node& kept = nodes[*a];
            for (auto b = a + 1; kept.weight > 0 && b != members.end() && nodes[*b].hash == kept.hash; ++b) {
                const Node& twin = nodes[*b];
                if (twin.weight == 0 || twin.cliques != kept.cliques || twin.neighbours != kept.neighbours) continue;
                kept.weight += twin.weight;
                chain(*a, *b);
            }
        }
    }

    void chain(int kept, int twin) {
        const auto last = [&](int v) { return nodes[v].last_twin < 0 ? v : nodes[v].last_twin; };
        nodes[last(kept)].next_twin = twin;
        nodes[kept].last_twin = last(twin);
        nodes[twin].weight = 0;
    }
};
