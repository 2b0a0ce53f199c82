#include "sim/water/flow.hpp"

#include <vector>

#include "sim/water/kernel.hpp"

namespace retick::water {
namespace {

/// Outcomes are stored a batch at a time, while they are still in the processor's cache.
constexpr std::size_t tiles_per_batch = 128;
constexpr std::size_t tiles_per_task = 4;

/// Whether water moved in the last tick, which spares a trial step.
bool is_moving(const Inputs& inputs, ChunkId tile) {
    const Field& field = *inputs.moving[moving_rise];
    for (ChunkId chunk = tile; chunk < inputs.layout.chunk_limit(); chunk += inputs.layer_tiles) {
        if (!field.is_stored(chunk)) continue;
        const auto cells = Grid2<std::int32_t>::Reader(field).tile(chunk);
        if (std::ranges::any_of(cells, [](std::int32_t change) { return change != 0; })) return true;
    }
    return false;
}

/// Steps tiles in order, and stores each outcome as soon as no tile that is still to be stepped reads what it replaces.
class Sweep {
public:
    Sweep(Tick& tick, const Inputs& inputs, std::span<const ChunkId> tiles)
        : tick_(&tick), inputs_(&inputs), tiles_(tiles), slots_(&tick.cache<std::vector<Slot>>()) {
        // A tile is stored at most a batch and a row after it is stepped, and while the next batch is.
        const std::size_t waiting_max = std::min(tiles.size(), 2 * tiles_per_batch + row_reach());
        if (slots_->size() < waiting_max) slots_->resize(waiting_max);
    }

    void run() {
        const bool simd = tick_->may_use_simd();
        for (std::size_t stepped = 0, stored = 0; stored < tiles_.size();) {
            std::size_t to_store = 0;
            while (stored + to_store < stepped && !is_read_from(stored + to_store, stepped)) claim(stored + to_store++);
            const std::size_t to_step = std::min(tiles_per_batch, tiles_.size() - stepped);
            const auto work = [&](std::size_t task) {
                if (task < to_store) store(slot(stored + task));
                if (task < to_step) step_tile(*inputs_, tiles_[stepped + task], simd, slot(stepped + task).outcome);
            };
            // Storing alone is not worth waking a thread for.
            tick_->parallel_for(std::max(to_store, to_step), work, to_step > 0 ? tiles_per_task : tiles_per_batch / 4);
            stored += to_store;
            stepped += to_step;
        }
    }

private:
    struct Slot {
        Outcome outcome;
        /// Where each change goes; null for one that needs no copy.
        std::vector<std::int32_t*> targets;
    };

    /// How far apart the ids of neighbouring tiles can be.
    std::size_t row_reach() const { return inputs_->layout.tiles().x + 1; }
    Slot& slot(std::size_t index) const { return (*slots_)[index % slots_->size()]; }
    bool is_read_from(std::size_t index, std::size_t first_unstepped) const {
        return first_unstepped < tiles_.size() && tiles_[index] + row_reach() >= tiles_[first_unstepped];
    }

    /// Stamps the chunks that change, which cannot be done in parallel.
    void claim(std::size_t index) const {
        Slot& claimed = slot(index);
        claimed.targets.clear();
        for (std::size_t number = 0; number < claimed.outcome.size(); ++number) {
            const Outcome::Change& change = claimed.outcome[number];
            const Grid2<std::int32_t>::Writer& writer = writers_[change.field];
            const std::span cells = writer.edit(change.chunk);
            if (change.is_zero) {
                std::ranges::fill(cells, 0);
                writer.compact(change.chunk);
            }
            claimed.targets.push_back(change.is_zero ? nullptr : cells.data());
        }
    }

    static void store(const Slot& claimed) {
        for (std::size_t number = 0; number < claimed.targets.size(); ++number) {
            if (claimed.targets[number] != nullptr)
                std::ranges::copy(claimed.outcome[number].cells, claimed.targets[number]);
        }
    }

    Tick* tick_;
    const Inputs* inputs_;
    std::span<const ChunkId> tiles_;
    std::vector<Slot>* slots_;
    std::array<Grid2<std::int32_t>::Writer, moving_fields.size()> writers_{
        tick_->write(moving_fields[0]), tick_->write(moving_fields[1]), tick_->write(moving_fields[2]),
        tick_->write(moving_fields[3])};
};

}  // namespace

Flow::Flow(Setup& setup, const Rules& rules)
    : rules_(rules),
      sleep_(setup.sleeps(
          {.chunks_of = volume, .watches = {volume, rise, flow_x, flow_y, floor, ceiling}, .reach = halo})) {}

void Flow::step(Tick& tick) const {
    const Inputs inputs(tick, rules_);
    const bool simd = tick.may_use_simd();
    const std::span<const ChunkId> tiles = tick.awake(sleep_, [&](ChunkId tile) {
        if (is_moving(inputs, tile)) return true;
        Outcome trial;
        step_tile(inputs, tile, simd, trial);
        return trial.size() > 0;
    });
    tick.count("tiles_awake", std::ssize(tiles));
    if (!tiles.empty()) Sweep(tick, inputs, tiles).run();
}

}  // namespace retick::water
