// The CUDA kernels, compiled for the CPU: once for each set of vector instructions, in namespace BUILD.
#include <utility>

#include "prelude.h"

namespace BUILD {

#define TERMS_COMPILED_APART
#define SCATTER_TERM(Term, Scalar, rows, pass, slots) Compiled##Term::scatter(rows, pass, slots)

#include "platform.h"
#include "source/passes.cuh"
#include "source/terms.cuh"
#include "term.h"

FOR_EACH_TERM(DECLARE_TERM)

#include "source/kernels.cu"
#include "assemble.h"

thread_local Block current_block;

template <class Argument>
struct Unpack {
    static constexpr char letter = 'P';
    static Argument from(Word word) { return static_cast<Argument>(word.pointer); }
};
template <>
struct Unpack<const Layout*> {
    static constexpr char letter = 'L';
    static const Layout* from(Word word) { return static_cast<const Layout*>(word.pointer); }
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

#define TERM_ROW(Term) &Compiled##Term::shape,
static const TermShape* const terms[] = {FOR_EACH_TERM(TERM_ROW) nullptr};

const KernelTable table{kernels, terms};

}  // namespace BUILD
