// creaselab_kernels._cholesky: sparse Cholesky for matrices of 3 x 3 blocks.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>

#include "builds.h"
#include "checked_arrays.h"
#include "cpu/thread_pool.h"
#include "structure.h"

using host::IndexList;
using host::to_numpy;

namespace {

template <class... Shape>
using Doubles = nb::ndarray<const double, Shape..., nb::c_contig, nb::device::cpu>;

std::vector<std::string> builds() {
    if (runs_avx512()) return {"avx512", "avx2", "portable"};
    if (runs_avx2()) return {"avx2", "portable"};
    return {"portable"};
}

const Numerics& numerics_for(const std::string& build) {
#ifdef HAS_AVX2_BUILD
    if (build == "avx512" && runs_avx512()) return avx512::numerics;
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
    Cholesky(const IndexList& row_starts, const IndexList& columns, const std::string& build, int threads)
        : numerics(numerics_for(build)),
          size(checked_size(row_starts, columns)),
          structure(size, row_starts.data(), columns.data()),
          threads(structure.products() < products_worth_sharing ? 1 : std::clamp(threads, 1, int(structure.tasks.size()))),
          unknowns(4 * std::size_t(size)) {}

    long long block_count() const { return structure.panels.back().first_block; }
    double products() const { return structure.products(); }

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
            for (std::size_t n = 0; n < std::size_t(size); ++n) {
                std::copy_n(&right_side(structure.order[n], 0), 3, &unknowns[4 * n]);
                unknowns[4 * n + 3] = 0;
            }
            share(false, [&](const Factor& factor, Pass& pass, int first, int end, int) { numerics.forwards(factor, pass, first, end); });
            for (std::size_t n = 0; n < signs.size(); ++n) unknowns[n] *= signs[n];
            share(true, [&](const Factor& factor, Pass& pass, int first, int end, int) { numerics.backwards(factor, pass, first, end); });
            for (std::size_t n = 0; n < std::size_t(size); ++n) {
                std::copy_n(&unknowns[4 * n], 3, &solution[4 * std::size_t(structure.order[n])]);
            }
        }
        return to_numpy(std::move(solution));
    }

  private:
    static constexpr double products_worth_sharing = 2e6;  // a few milliseconds

    const Numerics& numerics;
    const int size;
    const Structure structure;
    const int threads;
    std::unique_ptr<FactorBlock[]> blocks;
    std::vector<double> unknowns, signs;
    bool is_factorised = false;

    bool decompose(const Doubles<nb::shape<-1, 3, 3>>& matrix, const Doubles<nb::ndim<1>>& shifts) {
        is_factorised = false;
        if (matrix.shape(0) != structure.entries.size() || int(shifts.size()) != size) {
            throw std::invalid_argument("the matrix does not fit the pattern");
        }
        if (!blocks) blocks.reset(new FactorBlock[block_count()]);
        const nb::gil_scoped_release unlocked;
        std::vector<int> places(std::size_t(threads) * size);
        const bool failed = share(false, [&](const Factor& factor, Pass& pass, int first, int end, int thread) {
            int* const own = places.data() + std::size_t(thread) * size;
            numerics.factorise(factor, pass, first, end, matrix.data(), shifts.data(), own);
        });
        return is_factorised = !failed;
    }

    // Threads take the tasks in order, so one never waits for a task that nobody has begun. Says whether the pass failed.
    template <class Take>
    bool share(bool last_first, Take take) {
        const Factor shared = factor();
        std::vector<char> finished(size);
        Pass pass{finished.data(), false};
        std::atomic<int> next{0};
        ThreadPool::run(threads, threads, [&](int thread) {
            if (threads == 1) return take(shared, pass, 0, shared.panel_count, thread);
            for (int count = int(structure.tasks.size()), n; (n = next++) < count;) {
                const Structure::Task task = structure.tasks[last_first ? count - 1 - n : n];
                take(shared, pass, task.first, task.end, thread);
            }
        });
        return pass.failed;
    }

    Factor factor() {
        return {size, int(structure.panels.size()) - 1, structure.order.data(), structure.panels.data(),
                structure.rows.data(), structure.updates.data(), structure.entries.data(), blocks.get(),
                unknowns.data(), signs.empty() ? nullptr : signs.data()};
    }
};

}  // namespace

NB_MODULE(_cholesky, module) {
    module.def("builds", &builds);
    nb::class_<Cholesky>(module, "Cholesky")
        .def(nb::init<const IndexList&, const IndexList&, const std::string&, int>(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg("threads") = 1, nb::call_guard<nb::gil_scoped_release>())
        .def_prop_ro("products", &Cholesky::products)
        .def("factorise", &Cholesky::factorise)
        .def("factorise_indefinite", &Cholesky::factorise_indefinite)
        .def("solve", &Cholesky::solve);
}
