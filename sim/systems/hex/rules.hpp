#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/engine/schedule/setup.hpp"
#include "sim/systems/hex/plane.hpp"

namespace retick::hex {

inline constexpr int grams_per_kilogram = 1000;

enum class Form : std::uint8_t { pad, ball, crystal, flame, puff };

/// How frames show a type.
struct Look {
    std::uint32_t colour = 0;
    Form form = Form::ball;
    Fixed glow;
};

/// The settings and the data, in the units of plane_inl.hpp. Get it with `shared<Rules>()`.
class Rules {
public:
    explicit Rules(Setup& setup);

    Int2 size;
    /// d, in metres.
    Decimal cell;
    int stiffness = 0;
    int damping = 0;
    /// The voxels on whose floor the board lies, if the scenario places it.
    std::optional<Box> board;
    /// By id.
    std::array<TypeRule, type_count> types{};
    std::array<Look, type_count> looks{};
    /// In the order in which they are tried. One on merging is here twice, as either type may survive.
    std::vector<Reaction> reactions;

    /// The id of a type, from the checked value of a `type_parameter`.
    int type_of(const Value& name) const;
    Parameter type_parameter(std::string name, std::string about) const;
    /// Fractions give an offset, and coordinates beyond the edges wrap.
    Position position_of(const Value& axial) const;
    Parameter position_parameter(std::string about) const;
    /// Its range keeps a disc from meeting itself round the world.
    Parameter radius_parameter(std::string name, std::string about) const;

    /// From metres, or from metres over seconds to some power.
    int units(Decimal amount, int per_second_power = 0) const;
    Decimal metres(std::int64_t length) const { return Decimal::ratio(length, one) * cell; }

private:
    void read_types(Setup& setup, const Value& table);
    void read_reaction(Setup& setup, const std::string& name, const Value& table);
    void add_merging(Reaction reaction, const Value& entry);

    std::vector<std::string> type_names_;
    std::vector<int> type_ids_;
    int marks_ = 0;
};

/// The layer from the checked value of a `layer_parameter`.
int layer_of(const Value& name);
Parameter layer_parameter(std::string about);
Parameter mass_parameter(std::string about);
/// A number of seconds. Read it with `ticks_of`.
Parameter time_parameter(std::string name, std::string about);
int ticks_of(const Value& seconds);
/// Where a checked choice is in its list.
int index_in(const std::vector<std::string>& choices, const Value& name);

}  // namespace retick::hex
