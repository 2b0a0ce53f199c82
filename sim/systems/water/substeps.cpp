#include "sim/systems/water/substeps.hpp"

#include "sim/systems/water/kernel.hpp"
#include "sim/systems/water/openings.hpp"
#include "sim/systems/water/paces.hpp"
#include "sim/systems/water/plain.hpp"
#include "sim/systems/water/pressure.hpp"

namespace retick::water {
namespace {

/// Less work than this is not worth waking a thread for.
constexpr std::size_t blocks_per_task = 256;

class Stepper {
public:
    Stepper(Tick& tick, const Rules& rules, Basin& basin)
        : tick_(tick),
          rules_(rules),
          basin_(basin),
          arrays_(basin.arrays),
          kernel_(tick.may_use_simd() ? tuned_kernel() : plain_kernel()),
          openings_(tick, basin) {}

    std::int64_t run() {
        find_wet_faces(true);
        table_ = plan_tick(tick_, rules_, kernel_, basin_);
        notes_.resize(table_.parts.size());
        for (int stride = 1; stride <= (table_.is_mixed ? stride_max : 1); ++stride)
            paces_[stride] = Pace(rules_, table_.substeps, std::min(stride, table_.substeps));
        for (substep_ = 0; substep_ < table_.substeps; ++substep_) {
            find_fluxes();
            move_water(substep_ == 0);
            find_wet_faces(false);
            accelerate();
            if (substep_ == 0) begin_totals();
            for (const Basin::Spill& spill : basin_.spilling) spill.block().flown[spill.lane()] = 0;
            if (basin_.covers.empty()) continue;
            find_listed_fluxes(basin_.covered);
            tick_.cache<PressureSolver>().solve(basin_, rules_, pace_);
        }
        return table_.tile_steps;
    }

private:
    /// Where one part of the planes is in its own step, which may last several substeps.
    struct Step {
        const Pace* pace = nullptr;
        bool begins = false;
        bool ends = false;
    };

    /// What a pass found in one strip.
    struct Notes {
        bool is_fast = false;
        std::vector<Shortfall> shortfalls;
    };

    /// The last step of a tick may be short.
    Step step_of(int stride) const {
        if (stride == 1) return {&pace_, true, true};
        const int done = substep_ % stride;
        const int length = std::min(stride, table_.substeps - (substep_ - done));
        return {&paces_[length], done == 0, done + 1 == length};
    }

    /// Calls `work(Strip, Step, Notes&)`.
    template <class Work>
    void for_each_strip(const Work& work) {
        tick_.parallel_for(
            notes_.size(),
            [&](std::size_t index) {
                work(table_.parts[index].strip, step_of(table_.parts[index].stride), notes_[index]);
            },
            table_.parts_per_task);
    }

    void copy_faces(const Strip& strip, const std::int32_t* from, std::int32_t* to) const {
        for (int row = 0; row < 2 * strip.rows; ++row) {
            const int first = strip.first + row % 2 * arrays_.plane + row / 2 * arrays_.stride;
            std::copy_n(from + first, strip.width, to + first);
        }
    }

    /// Calls `work(span of FaceBlock)`.
    template <class Work>
    void for_each_part(FaceTable& table, const Work& work) {
        const std::span<FaceBlock> blocks = table.blocks;
        if (blocks.size() <= blocks_per_task) return work(blocks);
        tick_.parallel_for(divide_up(blocks.size(), blocks_per_task), [&](std::size_t task) {
            const std::span<FaceBlock> rest = blocks.subspan(task * blocks_per_task);
            work(rest.first(std::min(rest.size(), blocks_per_task)));
        });
    }

    /// Calls `visit(FaceBlock&, int lane)` for each face that has something to pass.
    template <class Visit>
    [[gnu::flatten]] void for_each_moving(FaceTable& table, const Visit& visit) const {
        for (FaceBlock& block : table.blocks) {
            const ReadAhead ahead(table.blocks, block);
            ahead.members(&FaceBlock::id, &FaceBlock::near, &FaceBlock::far, &FaceBlock::moved, &FaceBlock::brink);
            ahead.values(arrays_.extra, &FaceBlock::near);
            ahead.values(arrays_.extra, &FaceBlock::far);
            for_each_lane(block.moving, [&](int lane) { visit(block, lane); });
        }
    }

    int covers_end() const { return arrays_.plane + static_cast<int>(basin_.covers.size()); }

    /// Clears an array's faces of covered spans.
    void clear_covered(std::int32_t* faces) const { std::fill_n(faces + 2 * arrays_.plane, basin_.covered_faces, 0); }

