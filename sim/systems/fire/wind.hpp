#pragma once

#include "sim/space/lee.hpp"
#include "sim/space/media.hpp"
#include "sim/systems/fire/glow.hpp"

namespace retick::fire {

/// The wind as flames and smoke feel it. They are too hot for the eddy behind a wall to still them, but a room does.
/// Make it outside a parallel pass.
class Wind {
public:
    explicit Wind(const View& view) : media_(view), in_the_open_(media_.air().wind()), lee_(view, in_the_open_) {}

    /// In m/s.
    Vec3 in_the_open() const { return in_the_open_; }
    /// The shelter from rain is asked first, as it costs no ray.
    bool is_indoors(Vec3 point) const {
        return in_the_open_ != Vec3{} && media_.air().is_sheltered(point.cell()) && lee_.is_indoors(point);
    }

private:
    space::Media media_;
    Vec3 in_the_open_;
    space::Lee lee_;
};

/// The Draught of each place, along the world's axes.
struct Draughts {
    Draughts(const View& view, const Rules& rules) : wind(view), open(rules, wind.in_the_open()), calm(rules, {}) {}

    Wind wind;
    Draught open;
    Draught calm;
};

}  // namespace retick::fire
