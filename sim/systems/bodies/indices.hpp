#pragma once

#include <cstdint>

#include "sim/engine/schedule/row_index.hpp"
#include "sim/systems/bodies/fields.hpp"

// What `rows_by` finds the rows of the bodies' tables by, so that no step and no command has to look at them all.

namespace retick::bodies {

/// Every body. One that sleeps is under its island.
struct BodiesByIsland {
    static constexpr std::uint64_t awake = 0;
    static constexpr std::uint64_t immovable = std::uint64_t{1} << 32;

    static constexpr const auto& table = body_table;
    static RowKey key(const Body& body) { return body.island != 0 ? body.island : body.is_awake() ? awake : immovable; }
};

struct BodiesByName {
    static constexpr const auto& table = body_table;
    static RowKey key(const Body& body) { return body.name != 0 ? RowKey(body.name) : std::nullopt; }
};

/// The bodies that lie still and will return to the terrain.
struct SettlingBodies {
    static constexpr const auto& table = body_table;
    static RowKey key(const Body& body) {
        return body.settles != 0 && body.grade == world_grade && !body.is_awake() ? RowKey(0) : std::nullopt;
    }
};

template <int End>
struct JointsByEnd {
    static constexpr const auto& table = joint_table;
    static RowKey key(const Joint& joint) { return joint.ends[End]; }
};

/// Every piece of debris.
struct DebrisByState {
    static constexpr std::uint64_t moving = 0;
    /// It lies on the terrain, and will become part of it.
    static constexpr std::uint64_t settling = 1;
    static constexpr std::uint64_t resting = 2;

    static constexpr const auto& table = debris_table;
    static RowKey key(const Piece& piece) {
        if (piece.rests_since == 0) return moving;
        return piece.settles != 0 && piece.support == 0 ? settling : resting;
    }
};

}  // namespace retick::bodies