    /// A face is measured once a tick, when it is first wet.
    void find_wet_faces(bool is_new_tick) {
        basin_.wake_faces(rules_.film);
        for (FaceTable* table : basin_.tables()) {
            const unsigned roofed = table == &basin_.covered ? ~0U : 0;
            for_each_part(*table, [&](std::span<FaceBlock> blocks) {
                kernel_.sound_faces(arrays_, rules_.film, blocks);
                for (FaceBlock& block : blocks) {
                    block.wet &= ~block.shut;
                    if (is_new_tick) block.measured = 0;
                    for_each_lane(block.wet & ~block.measured & (block.ledges | roofed),
                                  [&](int lane) { openings_.measure(block, lane, table->notes_of(block, lane)); });
                    block.measured |= block.wet;
                }
            });
        }
    }

    void find_listed_fluxes(FaceTable& table) {
        for_each_part(table, [&](std::span<FaceBlock> blocks) { kernel_.find_listed_fluxes(arrays_, pace_, blocks); });
    }

    void find_fluxes() {
        for_each_strip([&](const Strip& strip, Step step, Notes& notes) {
            if (step.begins) notes.is_fast = kernel_.find_fluxes(arrays_, *step.pace, strip);
        });
        clear_covered(arrays_.flux);
        for (FaceTable* table : basin_.tables()) find_listed_fluxes(*table);
        for (const FaceBlock& block : basin_.open.blocks) {
            const ReadAhead ahead(basin_.open.blocks, block);
            ahead.members(&FaceBlock::id, &FaceBlock::moved);
            ahead.values(arrays_.flux, &FaceBlock::id);
            for_each_lane(block.wet, [&](int lane) { arrays_.flux[block.id[lane]] = block.moved[lane]; });
        }
        for_each_moving(basin_.covered, [&](const FaceBlock& block, int lane) {
            arrays_.flux[block.id[lane]] = block.moved[lane];
            arrays_.extra[block.source(lane)] += std::abs(block.moved[lane]);
        });
        share_out();
    }

    /// Whether a span is about to give more than it holds, of those that give through covered faces.
    bool is_short_under_roofs() {
        bool is_short = false;
        for (int span = arrays_.plane; span < covers_end(); ++span)
            is_short |= arrays_.extra[span] > arrays_.held[span];
        for_each_moving(basin_.covered, [&](const FaceBlock& block, int lane) {
            const int span = block.source(lane);
            is_short |= !basin_.is_covered(span) && outflow_of(arrays_, span) > arrays_.held[span];
        });
        return is_short;
    }

    /// Scales each span's outflows down to what it holds.
    void share_out() {
        // Slow water in the open cannot run short, but a flux that lasts may outlast its source.
        if (!table_.is_mixed && std::ranges::none_of(notes_, &Notes::is_fast) && !is_short_under_roofs()) return;
        for_each_strip([&](const Strip& strip, Step, Notes& notes) {
            notes.shortfalls.clear();
            kernel_.find_shortfalls(arrays_, strip, notes.shortfalls);
        });
        const auto cut = [&](std::int32_t& flux, int span, std::int32_t wanted) {
            flux = static_cast<std::int32_t>(std::int64_t{flux} * arrays_.held[span] / wanted);
        };
        bool is_any_short = std::ranges::any_of(notes_, [](const Notes& notes) { return !notes.shortfalls.empty(); });
        for (int span = arrays_.plane; span < covers_end() && !is_any_short; ++span)
            is_any_short = arrays_.extra[span] > arrays_.held[span];
        if (!is_any_short) return;
        for_each_moving(basin_.covered, [&](const FaceBlock& block, int lane) {
            const int span = block.source(lane);
            const std::int32_t wanted = basin_.is_covered(span) ? arrays_.extra[span] : outflow_of(arrays_, span);
            if (wanted > arrays_.held[span]) cut(arrays_.flux[block.id[lane]], span, wanted);
        });
        for (const Notes& notes : notes_) {
            for (const auto& [column, wanted] : notes.shortfalls) {
                for (const int axis : {0, 1}) {
                    std::int32_t* flux = arrays_.flux + axis * arrays_.plane + column;
                    if (flux[0] > 0) cut(flux[0], column, wanted);
                    if (flux[-arrays_.step(axis)] < 0) cut(flux[-arrays_.step(axis)], column, wanted);
                }
            }
        }
    }

    /// Whether a face's flux goes over a ledge and flies.
    bool spills(const FaceBlock& block, int lane) const {
        return block.brink[lane] != 0 && (block.ledges >> lane & 1) != 0 && arrays_.flux[block.id[lane]] != 0;
    }

