// Runs the GPU's own source on the CPU. Each CUDA thread is a fibre, which gives way only at a barrier.
// Running the threads in the opposite order gives other results if a barrier is missing.
#undef _FORTIFY_SOURCE  // which forbids a jump to another stack
#include <math.h>
#include <setjmp.h>
#include <ucontext.h>

#include <cstring>
#include <deque>
#include <functional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

struct alignas(16) float4 { float x, y, z, w; };
struct alignas(16) int4 { int x, y, z, w; };
struct alignas(16) double2 { double x, y; };
static struct { int x; } blockIdx, threadIdx, blockDim;

template <class Value>
Value __ldg(const Value* from) { return *from; }
template <class Value>
Value __ldcs(const Value* from) { return *from; }
inline float __int_as_float(int bits) {
    float value;
    std::memcpy(&value, &bits, 4);
    return value;
}
static void __syncthreads();

#define __device__
#define __global__
#define __shared__
#define __forceinline__ inline

// What a real compiler is told for each variant, the emulator is told before each launch.
static unsigned long long used_terms;
static bool slots_may_spill;
#define BLOCK_THREADS blockDim.x
#define SLOTS_MAY_SPILL slots_may_spill
#define IF_USED(table) if (used_terms >> (table) & 1)
#include "gpu.cu"

constexpr std::size_t shared_capacity = 1 << 20, guard_bytes = 1 << 12, stack_bytes = 1 << 16;
float4 block_memory[shared_capacity / sizeof(float4)];

// swapcontext makes a system call, so a context only starts each fibre, and jumps do the rest.
struct Fibre {
    jmp_buf place;
    std::vector<char> stack = std::vector<char>(stack_bytes);
    bool ended;
};
static std::deque<Fibre> fibres;
static jmp_buf scheduler;
static std::function<void()> kernel_call;

__attribute__((noinline)) static void jump(jmp_buf from, jmp_buf to) {
    if (!_setjmp(from)) _longjmp(to, 1);
}

static void __syncthreads() { jump(fibres[threadIdx.x].place, scheduler); }

static void serve() {
    for (;;) {
        __syncthreads();
        kernel_call();
        fibres[threadIdx.x].ended = true;
    }
}

static void add_fibre() {
    threadIdx.x = int(fibres.size());
    ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = fibres.emplace_back().stack.data();
    context.uc_stack.ss_size = stack_bytes;
    context.uc_link = nullptr;
    makecontext(&context, serve, 0);
    if (!_setjmp(scheduler)) setcontext(&context);
}

static const char* run_block(std::size_t shared_bytes, bool backwards) {
    // All ones is NaN in either precision, so that a read before a write shows.
    unsigned char* const shared = reinterpret_cast<unsigned char*>(block_memory);
    std::memset(shared, 0xff, shared_bytes + guard_bytes);
    for (int thread = 0; thread < blockDim.x; ++thread) fibres[thread].ended = false;
    int ended = 0;
    while (ended == 0) {
        for (int turn = 0; turn < blockDim.x; ++turn) {
            threadIdx.x = backwards ? blockDim.x - 1 - turn : turn;
            jump(scheduler, fibres[threadIdx.x].place);
            ended += fibres[threadIdx.x].ended;
        }
    }
    if (ended != blockDim.x) {
        fibres.clear();
        return "some threads wait at a barrier that others never reach";
    }
    for (std::size_t n = 0; n < guard_bytes; ++n) {
        if (shared[shared_bytes + n] != 0xff) return "a block wrote past its shared memory";
    }
    return nullptr;
}

// Each parameter lies at the next multiple of its own alignment, as the driver lays them out.
template <class... Parameters>
static bool bind(void (*kernel)(Parameters...), const char* buffer, std::size_t size) {
    std::tuple<Parameters...> values;
    std::size_t offset = 0;
    const auto read = [&](auto& value) {
        constexpr std::size_t alignment = alignof(decltype(value));
        offset = (offset + alignment - 1) / alignment * alignment;
        if (offset + sizeof value <= size) std::memcpy(&value, buffer + offset, sizeof value);
        offset += sizeof value;
    };
    static Layout layout;  // comes by value
    const auto take = [&](auto& value) {
        if constexpr (std::is_same_v<decltype(value), const Layout*&>) read(layout), value = &layout;
        else read(value);
    };
    std::apply([&](auto&... value) { (take(value), ...); }, values);
    kernel_call = [=] { std::apply(kernel, values); };
    return offset == size;
}

extern "C" void define(unsigned long long terms, bool may_spill) {
    used_terms = terms;
    slots_may_spill = may_spill;
}

extern "C" int has_kernel(const char* name) {
#define IS_NAMED(kernel) || std::string(name) == #kernel
    return false FOR_EACH_KERNEL(IS_NAMED);
}

// Null, or what went wrong.
extern "C" const char* launch(
    const char* name, int blocks, int threads, int shared_bytes, const char* arguments, int size, int backwards
) {
#define BINDS(kernel) || (std::string(name) == #kernel && bind(kernel<>, arguments, size))
    if (!(false FOR_EACH_KERNEL(BINDS))) return "the arguments do not fit the kernel";
    if (shared_bytes + guard_bytes > shared_capacity) return "too much shared memory";
    while (int(fibres.size()) < threads) add_fibre();
    blockDim.x = threads;
    for (int turn = 0; turn < blocks; ++turn) {
        blockIdx.x = backwards ? blocks - 1 - turn : turn;
        if (const char* fault = run_block(shared_bytes, backwards)) return fault;
    }
    return nullptr;
}
