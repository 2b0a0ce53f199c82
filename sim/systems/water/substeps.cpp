#include "sim/systems/water/substeps.hpp"

#include "sim/systems/water/kernel.hpp"
#include "sim/systems/water/openings.hpp"
#include "sim/systems/water/paces.hpp"
#include "sim/systems/water/plain.hpp"
#include "sim/systems/water/pressure.hpp"

namespace retick::water {
namespace {

/// Less work than this is not worth waking a thread for.
constexpr std::size_t faces_per_task = 2048;

class Stepper {
public:
    Stepper(Tick& tick, const Rules& rules, Basin& basin)
        : tick_(tick),
          rules_(rules),
          basin_(basin),
          arrays_(basin.arrays),
          kernel_(tick.may_use_simd() ? tuned_kernel() : plain_kernel()),
          openings_(tick, basin),
          is_measured_(basin.listed.size()) {}

    std::int64_t run() {
        find_wet_faces();
        table_ = plan_tick(tick_, rules_, kernel_, basin_);
        notes_.resize(table_.parts.size());
        for (int stride = 1; stride <= (table_.is_mixed ? stride_max : 1); ++stride)
            paces_[stride] = Pace(rules_, table_.substeps, std::min(stride, table_.substeps));
        for (substep_ = 0; substep_ < table_.substeps; ++substep_) {
            find_fluxes();
            move_water(substep_ == 0);
            find_wet_faces();
            accelerate();
            if (substep_ == 0) begin_totals();
            for (ListedFace* face : basin_.spilling) face->flown = 0;
            if (!basin_.covers.empty()) tick_.cache<PressureSolver>().solve(basin_, rules_, pace_);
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

    /// A listed face with a flux. The passes over these read far less memory than they would of whole faces.
    struct Flowing {
        int index = 0;
        int id = 0;
        int near = 0;
        int far = 0;
        std::int32_t moved = 0;
        bool is_ledge = false;

        int source() const { return moved > 0 ? near : far; }
        int sink() const { return moved > 0 ? far : near; }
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

    template <class Work>
    void for_each_wet_face(const Work& work) {
        const std::size_t count = basin_.wet.size();
        tick_.parallel_for(divide_up(count, faces_per_task), [&](std::size_t task) {
            for (std::size_t index = task * faces_per_task; index < std::min(count, (task + 1) * faces_per_task);
                 ++index)
                work(*basin_.wet[index]);
        });
    }

    int covers_end() const { return arrays_.plane + static_cast<int>(basin_.covers.size()); }
    /// Whether a span's water, if any, lies so far below a face that what comes through flies.
    bool lies_below(const Face& face, int span) const { return basin_.level(span) + step_max < face.sill; }

    /// Clears an array's faces of covered spans.
    void clear_covered(std::int32_t* faces) const { std::fill_n(faces + 2 * arrays_.plane, basin_.covered_faces, 0); }

    void find_wet_faces() {
        basin_.wet.clear();
        const Arrays arrays = arrays_;
        const auto level = [&](int span) { return arrays.bottom[span] + arrays.held[span]; };
        for (std::size_t index = 0; index < basin_.sills.size(); ++index) {
            const Basin::Sill& sill = basin_.sills[index];
            if (std::max(level(sill.near), level(sill.far)) - sill.height < rules_.film) continue;
            ListedFace& face = basin_.listed[index];
            basin_.wet.push_back(&face);
            if (is_measured_[index]) continue;
            is_measured_[index] = true;
            if (!face.is_linked) basin_.link(face);
            openings_.measure(face);
        }
    }

    void find_fluxes() {
        for_each_strip([&](const Strip& strip, Step step, Notes& notes) {
            if (step.begins) notes.is_fast = kernel_.find_fluxes(arrays_, *step.pace, strip);
        });
        // A flux that lasts may outlast its source.
        bool may_run_short = table_.is_mixed || std::ranges::any_of(notes_, &Notes::is_fast);
        flowing_.clear();
        flowing_.reserve(basin_.wet.size());
        clear_covered(arrays_.flux);
        for (const ListedFace* face : basin_.wet) {
            if (const int id = basin_.sill_of(face).id; arrays_.velocity[id] == 0) {
                arrays_.flux[id] = 0;
                continue;
            }
            const std::int32_t moved = wanted_flux(arrays_, pace_, *face);
            arrays_.flux[face->id] = moved;
            if (moved == 0) continue;
            const auto index = static_cast<int>(face - basin_.listed.data());
            flowing_.push_back({index, face->id, face->near, face->far, moved, face->is_ledge});
            if (basin_.is_in_planes(*face)) continue;
            arrays_.extra[flowing_.back().source()] += std::abs(moved);
            may_run_short = true;
        }
        if (may_run_short) share_out();
    }

    /// Scales each span's outflows down to what it holds.
    void share_out() {
        for_each_strip([&](const Strip& strip, Step, Notes& notes) {
            notes.shortfalls.clear();
            kernel_.find_shortfalls(arrays_, strip, notes.shortfalls);
        });
        const auto cut = [&](std::int32_t& flux, int span, std::int32_t wanted) {
            flux = static_cast<std::int32_t>(std::int64_t{flux} * arrays_.held[span] / wanted);
        };
        for (const Flowing& face : flowing_) {
            if (basin_.is_in_planes(face.id)) break;
            const int span = face.source();
            const std::int32_t wanted = basin_.is_covered(span) ? arrays_.extra[span] : outflow_of(arrays_, span);
            if (wanted > arrays_.held[span]) cut(arrays_.flux[face.id], span, wanted);
        }
        for (const Notes& notes : notes_) {
            for (const auto& [column, wanted] : notes.shortfalls) {
                for (const int axis : {0, 1}) {
                    std::int32_t* flux = arrays_.flux + axis * arrays_.plane + column;
                    if (flux[0] > 0) cut(flux[0], column, wanted);
                    if (flux[-arrays_.step(axis)] < 0) cut(flux[-arrays_.step(axis)], column, wanted);
                }
            }
        }
        for (Flowing& face : flowing_) {
            arrays_.extra[face.source()] = 0;
            face.moved = arrays_.flux[face.id];
        }
    }

    void spill(const Flowing& flowing) {
        ListedFace& face = basin_.listed[flowing.index];
        arrays_.flux[face.id] = 0;
        arrays_.extra[flowing.source()] -= std::abs(flowing.moved);
        face.flown = flowing.moved;
        if (face.spilt == 0) basin_.spilling.push_back(&face);
        face.spilt += flowing.moved;
        face.spilt_speed = std::abs(arrays_.velocity[face.id]);
        face.spilt_depth = depth_at(arrays_, pace_, face, flowing.source());
    }

    void move_water(bool is_first) {
        for (const Flowing& face : flowing_) {
            if (face.is_ledge && face.moved != 0 && lies_below(basin_.listed[face.index], face.sink())) {
                spill(face);
            } else if (!basin_.is_in_planes(face.id)) {
                arrays_.extra[face.near] -= face.moved;
                arrays_.extra[face.far] += face.moved;
            }
        }
        for_each_strip(
            [&](const Strip& strip, Step step, Notes&) { kernel_.move_water(arrays_, *step.pace, strip, is_first); });
        for (int span = arrays_.plane; span < covers_end(); ++span) {
            const Cover& cover = basin_.cover(span);
            arrays_.held[span] += arrays_.extra[span];
            const bool is_full = cover.pressure != 0 || basin_.level(span) >= cover.top;
            arrays_.head[span] =
                is_full ? cover.top + cover.pressure : basin_.level(span) + surge_of(pace_, arrays_.extra[span]);
        }
        for (const Flowing& face : flowing_) {
            arrays_.extra[face.near] = arrays_.extra[face.far] = 0;
            if (is_first) continue;
            arrays_.total[face.id] += face.moved - (basin_.is_in_planes(face.id) ? arrays_.flux[face.id] : 0);
        }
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
        for_each_wet_face([&](const ListedFace& face) {
            // Water that flies off does not feel how far it will fall.
            const auto head = [&](int span) { return lies_below(face, span) ? face.sill : arrays_.head[span]; };
            arrays_.next_velocity[face.id] = next_velocity(arrays_, pace_, face, head(face.near) - head(face.far));
        });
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
        for (const ListedFace* face : basin_.spilling) arrays_.total[face->id] += face->flown;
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
    /// By listed face: whether its `throat` and `inertia` are of this tick.
    std::vector<bool> is_measured_;
    /// In order.
    std::vector<Flowing> flowing_;
};

}  // namespace

std::int64_t run_substeps(Tick& tick, const Rules& rules, Basin& basin) {
    return Stepper(tick, rules, basin).run();
}

}  // namespace retick::water
