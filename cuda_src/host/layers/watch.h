// Lets long work be cancelled, and ends a search at its time limit.
#pragma once
#include <chrono>
#include <functional>
#include <utility>

namespace layers {

class Watch {
public:
    // `poll` is called now and then, and may throw.
    Watch(std::function<void()> poll, double seconds) : poll(std::move(poll)), seconds(seconds) {}

    // For inner loops: reads the clock only once in many calls.
    void tick() {
        if (++ticks % TICKS_PER_LOOK == 0) is_late();
    }

    bool is_late() {
        const double now = std::chrono::duration<double>(Clock::now() - start).count();
        if (now >= next_poll) {
            next_poll = now + POLL_SECONDS;
            poll();
        }
        return now >= seconds;
    }

private:
    using Clock = std::chrono::steady_clock;
    static constexpr unsigned TICKS_PER_LOOK = 256;
    static constexpr double POLL_SECONDS = 0.03;

    std::function<void()> poll;
    double seconds, next_poll = POLL_SECONDS;
    Clock::time_point start = Clock::now();
    unsigned ticks = 0;
};

}  // namespace layers
