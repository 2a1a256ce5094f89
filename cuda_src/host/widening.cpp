// creaselab_kernels._widening: a matrix of 3 x 3 blocks, plus springs that come and go.
#include <algorithm>
#include <array>

#include "checked_arrays.h"
#include "index_arrays.h"

using namespace host;

namespace {

using Corners = Array<const int, -1, 4>;

// Blocks on and above the diagonal, in compressed rows. Springs that have gone keep their blocks for a while,
// because a new pattern must be analysed before it can be factorised.
class Widened {
 public:
  Widened(const IndexList& row_starts, const IndexList& columns) {
    require(row_starts.size() > 1, "the matrix must have a row");
    check_indices(row_starts, int(columns.size()) + 1);
    check_indices(columns, int(row_starts.size()) - 1);
    for (size_t row = 0; row + 1 < row_starts.size(); ++row) {
      require(row_starts(row) < row_starts(row + 1), "each row must have a block");
      own_.emplace_back(columns.data() + row_starts(row), columns.data() + row_starts(row + 1));
      require(std::is_sorted(own_.back().begin(), own_.back().end()), "columns must rise");
      own_count_ += own_.back().size();
    }
    rows_ = own_;
    number();
  }

  // Makes room for the springs that have stiffness. True if the pattern changed, and then it has room for all.
  bool cover(Corners corners, Array<const double, -1> stiffness) {
    require_indices(corners, rows_.size(), "corners");
    require(stiffness.shape(0) == corners.shape(0), "each spring must have a stiffness");
    bool covered = true;
    for (size_t s = 0; covered && s < corners.shape(0); ++s)
      if (stiffness(s) != 0) each_block(corners, s, [&](int row, int column) { covered &= find(row, column) >= 0; });
    if (covered) return false;
    std::vector<std::vector<int>> fresh = own_;
    for (auto* rows : {&fresh, &rows_})
      for (size_t s = 0; s < corners.shape(0); ++s)
        each_block(corners, s, [&](int row, int column) {
          std::vector<int>& columns = (*rows)[row];
          const auto at = std::lower_bound(columns.begin(), columns.end(), column);
          if (at == columns.end() || *at != column) columns.insert(at, column);
        });
    if (count(rows_) > kMostWaste * count(fresh)) rows_ = std::move(fresh);
    number();
    return true;
  }

  nb::tuple pattern() const {
    std::vector<int> columns;
    for (const auto& row : rows_) columns.insert(columns.end(), row.begin(), row.end());
    return nb::make_tuple(to_numpy(std::vector<int>(starts_)), to_numpy(std::move(columns)));
  }

  // Each spring adds stiffness x j j^T, where j is its direction times each corner's weight.
  nb::object sum(Array<const double, -1, 3, 3> own, Corners corners, Array<const double, -1, 4> weights,
                 Points directions, Array<const double, -1> stiffness) const {
    const size_t springs = corners.shape(0);
    require(own.shape(0) == own_count_, "the matrix does not fit the pattern");
    require(weights.shape(0) == springs && directions.shape(0) == springs && stiffness.shape(0) == springs,
            "the springs' arrays differ in length");
    require_indices(corners, rows_.size(), "corners");
    std::vector<double> blocks(9 * size_t(starts_.back()));
    for (size_t n = 0; n < own_count_; ++n) std::copy_n(own.data() + 9 * n, 9, blocks.data() + 9 * size_t(places_[n]));
    for (size_t s = 0; s < springs; ++s) {
      if (stiffness(s) == 0) continue;
      std::array<double, 9> outer;
      for (int n = 0; n < 9; ++n) outer[n] = stiffness(s) * directions(s, n / 3) * directions(s, n % 3);
      for (int a = 0; a < 4; ++a)
        for (int b = 0; b < 4; ++b) {
          const double weight = weights(s, a) * weights(s, b);
          if (corners(s, a) > corners(s, b) || weight == 0) continue;
          const int place = find(corners(s, a), corners(s, b));
          if (place < 0) throw std::invalid_argument("the pattern does not cover a spring");
          for (int n = 0; n < 9; ++n) blocks[9 * size_t(place) + n] += weight * outer[n];
        }
    }
    return to_numpy(std::move(blocks));
  }

 private:
  static constexpr double kMostWaste = 1.5;
  std::vector<std::vector<int>> own_, rows_;
  std::vector<int> starts_, places_;
  size_t own_count_ = 0;

  template <class Visit>
  static void each_block(const Corners& corners, size_t s, Visit visit) {
    for (int a = 0; a < 4; ++a)
      for (int b = a + 1; b < 4; ++b) visit(std::min(corners(s, a), corners(s, b)), std::max(corners(s, a), corners(s, b)));
  }

  static size_t count(const std::vector<std::vector<int>>& rows) {
    size_t total = 0;
    for (const auto& row : rows) total += row.size();
    return total;
  }

  int find(int row, int column) const {
    const std::vector<int>& columns = rows_[row];
    const auto at = std::lower_bound(columns.begin(), columns.end(), column);
    return at != columns.end() && *at == column ? starts_[row] + int(at - columns.begin()) : -1;
  }

  void number() {
    starts_.assign(1, 0), places_.clear();
    for (const auto& row : rows_) starts_.push_back(starts_.back() + int(row.size()));
    for (size_t row = 0; row < own_.size(); ++row)
      for (const int column : own_[row]) places_.push_back(find(int(row), column));
  }
};

}  // namespace

NB_MODULE(_widening, module) {
  nb::class_<Widened>(module, "Widened")
      .def(nb::init<const IndexList&, const IndexList&>())
      .def("cover", &Widened::cover)
      .def("pattern", &Widened::pattern)
      .def("sum", &Widened::sum);
}
