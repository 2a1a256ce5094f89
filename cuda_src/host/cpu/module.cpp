// creaselab_kernels._cpu: launches the CPU builds of the kernels.
#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstring>
#include <stdexcept>

#include "builds.h"
#include "kernel_table.h"
#include "thread_pool.h"

namespace nb = nanobind;

namespace {

std::vector<std::string> builds() {
    if (runs_avx2()) return {"avx2", "portable"};
    return {"portable"};
}

const Kernel& find_kernel(const std::string& build, const std::string& name) {
    const KernelTable* table = build == "portable" ? &portable::table : nullptr;
#ifdef HAS_AVX2_BUILD
    if (build == "avx2" && runs_avx2()) table = &avx2::table;
#endif
    if (!table) throw std::invalid_argument("this processor can't run the build " + build);
    for (const Kernel* kernel = table->kernels; kernel->name; ++kernel) {
        if (name == kernel->name) return *kernel;
    }
    throw std::invalid_argument("there is no kernel " + name);
}

void* shared_memory(std::size_t bytes) {
    struct alignas(64) Line {
        char bytes[64];
    };
    thread_local std::vector<Line> lines;
    if (lines.size() * sizeof(Line) < bytes) lines.resize(bytes / sizeof(Line) + 1);
    return lines.data();
}

struct Launch {
    const Kernel& kernel;
    int blocks;
    std::size_t shared_bytes;
    std::vector<Word> words;
};

using Request = std::tuple<std::string, int, std::size_t, nb::bytes>;

void run(const std::string& build, int threads, const std::vector<Request>& requests, int first_step, int steps) {
    std::vector<Launch> launches;
    for (const auto& [name, blocks, shared_bytes, packed] : requests) {
        const Kernel& kernel = find_kernel(build, name);
        std::vector<Word> words(std::strlen(kernel.signature));
        if (packed.size() != words.size() * sizeof(Word)) throw std::invalid_argument("wrong arguments for " + name);
        std::memcpy(words.data(), packed.c_str(), packed.size());
        launches.push_back({kernel, blocks, shared_bytes, words});
    }
    const nb::gil_scoped_release unlocked;
    for (int step = 0; step < steps; ++step) {
        for (Launch& launch : launches) {
            if (first_step >= 0) launch.words.back().integer = first_step + step;
            ThreadPool::run(launch.blocks, threads, [&launch](int block) {
                launch.kernel.run(launch.words.data(), {block, shared_memory(launch.shared_bytes)});
            });
        }
    }
}

std::map<std::string, std::string> signatures() {
    std::map<std::string, std::string> found;
    for (const Kernel* kernel = portable::table.kernels; kernel->name; ++kernel) found[kernel->name] = kernel->signature;
    return found;
}

std::vector<std::tuple<std::string, int, bool, bool>> terms() {
    std::vector<std::tuple<std::string, int, bool, bool>> found;
    for (const TermShape* const* term = portable::table.terms; *term; ++term) {
        found.emplace_back((*term)->name, (*term)->arity, (*term)->unwraps, (*term)->only_moves);
    }
    return found;
}

}  // namespace

NB_MODULE(_cpu, module) {
    module.def("builds", &builds);
    module.def("signatures", &signatures);
    module.def("terms", &terms);
    module.def("run", &run);
}
