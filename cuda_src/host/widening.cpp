// creaselab_kernels._widening: a matrix of 3 x 3 blocks, plus springs that come and go.
#include <algorithm>
#include <array>

#include "checked_arrays.h"

using namespace host;

namespace {

using Corners = Array<const int, -1, 4>;

// A block's row and column as one number, in the order of compressed rows.
using Key = uint64_t;
Key key_of(int a, int b) { return Key(std::min(a, b)) << 32 | Key(std::max(a, b)); }

// Where each key stands in a list, by open addressing.
class Places {
 public:
  explicit Places(const std::vector<Key>& keys = {}) {
    while (size_t(1) << bits_ < 3 * keys.size()) ++bits_;
    slots_.assign(size_t(1) << bits_, {0, -1});
    for (size_t n = 0; n < keys.size(); ++n) slots_[slot(keys[n])] = {keys[n], int(n)};
  }

  // -1 if it is not there.
  int operator[](Key key) const { return slots_[slot(key)].second; }

 private:
  int bits_ = 1;
  std::vector<std::pair<Key, int>> slots_;

  size_t slot(Key key) const {
    constexpr Key kGoldenRatio = 0x9e3779b97f4a7c15;
    size_t at = key * kGoldenRatio >> (64 - bits_);
    while (slots_[at].second >= 0 && slots_[at].first != key) at = (at + 1) & (slots_.size() - 1);
    return at;
  }
};

// Blocks on and above the diagonal, in compressed rows. Springs that have gone keep their blocks for a while,
// because a new pattern must be analysed before it can be factorised.
class Widened {
 public:
  Widened(const IndexList& row_starts, const IndexList& columns) : size_(int(row_starts.size()) - 1) {
    require(size_ > 0, "the matrix must have a row");
    require_indices(row_starts, columns.size() + 1, "row_starts");
    require_indices(columns, size_, "columns");
    for (int row = 0; row < size_; ++row)
      for (int n = row_starts(row); n < row_starts(row + 1); ++n) own_.push_back(key_of(row, columns(n)));
    take(own_);
  }

  // Makes room for the springs that have stiffness. True if the pattern changed, and then it has room for all.
  bool cover(Corners corners, Array<const double, -1> stiffness) {
    require_indices(corners, size_, "corners");
    require(stiffness.shape(0) == corners.shape(0), "each spring must have a stiffness");
    std::vector<Key> wanted;
    std::vector<char> used(keys_.size());
    bool covered = true;
    for (size_t s = 0; s < corners.shape(0); ++s)
      for (int a = 0; a < 4; ++a)
        for (int b = a + 1; b < 4; ++b) {
          const Key key = key_of(corners(s, a), corners(s, b));
          if (const int place = places_[key]; place >= 0) used[place] = true;
          else wanted.push_back(key), covered &= stiffness(s) == 0;
        }
    if (covered) return false;
    for (const Key key : own_) used[places_[key]] = true;
    const bool wasteful = keys_.size() > kMostWaste * std::count(used.begin(), used.end(), true);
    for (size_t n = 0; n < keys_.size(); ++n)
      if (used[n] || !wasteful) wanted.push_back(keys_[n]);
    take(std::move(wanted));
    return true;
  }

  nb::tuple pattern() const {
    std::vector<int> starts(size_ + 1), columns;
    for (const Key key : keys_) columns.push_back(int(key & 0xffffffff)), starts[(key >> 32) + 1] = int(columns.size());
    return nb::make_tuple(to_numpy(std::move(starts)), to_numpy(std::move(columns)));
  }

  // Each spring adds stiffness x j j^T, where j is its direction times each corner's weight.
  nb::object sum(Array<const double, -1, 3, 3> own, Corners corners, Array<const double, -1, 4> weights,
                 Points directions, Array<const double, -1> stiffness) const {
    const size_t springs = corners.shape(0);
    require(own.shape(0) == own_.size(), "the matrix does not fit the pattern");
    require(weights.shape(0) == springs && directions.shape(0) == springs && stiffness.shape(0) == springs,
            "the springs' arrays differ in length");
    require_indices(corners, size_, "corners");
    std::vector<double> blocks(9 * keys_.size());
    for (size_t n = 0; n < own_.size(); ++n) std::copy_n(own.data() + 9 * n, 9, blocks.data() + 9 * size_t(places_[own_[n]]));
    for (size_t s = 0; s < springs; ++s) {
      if (stiffness(s) == 0) continue;
      std::array<double, 9> outer;
      for (int n = 0; n < 9; ++n) outer[n] = stiffness(s) * directions(s, n / 3) * directions(s, n % 3);
      for (int a = 0; a < 4; ++a)
        for (int b = 0; b < 4; ++b) {
          const double weight = weights(s, a) * weights(s, b);
          if (corners(s, a) > corners(s, b) || weight == 0) continue;
          const int place = places_[key_of(corners(s, a), corners(s, b))];
          if (place < 0) throw std::invalid_argument("the pattern does not cover a spring");
          for (int n = 0; n < 9; ++n) blocks[9 * size_t(place) + n] += weight * outer[n];
        }
    }
    return to_numpy(std::move(blocks));
  }

 private:
  static constexpr double kMostWaste = 1.5;
  const int size_;
  std::vector<Key> own_, keys_;
  Places places_;

  void take(std::vector<Key> keys) {
    std::sort(keys.begin(), keys.end());
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    keys_ = std::move(keys), places_ = Places(keys_);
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
