#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

namespace retick {

/// The threads of one simulation.
class Workers {
public:
    /// 0 threads means one for each core; more threads than cores really are started. A `shuffle_seed` other than 0
    /// hands out work in a scrambled order, which no result may notice.
    Workers(int threads, std::uint64_t shuffle_seed);
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;
    ~Workers();

    int threads() const { return threads_; }
    /// See Tick::parallel_for.
    void run(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t grain = 1);

private:
    struct Arena;

    void run_in_order(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t grain);

    int threads_;
    std::uint64_t shuffle_seed_;
    std::uint64_t passes_ = 0;
    std::unique_ptr<Arena> arena_;
};

}  // namespace retick
