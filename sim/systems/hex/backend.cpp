#include "sim/systems/hex/backend.hpp"

#include <algorithm>
#include <cstdlib>

namespace retick::hex {
namespace {

using std::abs;
using std::max;
using std::min;

constexpr std::size_t bodies_per_task = 1024;

struct Passes : PassInputs {
    std::span<const Body> bodies;

    const Body& body_at(int slot) const { return bodies[slot]; }

#include "sim/systems/hex/passes_inl.hpp"
};

struct Scratch {
    std::vector<Body> next;
    std::vector<int> linked;
};

/// Sets `next[index]` to `pass(index)` for each index below `count`.
template <class Pass>
void run_pass(Tick& tick, std::size_t count, std::vector<Body>& next, Pass pass) {
    if (next.size() < count) next.resize(count);
    tick.parallel_for(divide_up(count, bodies_per_task), [&](std::size_t task) {
        const std::size_t end = min(count, (task + 1) * bodies_per_task);
        for (std::size_t index = task * bodies_per_task; index < end; ++index)
            next[index] = pass(static_cast<int>(index));
    });
    tick.count("bodies_passed", static_cast<std::int64_t>(count));
}

/// A round changes only bodies that have links, so the others are left out.
void merge(Tick& tick, Passes& passes, std::vector<Body>& bodies, Scratch& scratch) {
    std::vector<int>& linked = scratch.linked;
    linked.clear();
    for (int slot = 0; slot < std::ssize(bodies); ++slot) {
        if (bodies[slot].links != 0) linked.push_back(slot);
    }
    while (!linked.empty()) {
        run_pass(tick, linked.size(), scratch.next, [&](int index) { return passes.merged(linked[index]); });
        for (std::size_t index = 0; index < linked.size(); ++index) bodies[linked[index]] = scratch.next[index];
        std::erase_if(linked, [&](int slot) { return bodies[slot].links == 0; });
        if (std::ranges::none_of(linked, [&](int slot) { return bodies[slot].unsettled != 0; })) return;
    }
}

}  // namespace

void run_passes_on_cpu(Tick& tick, const PassInputs& inputs, std::vector<Body>& bodies) {
    auto& scratch = tick.cache<Scratch>();
    scratch.next.resize(bodies.size());
    Passes passes{inputs, bodies};
    const auto run_on_all = [&](auto pass) {
        run_pass(tick, bodies.size(), scratch.next, pass);
        bodies.swap(scratch.next);
        passes.bodies = bodies;
    };
    run_on_all([&](int slot) { return passes.reacted(slot); });
    run_on_all([&](int slot) { return passes.moved(slot); });
    merge(tick, passes, bodies, scratch);
    run_on_all([&](int slot) { return passes.settled(slot); });
}

}  // namespace retick::hex
