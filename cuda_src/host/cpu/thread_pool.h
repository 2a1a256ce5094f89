// Runs a launch's blocks on several threads.
#pragma once
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

// Launches come microseconds apart, so a worker looks out for the next for a moment before it sleeps.
// The caller works too, and waits only for blocks that were begun: a busy machine slows it little.
// Each thread begins at its own share of the blocks, so from step to step it finds them in its own cache.
class ThreadPool {
  public:
    using Job = std::function<void(int)>;

    static void run(int blocks, int threads, const Job& job) {
        if (blocks > 1 && threads > 1) {
            ThreadPool& pool = instance();
            const std::unique_lock<std::mutex> sole_caller(pool.in_use, std::try_to_lock);
            if (sole_caller) return pool.share(blocks, threads, job);
        }
        for (int block = 0; block < blocks; ++block) job(block);
    }

  private:
    static constexpr std::chrono::microseconds lookout{200};

    const pid_t process = getpid();
    std::mutex in_use, sleep;
    std::condition_variable wake;
    std::atomic<int> unclaimed{0}, unfinished{0}, sleepers{0}, helpers{0};
    const Job* current = nullptr;
    std::vector<std::atomic<bool>> taken;
    int workers = 0, block_count = 0;
    unsigned long long launch = 0;

    // Never destroyed, since workers outlive main. A forked child has none of them, and starts anew.
    static ThreadPool& instance() {
        static std::atomic<ThreadPool*> pool{new ThreadPool};
        if (pool.load()->process != getpid()) pool = new ThreadPool;
        return *pool;
    }

    void share(int blocks, int threads, const Job& job) {
        helpers = (threads < blocks ? threads : blocks) - 1;
        while (workers < helpers) std::thread(&ThreadPool::work, this, workers++).detach();
        if (int(taken.size()) < blocks) taken = std::vector<std::atomic<bool>>(blocks);
        for (int block = 0; block < blocks; ++block) taken[block].store(false, std::memory_order_relaxed);
        current = &job, block_count = blocks, ++launch;
        unfinished = blocks;
        unclaimed = blocks;
        if (sleepers > 0) {
            const std::lock_guard<std::mutex> lock(sleep);
            wake.notify_all();
        }
        drain(0);
        while (unfinished > 0) std::this_thread::yield();
    }

    // Lowering `unclaimed` reserves some block, and keeps the launch from ending until that is run.
    void drain(int place) {
        unsigned long long seen = 0;
        for (int left = unclaimed, block = 0; left > 0;) {
            if (!unclaimed.compare_exchange_weak(left, left - 1)) continue;
            if (seen != launch) seen = launch, block = int(1LL * place * block_count / (helpers + 1) % block_count);
            while (taken[block].load(std::memory_order_relaxed) || taken[block].exchange(true)) block = (block + 1) % block_count;
            (*current)(block);
            --unfinished;
            left = unclaimed;
        }
    }

    void work(int rank) {
        const auto wanted = [&] { return unclaimed > 0 && rank < helpers; };
        for (;;) {
            const auto give_up = std::chrono::steady_clock::now() + lookout;
            while (!wanted() && std::chrono::steady_clock::now() < give_up) std::this_thread::yield();
            if (!wanted()) {
                std::unique_lock<std::mutex> lock(sleep);
                ++sleepers;
                wake.wait(lock, wanted);
                --sleepers;
            }
            drain(rank + 1);
        }
    }
};