    /// Takes a face's flux out of the arrays, and returns its size.
    std::int32_t spill(FaceTable& table, FaceBlock& block, int lane) {
        const std::int32_t flux = std::exchange(arrays_.flux[block.id[lane]], 0);
        FaceNotes& notes = table.notes_of(block, lane);
        block.flown[lane] = flux;
        if (notes.spilt == 0) basin_.spilling.push_back({&table, static_cast<int>(&notes - table.notes.data())});
        notes.spilt += flux;
        notes.spilt_speed = std::abs(arrays_.velocity[block.id[lane]]);
        notes.spilt_depth = depth_at(arrays_, pace_, block.face(lane), block.source(lane));
        return std::abs(flux);
    }

    /// Turns `extra` from what each span wanted to give through covered faces into what it gains by listed ones.
    void pass_listed(bool is_first) {
        const auto spills_before = std::ssize(basin_.spilling);
        for_each_moving(basin_.covered, [&](FaceBlock& block, int lane) {
            const std::int32_t flux = arrays_.flux[block.id[lane]];
            if (!is_first) arrays_.total[block.id[lane]] += flux;
            arrays_.extra[block.source(lane)] -= std::abs(block.moved[lane]) + std::abs(flux);
            if (spills(block, lane)) {
                spill(basin_.covered, block, lane);
            } else {
                arrays_.extra[block.sink(lane)] += std::abs(flux);
            }
        });
        for (FaceBlock& block : basin_.open.blocks) {
            for_each_lane(block.moving & block.ledges, [&](int lane) {
                if (!spills(block, lane)) return;
                if (!is_first) arrays_.total[block.id[lane]] += arrays_.flux[block.id[lane]];
                arrays_.extra[block.source(lane)] -= spill(basin_.open, block, lane);
            });
        }
        // The order of the tables depends on when the basin was laid out, and that of the drops must not.
        std::ranges::stable_sort(std::span(basin_.spilling).subspan(spills_before), {},
                                 [](const Basin::Spill& each) { return each.notes().listed; });
    }

    void move_water(bool is_first) {
        pass_listed(is_first);
        for_each_strip(
            [&](const Strip& strip, Step step, Notes&) { kernel_.move_water(arrays_, *step.pace, strip, is_first); });
        for (int span = arrays_.plane; span < covers_end(); ++span) {
            const Cover& cover = basin_.cover(span);
            const std::int32_t gain = std::exchange(arrays_.extra[span], 0);
            arrays_.held[span] += gain;
            const bool is_full = cover.pressure != 0 || basin_.level(span) >= cover.top;
            arrays_.head[span] = is_full ? cover.top + cover.pressure : basin_.level(span) + surge_of(pace_, gain);
        }
        // A face has at most one open span, and that has the lower index.
        for_each_moving(basin_.covered, [&](const FaceBlock& block, int lane) {
            arrays_.extra[std::min(block.near[lane], block.far[lane])] = 0;
        });
        for (const Basin::Spill& each : basin_.spilling) arrays_.extra[each.block().source(each.lane())] = 0;
    }

    void accelerate() {
        for_each_strip([&](const Strip& strip, Step step, Notes&) {
            if (step.ends) {
                kernel_.accelerate(arrays_, *step.pace, strip);
            } else if (step.begins) {
                copy_faces(strip, arrays_.velocity, arrays_.next_velocity);
            }
        });
        clear_covered(arrays_.next_velocity);
        for (FaceTable* table : basin_.tables())
            for_each_part(*table,
                          [&](std::span<FaceBlock> blocks) { kernel_.accelerate_listed(arrays_, pace_, blocks); });
        std::swap(arrays_.velocity, arrays_.next_velocity);
    }

    /// The first substep's fluxes become the totals without a copy, except where they last into the next.
    void begin_totals() {
        std::swap(arrays_.flux, arrays_.total);
        if (table_.is_mixed) {
            for_each_strip([&](const Strip& strip, Step step, Notes&) {
                if (!step.ends) copy_faces(strip, arrays_.total, arrays_.flux);
            });
        }
        for (const Basin::Spill& each : basin_.spilling)
            arrays_.total[each.block().id[each.lane()]] += each.block().flown[each.lane()];
    }

    Tick& tick_;
    const Rules& rules_;
    Basin& basin_;
    Arrays& arrays_;
    Kernel kernel_;
    Openings openings_;
    Timetable table_;
    /// By the substeps in a step. Listed faces take every substep.
    std::array<Pace, stride_max + 1> paces_;
    const Pace& pace_ = paces_[1];
    int substep_ = 0;
    /// By part.
    std::vector<Notes> notes_;
};

}  // namespace

std::int64_t run_substeps(Tick& tick, const Rules& rules, Basin& basin) {
    return Stepper(tick, rules, basin).run();
}

}  // namespace retick::water
