#include "sim/engine/schedule/workers.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <numeric>
#include <optional>
#include <vector>

#include "sim/engine/math/random.hpp"
#include "sim/engine/state/field.hpp"

namespace retick {

struct Workers::Arena {
    explicit Arena(int threads) : arena(threads) {
        // oneTBB starts no more threads than cores unless it is told to, whatever the arena's size.
        if (threads > tbb::info::default_concurrency())
            limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
    }

    std::optional<tbb::global_control> limit;
    tbb::task_arena arena;
};

Workers::Workers(int threads, std::uint64_t shuffle_seed)
    : threads_(threads > 0 ? threads : tbb::info::default_concurrency()),
      shuffle_seed_(shuffle_seed),
      arena_(threads_ > 1 ? std::make_unique<Arena>(threads_) : nullptr) {}

Workers::~Workers() = default;

void Workers::run(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t grain) {
    if (shuffle_seed_ == 0) {
        run_in_order(count, work, std::max<std::size_t>(grain, 1));
        return;
    }
    const Random random = Random(shuffle_seed_, "task order").with(static_cast<std::int64_t>(++passes_));
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t left = count; left > 1; --left) {
        std::swap(order[left - 1], order[random.with(static_cast<std::int64_t>(left)).below(left)]);
    }
    run_in_order(
        count, [&](std::size_t index) { work(order[index]); }, 1);
}

void Workers::run_in_order(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t grain) {
    const auto run_range = [&](const tbb::blocked_range<std::size_t>& range) {
        const ParallelPass pass;
        for (std::size_t index = range.begin(); index != range.end(); ++index) work(index);
    };
    const tbb::blocked_range<std::size_t> all(0, count, grain);
    if (!arena_ || count < 2 * grain) {
        run_range(all);
    } else {
        arena_->arena.execute([&] { tbb::parallel_for(all, run_range); });
    }
}

}  // namespace retick
