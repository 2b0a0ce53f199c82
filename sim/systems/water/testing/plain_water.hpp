#pragma once

#include <array>
#include <string>
#include <vector>

#include "sim/systems/water/column.hpp"

namespace retick::water {

/// The rules of a simulation with this config, as a Sandbox takes it.
Rules rules_of(std::string_view config);

/// The rule of water, one cell at a time on ordinary arrays and in 64 bits: no tiles, vectors, threads or sleep. The
/// tuned version must equal it bit for bit, which also shows that nothing there overflows.
class PlainWater {
public:
    /// Starts from a simulation's water.
    PlainWater(const View& view, const Rules& rules);

    /// Finds the spans anew from a simulation's terrain, voxel by voxel.
    void survey(const View& view);
    void step();

    /// The first value that a simulation has otherwise, in words; empty when there is none.
    std::string difference(const View& view) const;

private:
    using Plane = std::vector<std::int32_t>;

    /// What a step works out for each span.
    struct Work {
        std::int64_t head = 0;
        std::int64_t out = 0;
        std::int64_t in = 0;
    };

    /// `at.z` is a layer.
    std::size_t index(Int3 at) const { return (static_cast<std::size_t>(at.z) * size_.y + at.y) * size_.x + at.x; }
    Span span(std::size_t cell) const;
    bool is_full(std::size_t cell) const { return volume_[cell] >= span(cell).capacity(); }
    std::int64_t overfill(std::size_t cell) const;
    std::int64_t head(std::size_t cell) const;
    std::int64_t room(std::size_t cell) const;
    std::int64_t wanted_flow(std::size_t near, std::size_t far, std::int64_t flow) const;
    void reshape(int x, int y, const Spans& after);

    template <class Visit>
    void for_each_span(const Visit& visit) const;
    template <class Visit>
    void for_each_face(const Visit& visit);

    Rules rules_;
    Int3 size_;
    Plane floor_;
    Plane ceiling_;
    Plane volume_;
    Plane rise_;
    std::array<Plane, 2> flows_;
    std::vector<Work> work_;
};

}  // namespace retick::water
