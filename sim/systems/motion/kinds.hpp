#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/space/materials.hpp"

namespace retick::motion {

/// A kind's state of matter.
enum class Matter : std::uint8_t { solid, liquid, gas };
/// What a kind looks like in frames.
enum class Form : std::uint8_t { block, crate, figure, ball, cloud };

/// A capacity that no load exceeds.
inline constexpr std::int64_t unlimited = -1;
/// Nothing moves faster along an axis, in metres a second.
inline constexpr int speed_max = 100;
/// No kind exerts more, in newtons.
inline constexpr int force_max_n = 1'000'000;

/// Whether a load is over a capacity in the same unit, which may be `unlimited`.
constexpr bool exceeds(std::int64_t load, std::int64_t capacity) {
    return capacity != unlimited && load > capacity;
}

/// An entry of `[motion.kinds]`, whose keys docs/motion.md explains. Lengths are in voxels and speeds in m/s.
struct Kind {
    /// Its key in the data.
    std::string name;
    /// Permanent, from 1 to 255.
    int id = 0;
    /// Its state of matter.
    Matter matter = Matter::solid;
    /// In voxels. Its east and north parts are even numbers of the smallest step, so that they have exact halves.
    Vec3 size;
    /// In grams, at least 1.
    std::int64_t mass_g = 0;
    /// Beside that of water; 0 if it fills its box.
    Fixed density;
    /// What it is made of; air for none.
    MaterialId material = air;
    /// The most that it exerts, in millinewtons.
    std::int64_t force_max_mn = 0;
    /// In m/s, up to `speed_max`.
    Fixed max_speed;
    /// What its own force gives it at most under water, in m/s.
    Fixed swim_speed;
    /// Below this it stops unless it is driven, in m/s.
    Fixed min_speed;
    /// In m/s; 0 if it cannot jump.
    Fixed jump_speed;
    /// The highest ledge that it steps on to, in voxels.
    Fixed step_height;
    /// In `energy_units`.
    std::int64_t energy = 0;
    /// Whether others can stand on it.
    bool can_stack = false;
    /// The load that it bears, in grams, or `unlimited`.
    std::int64_t capacity_g = unlimited;
    /// Its shape in frames.
    Form form = Form::block;
    /// 0xRRGGBB, in sRGB.
    std::uint32_t colour = 0;
};

/// The `[motion]` of the data files. Get it from `Setup::shared` or `View::shared`.
class Kinds {
public:
    /// Reads and checks the data.
    explicit Kinds(Setup& setup);

    /// The first kind stands in for an id that no data defines.
    const Kind& operator[](int id) const;
    /// The kind that a checked `parameter` names.
    const Kind& named(const Value& name) const;
    /// The parameter `kind`, whose value names one.
    Parameter parameter(std::string about) const;
    /// What one voxel of a material can bear, in grams, or `unlimited`.
    std::int64_t capacity_g(MaterialId id) const { return capacity_g_[id]; }

private:
    std::vector<Kind> kinds_;
    std::array<std::int64_t, Materials::id_count> capacity_g_{};
};

}  // namespace retick::motion
