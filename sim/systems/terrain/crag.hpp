#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/engine/data/parameter.hpp"
#include "sim/systems/terrain/ground.hpp"

namespace retick::terrain {

/// Rock that stands on the ground where a density is positive. Without the key `crag` there is none.
class Crag {
public:
    /// Rock from `bottom` to just below `top`.
    struct Span {
        std::int16_t bottom = 0;
        std::int16_t top = 0;
    };

    static std::vector<Parameter> parameters();

    Crag(Tick& tick, const Value& arguments, const Plan& plan, const Ground& ground);

    /// It holds all the rock.
    const Box& box() const { return box_; }
    /// The rock above a column's ground, from the lowest up. All of it is joined to the ground.
    std::span<const Span> at(int x, int y) const;
    /// Whether the top of a span is part of a ledge that is wide and level enough to hold soil.
    bool is_ledge(int x, int y, int top) const;

private:
    std::size_t index_of(int x, int y) const {
        return std::size_t{1} * (y - box_.low.y) * box_.size().x + (x - box_.low.x);
    }
    bool covers(int x, int y) const { return box_.contains(Int3{x, y, box_.low.z}); }
    void drop_floating_rock(const Ground& ground);

    Box box_;
    std::vector<std::vector<Span>> columns_;
};

/// How far the beds of rock are lifted at a column, as a share of the height of them all.
Fixed bedding_lift(const Plan& plan, int x, int y, int height);

}  // namespace retick::terrain
