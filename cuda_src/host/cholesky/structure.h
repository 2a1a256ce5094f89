// Everything about the factor that follows from where the matrix's blocks are.
#pragma once
#include "factor.h"
#include "ordering.h"

struct Structure {
    static constexpr int widest_panel = 24;  // four of its rows stay in the first-level cache

    std::vector<int> order, rows;
    std::vector<Panel> panels;
    std::vector<Update> updates;
    std::vector<Entry> entries;

    // The blocks on and above the diagonal, in compressed rows.
    Structure(int size, const int* row_starts, const int* columns) : rank(size), panel_of(size) {
        std::vector<std::vector<int>> graph(size);
        for (int row = 0; row < size; ++row) {
            for (int n = row_starts[row] + 1; n < row_starts[row + 1]; ++n) {
                graph[row].push_back(columns[n]);
                graph[columns[n]].push_back(row);
            }
        }
        order = MinimumDegree(graph).order();
        for (int column = 0; column < size; ++column) rank[order[column]] = column;
        find_panels(graph);
        list_updates();
        place_entries(row_starts, columns);
    }

  private:
    std::vector<int> rank, panel_of;

    // A column's rows are the matrix's, and those of each panel whose first row below is this column.
    void find_panels(const std::vector<std::vector<int>>& graph) {
        const int size = int(order.size());
        std::vector<std::vector<int>> children(size);
        std::vector<int> seen_by(size, -1);
        const auto for_each_row = [&](int column, auto visit) {
            for (const int neighbour : graph[order[column]]) {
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

    template <class Item>
    void group(const std::vector<std::vector<Item>>& by_panel, int Panel::*first, std::vector<Item>& all) {
        for (std::size_t number = 0; number < panels.size(); ++number) {
            panels[number].*first = int(all.size());
            all.insert(all.end(), by_panel[number].begin(), by_panel[number].end());
        }
    }

    void list_updates() {
        std::vector<std::vector<Update>> by_panel(panels.size());
        for (int number = 0; number < int(panels.size()); ++number) {
            const int* const own = rows.data() + panels[number].first_row;
            for (int first = panels[number].width, end = first; first < panels[number].height; first = end) {
                while (end < panels[number].height && panel_of[own[end]] == panel_of[own[first]]) ++end;
                by_panel[panel_of[own[first]]].push_back({number, first, end});
            }
        }
        group(by_panel, &Panel::first_update, updates);
    }

    void place_entries(const int* row_starts, const int* columns) {
        std::vector<std::vector<Entry>> by_panel(panels.size());
        for (int vertex = 0; vertex < int(order.size()); ++vertex) {
            for (int n = row_starts[vertex]; n < row_starts[vertex + 1]; ++n) {
                const auto [column, row] = std::minmax(rank[vertex], rank[columns[n]]);
                const Panel& panel = panels[panel_of[column]];
                const int* const own = rows.data() + panel.first_row;
                const int place = int(std::lower_bound(own, own + panel.height, row) - own);
                by_panel[panel_of[column]].push_back({n, place * panel.width + column - panel.first_column, row != rank[vertex]});
            }
        }
        group(by_panel, &Panel::first_entry, entries);
    }
};
