// creaselab_kernels._lzw: GIF's compression of one frame, which may take a near colour to lengthen a match.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <vector>

#include "checked_arrays.h"

namespace nb = nanobind;
using namespace host;

namespace {

constexpr int kUnchanged = 255;  // The colour that leaves a pixel as it is.
constexpr int kReset = 256, kEnd = 257, kCodes = 4096, kFirstWidth = 9;

using Pixels = Array<const uint8_t, -1>;

// The strings that a decoder knows, as a tree.
struct Dictionary {
  std::array<int16_t, kCodes> child, sibling, parent;
  std::array<uint8_t, kCodes> colour;
  int size;

  void reset() {
    size = kEnd + 1;
    for (int code = 0; code < kReset; ++code) child[code] = parent[code] = -1, colour[code] = code;
  }

  void add(int code, int last) {
    child[size] = -1, sibling[size] = child[code], parent[size] = code, colour[size] = last;
    child[code] = size++;
  }
};

class Encoder {
 public:
  Encoder(const uint8_t* wanted, uint8_t* shown, const uint8_t* slacks, const uint8_t* distances, size_t count)
      : wanted_(wanted), shown_(shown), slacks_(slacks), distances_(distances), count_(count) {}

  std::string encode() {
    start_afresh();
    int last = -1;
    for (size_t place = 0; place < count_;) {
      // The decoder learns the last string with this one's first colour, and may be given it at once.
      const int first = best_first(place);
      if (last >= 0 && strings_.size == kCodes) {
        start_afresh();
      } else if (last >= 0) {
        strings_.add(last, first);
        if (strings_.size > 1 << width_) ++width_;
      }
      best_ = {first, 0, 0};
      search({first, 1, 0}, place);
      put(last = best_.code);
      place += best_.length;
      for (size_t at = place, code = last; code < kCodes; code = strings_.parent[code]) {
        --at;
        if (strings_.colour[code] != kUnchanged) shown_[at] = strings_.colour[code];
      }
    }
    if (last >= 0 && strings_.size < kCodes && strings_.size + 1 > 1 << width_) ++width_;
    put(kEnd);
    if (waiting_bits_) bytes_.push_back(static_cast<char>(waiting_));
    return std::move(bytes_);
  }

 private:
  struct Match {
    int code;
    size_t length;
    int error;
  };

  // How far a colour is from what is wanted at a place, or -1 if it will not do.
  int miss(size_t place, int colour) const {
    const int before = shown_[place], after = colour == kUnchanged ? before : colour;
    if (after == kUnchanged) return -1;
    const uint8_t* distances = distances_ + 256 * wanted_[place];
    // A pixel that is good enough keeps its colour, or still paper would shimmer.
    if (before != kUnchanged && distances[before] <= slacks_[place]) return after == before ? 0 : -1;
    return distances[after] <= slacks_[place] ? distances[after] : -1;
  }

  int best_first(size_t place) {
    if (miss(place, kUnchanged) < 0) return wanted_[place];
    best_ = {};
    search({kUnchanged, 1, 0}, place);
    const size_t unchanged = best_.length;
    search({shown_[place], 1, 0}, place);
    return best_.length > unchanged ? shown_[place] : kUnchanged;
  }

  // Keeps the longest string that will do, and of those the truest.
  void search(Match match, size_t start) {
    for (bool goes_on = true; goes_on;) {
      if (match.length > best_.length || (match.length == best_.length && match.error < best_.error)) best_ = match;
      if (start + match.length == count_) return;
      Match next{};
      goes_on = false;
      for (int code = strings_.child[match.code]; code >= 0; code = strings_.sibling[code]) {
        const int error = miss(start + match.length, strings_.colour[code]);
        if (error < 0) continue;
        if (goes_on) search(next, start);
        next = {code, match.length + 1, match.error + error}, goes_on = true;
      }
      match = next;
    }
  }

  void start_afresh() {
    put(kReset);
    width_ = kFirstWidth;
    strings_.reset();
  }

  void put(int code) {
    waiting_ |= code << waiting_bits_;
    for (waiting_bits_ += width_; waiting_bits_ >= 8; waiting_bits_ -= 8, waiting_ >>= 8)
      bytes_.push_back(static_cast<char>(waiting_));
  }

  const uint8_t* wanted_;
  uint8_t* shown_;
  const uint8_t *slacks_, *distances_;
  size_t count_;
  Dictionary strings_;
  Match best_{};
  int width_ = kFirstWidth, waiting_ = 0, waiting_bits_ = 0;
  std::string bytes_;
};

nb::bytes encode(Pixels wanted, Array<uint8_t, -1> shown, Pixels slacks, Array<const uint8_t, 256, 256> distances) {
  const size_t count = wanted.shape(0);
  require(shown.shape(0) == count && slacks.shape(0) == count, "an array does not have one entry for each pixel");
  require(std::count(wanted.data(), wanted.data() + count, kUnchanged) == 0, "the last colour is reserved");
  std::string bytes;
  {
    nb::gil_scoped_release unlocked;
    bytes = Encoder(wanted.data(), shown.data(), slacks.data(), distances.data(), count).encode();
  }
  return nb::bytes(bytes.data(), bytes.size());
}

}  // namespace

NB_MODULE(_lzw, module) {
  using namespace nb::literals;
  module.def("encode", encode, "wanted"_a, "shown"_a.noconvert(), "slacks"_a, "distances"_a);
}
