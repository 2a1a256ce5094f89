// The CUDA kernels, compiled for the CPU: once for each set of vector instructions, in namespace BUILD.
// Nothing here may use a library's inline functions, whose copies the linker would mix between builds.
#include <math.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include <utility>

#include "kernel_table.h"

namespace BUILD {

#include "platform.h"
#include "source/kernels.cu"
#include "assemble.h"

template <class Argument>
struct Unpack {
    static constexpr char letter = 'P';
    static Argument from(Word word) { return static_cast<Argument>(word.pointer); }
};
template <>
struct Unpack<int> {
    static constexpr char letter = 'i';
    static int from(Word word) { return int(word.integer); }
};
template <>
struct Unpack<double> {
    static constexpr char letter = 'd';
    static double from(Word word) { return word.real; }
};

template <auto kernel>
struct Entry;

template <class... Arguments, void (*kernel)(Arguments...)>
struct Entry<kernel> {
    static constexpr char signature[] = {Unpack<Arguments>::letter..., 0};

    static void run(const Word* words, Block block) {
        current_block = block;
        call(words, std::index_sequence_for<Arguments...>());
    }

    template <std::size_t... n>
    static void call(const Word* words, std::index_sequence<n...>) {
        kernel(Unpack<Arguments>::from(words[n])...);
    }
};

#define KERNEL_ROW(name) {#name, Entry<name>::signature, Entry<name>::run},
static const Kernel kernels[] = {FOR_EACH_KERNEL(KERNEL_ROW) KERNEL_ROW(assemble_hessian){}};

#define TERM_ROW(Term) {#Term, Term<float>::arity, Term<float>::unwraps},
static const TermShape terms[] = {FOR_EACH_TERM(TERM_ROW){}};

const KernelTable table{kernels, terms};

}  // namespace BUILD
