// Everything about the factor that follows from where the matrix's blocks are.
#pragma once
#include "dissection.h"
#include "factor.h"
#include "ordering.h"

// The factor's panels, for one order of elimination.
struct Outline {
    std::vector<int> order, rank, rows, panel_of;
    std::vector<Panel> panels;

    Outline(const Graph& graph, std::vector<int> of) : order(std::move(of)), rank(order.size()), panel_of(order.size()) {
        for (int column = 0; column < graph.size(); ++column) rank[order[column]] = column;
        find_panels(graph);
    }

    // Products of two blocks, which is nearly all that a factorisation does.
    double products() const {
        double sum = 0;
        for (const Panel& panel : panels) {
            for (int j = 0; j < panel.width; ++j) sum += 0.5 * (panel.height - j) * (panel.height - j);
        }
        return sum;
    }

  private:
    // A column's rows are the matrix's, and those of each panel whose first row below is this column.
    void find_panels(const Graph& graph) {
        const int size = int(order.size());
        std::vector<std::vector<int>> children(size);
        std::vector<int> seen_by(size, -1);
        const auto for_each_row = [&](int column, auto visit) {
            for (const int neighbour : graph.around(order[column])) {
                if (rank[neighbour] > column) visit(rank[neighbour]);
            }
            for (const int child : children[column]) {
                const Panel& panel = panels[child];
                for (int n = panel.width; n < panel.height; ++n) visit(rows[panel.first_row + n]);
            }
        };
        long long blocks = 0;
        for (int column = 0; column < size;) {
            const int number = int(panels.size());
            Panel panel{column, 1, 0, (long long)rows.size(), blocks, 0, 0};
            const auto add = [&](int row) {
                if (seen_by[row] != number) rows.push_back(row);
                seen_by[row] = number;
            };
            add(column);
            for_each_row(column, add);
            std::sort(rows.begin() + panel.first_row, rows.end());
            panel.height = int(rows.size() - panel.first_row);
            for (panel_of[column++] = number; column < size && panel.width < widest_panel; ++panel.width) {
                bool fits = seen_by[column] == number;
                if (fits) for_each_row(column, [&](int row) { fits &= seen_by[row] == number; });
                if (!fits) break;
                panel_of[column++] = number;
            }
            if (panel.height > panel.width) children[rows[panel.first_row + panel.width]].push_back(number);
            blocks += (long long)panel.width * panel.height;
            panels.push_back(panel);
        }
        panels.push_back({size, 0, 0, (long long)rows.size(), blocks, 0, 0});
    }
};

// Minimum degree is quick to find. Dissection gives a large sheet a cheaper factor, and is tried where it may pay.
inline Outline cheapest_outline(const Graph& graph) {
    constexpr double products_worth_dissecting = 3000;  // for each vertex
    Outline plain(graph, MinimumDegree(graph, std::vector<char>(graph.size())).order());
    if (plain.products() < products_worth_dissecting * graph.size()) return plain;

    const Dissection dissection(graph);
    std::vector<int> order = MinimumDegree(graph, dissection.separates).order();
    for (int v = 0; v < graph.size(); ++v) {
        if (dissection.separates[v]) order.push_back(v);
    }
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return dissection.stage[a] < dissection.stage[b]; });
    Outline dissected(graph, std::move(order));
    return dissected.products() < plain.products() ? std::move(dissected) : std::move(plain);
}

struct Structure : Outline {
    struct Task {
        int first, end;  // panels
    };
    std::vector<Update> updates;
    std::vector<Entry> entries;
    std::vector<Task> tasks;  // each needs only earlier ones

    // The blocks on and above the diagonal, in compressed rows.
    Structure(int size, const int* row_starts, const int* columns) : Outline(cheapest_outline(Graph(size, row_starts, columns))) {
        list_updates();
        place_entries(row_starts, columns);
        list_tasks();
    }

  private:
    // First the small subtrees, which need nothing of each other; then the panels above them, one by one.
    void list_tasks() {
        constexpr int least_subtrees = 32;
        const int count = int(panels.size()) - 1;
        std::vector<int> lowest(count), members(count, 1);
        std::iota(lowest.begin(), lowest.end(), 0);
        for (int number = 0; number < count; ++number) {
            const Panel& panel = panels[number];
            if (panel.height == panel.width) continue;
            const int parent = panel_of[rows[panel.first_row + panel.width]];
            lowest[parent] = std::min(lowest[parent], lowest[number]);
            members[parent] += members[number];
        }
        std::vector<Task> above;
        for (int end = count; end > 0;) {
            const int first = lowest[end - 1];
            const bool is_small = panels[end].first_block - panels[first].first_block <= panels[count].first_block / least_subtrees;
            if (is_small && members[end - 1] == end - first) tasks.push_back({first, end}), end = first;
            else above.push_back({end - 1, end}), --end;
        }
        tasks.insert(tasks.end(), above.rbegin(), above.rend());
    }

    // Sorts items by their panels, and keeps their order within each.
    template <class Item>
    void group(const std::vector<std::pair<int, Item>>& by_panel, int Panel::*first, std::vector<Item>& all) {
        for (const auto& [number, item] : by_panel) ++(panels[number].*first);
        for (std::size_t number = 1; number < panels.size(); ++number) panels[number].*first += panels[number - 1].*first;
        all.resize(by_panel.size());
        for (auto each = by_panel.rbegin(); each != by_panel.rend(); ++each) all[--(panels[each->first].*first)] = each->second;
    }

    void list_updates() {
        std::vector<std::pair<int, Update>> by_panel;
        for (int number = 0; number < int(panels.size()); ++number) {
            const int* const own = rows.data() + panels[number].first_row;
            for (int first = panels[number].width, end = first; first < panels[number].height; first = end) {
                while (end < panels[number].height && panel_of[own[end]] == panel_of[own[first]]) ++end;
                by_panel.push_back({panel_of[own[first]], {number, first, end}});
            }
        }
        group(by_panel, &Panel::first_update, updates);
    }

    void place_entries(const int* row_starts, const int* columns) {
        std::vector<std::pair<int, Entry>> by_panel;
        by_panel.reserve(row_starts[order.size()]);
        for (int vertex = 0; vertex < int(order.size()); ++vertex) {
            for (int n = row_starts[vertex]; n < row_starts[vertex + 1]; ++n) {
                const auto [column, row] = std::minmax(rank[vertex], rank[columns[n]]);
                const Panel& panel = panels[panel_of[column]];
                const int* const own = rows.data() + panel.first_row;
                const int place = int(std::lower_bound(own, own + panel.height, row) - own);
                by_panel.push_back({panel_of[column], {n, place * panel.width + column - panel.first_column, row != rank[vertex]}});
            }
        }
        group(by_panel, &Panel::first_entry, entries);
    }
};
