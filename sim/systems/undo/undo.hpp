#pragma once

#include <cstddef>

#include "sim/engine/schedule/system.hpp"
#include "sim/space/edit.hpp"

namespace retick {

/// Remembers what tools replaced, and puts it back.
class Undo final : public System {
public:
    static constexpr SystemInfo info{.name = "undo",
                                     .about = "Takes back strokes of the terrain's tools, with whatever fell by them",
                                     .phase = Phase::terrain};

    explicit Undo(Setup& setup);

private:
    void remember(Tick& tick, const terrain::Edited& edited) const;
    void forget_oldest(Tick& tick) const;

    std::size_t strokes_max_;
    std::size_t patches_max_;
};

}  // namespace retick
