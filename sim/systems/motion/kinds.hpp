#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/space/materials.hpp"

namespace retick::motion {

enum class Matter : std::uint8_t { solid, liquid, gas };
/// What a kind looks like in frames.
enum class Form : std::uint8_t { block, crate, figure, ball, cloud };

/// A capacity that no load exceeds.
inline constexpr std::int64_t unlimited = -1;
/// Nothing moves faster along an axis, in metres a second.
inline constexpr int speed_max = 100;
inline constexpr int force_max_n = 1'000'000;

constexpr bool exceeds(std::int64_t load, std::int64_t capacity) {
    return capacity != unlimited && load > capacity;
}

/// An entry of `[motion.kinds]`, whose keys docs/motion.md explains. Lengths are in voxels and speeds in m/s.
struct Kind {
    std::string name;
    int id = 0;
    Matter matter = Matter::solid;
    /// Its east and north parts are even numbers of the smallest step, so that they have exact halves.
    Vec3 size;
    std::int64_t mass_g = 0;
    std::int64_t force_max_mn = 0;
    Fixed max_speed;
    Fixed min_speed;
    Fixed jump_speed;
    Fixed step_height;
    /// In `energy_units`.
    std::int64_t energy = 0;
    bool can_stack = false;
    std::int64_t capacity_g = unlimited;
    Form form = Form::block;
    std::uint32_t colour = 0;
};

/// The `[motion]` of the data files. Get it from `Setup::shared` or `View::shared`.
class Kinds {
public:
    explicit Kinds(Setup& setup);

    /// The first kind stands in for an id that no data defines.
    const Kind& operator[](int id) const;
    /// The kind that a checked `parameter` names.
    const Kind& named(const Value& name) const;
    Parameter parameter(std::string about) const;
    /// What one voxel of a material can bear, in grams, or `unlimited`.
    std::int64_t capacity_g(MaterialId id) const { return capacity_g_[id]; }

private:
    std::vector<Kind> kinds_;
    std::array<std::int64_t, Materials::id_count> capacity_g_{};
};

}  // namespace retick::motion
