// creaselab_kernels._cholesky: sparse Cholesky for matrices of 3 x 3 blocks.
#include <nanobind/stl/string.h>

#include <algorithm>
#include <memory>

#include "builds.h"
#include "checked_arrays.h"
#include "structure.h"

using host::IndexList;
using host::to_numpy;

namespace {

template <class... Shape>
using Doubles = nb::ndarray<const double, Shape..., nb::c_contig, nb::device::cpu>;

const Numerics& numerics_for(const std::string& build) {
#ifdef HAS_AVX2_BUILD
    if (build == "avx2" && runs_avx2()) return avx2::numerics;
#endif
    if (build != "portable") throw std::invalid_argument("this processor can't run the build " + build);
    return portable::numerics;
}

int checked_size(const IndexList& row_starts, const IndexList& columns) {
    const int size = int(row_starts.size()) - 1;
    bool sound = size > 0 && row_starts(0) == 0 && row_starts(size) == int(columns.size());
    for (int row = 0; sound && row < size; ++row) {
        const int first = row_starts(row), end = row_starts(row + 1);
        sound = first < end && end <= int(columns.size()) && columns(first) == row && columns(end - 1) < size;
        for (int n = first + 1; sound && n < end; ++n) sound = columns(n - 1) < columns(n);
    }
    if (!sound) throw std::invalid_argument("each row must list its diagonal, then rising columns");
    return size;
}

class Cholesky {
  public:
    Cholesky(const IndexList& row_starts, const IndexList& columns, const std::string& build)
        : numerics(numerics_for(build)),
          size(checked_size(row_starts, columns)),
          structure(size, row_starts.data(), columns.data()),
          places(size),
          scratch(4 * std::size_t(size)) {}

    long long block_count() const { return structure.panels.back().first_block; }

    bool factorise(const Doubles<nb::shape<-1, 3, 3>>& matrix, const Doubles<nb::ndim<1>>& shifts) {
        signs.clear();
        return decompose(matrix, shifts);
    }

    int factorise_indefinite(const Doubles<nb::shape<-1, 3, 3>>& matrix, const Doubles<nb::ndim<1>>& shifts) {
        signs.resize(4 * std::size_t(size));
        return decompose(matrix, shifts) ? int(std::count(signs.begin(), signs.end(), -1.0)) : -1;
    }

    nb::object solve(const Doubles<nb::shape<-1, 4>>& right_side) {
        if (!is_factorised) throw std::invalid_argument("there is no factor to solve with");
        if (int(right_side.shape(0)) != size) throw std::invalid_argument("the right side does not fit the matrix");
        std::vector<double> solution(right_side.size());
        {
            const nb::gil_scoped_release unlocked;
            numerics.solve(factor(), right_side.data(), solution.data());
        }
        return to_numpy(std::move(solution));
    }

  private:
    const Numerics& numerics;
    const int size;
    const Structure structure;
    std::unique_ptr<FactorBlock[]> blocks;
    std::vector<int> places;
    std::vector<double> scratch, signs;
    bool is_factorised = false;

    bool decompose(const Doubles<nb::shape<-1, 3, 3>>& matrix, const Doubles<nb::ndim<1>>& shifts) {
        is_factorised = false;
        if (matrix.shape(0) != structure.entries.size() || int(shifts.size()) != size) {
            throw std::invalid_argument("the matrix does not fit the pattern");
        }
        if (!blocks) blocks.reset(new FactorBlock[block_count()]);
        const nb::gil_scoped_release unlocked;
        return is_factorised = numerics.factorise(factor(), matrix.data(), shifts.data());
    }

    Factor factor() {
        return {size, int(structure.panels.size()) - 1, structure.order.data(), structure.panels.data(),
                structure.rows.data(), structure.updates.data(), structure.entries.data(), blocks.get(),
                places.data(), scratch.data(), signs.empty() ? nullptr : signs.data()};
    }
};

}  // namespace

NB_MODULE(_cholesky, module) {
    nb::class_<Cholesky>(module, "Cholesky")
        .def(nb::init<const IndexList&, const IndexList&, const std::string&>(), nb::call_guard<nb::gil_scoped_release>())
        .def("factorise", &Cholesky::factorise)
        .def("factorise_indefinite", &Cholesky::factorise_indefinite)
        .def("solve", &Cholesky::solve);
}
