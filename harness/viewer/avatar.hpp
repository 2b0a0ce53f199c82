#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/viewer/aim.hpp"
#include "harness/viewer/hand.hpp"

namespace retick::viewer {

enum class Perspective : std::uint8_t { orbit, first_person, third_person };

/// What the keys and the stick ask of the player.
struct Steering {
    /// To the right and forwards. Only its direction counts.
    Pixel walk;
    /// 1 to swim up, -1 to dive.
    int rise = 0;
};

/// The number of the player who drives an occupant, which is the column `player` of its row; 0 for none.
int player_of(const Simulation& simulation, const space::Occupant& occupant);

/// The commands that bring a player to rest.
Hand::Commands halting(const Actions& actions, int player);

/// This peer's player: the commands that steer it, and the camera that goes with it.
class Avatar {
public:
    /// How far tools reach.
    static constexpr double reach_m = 8;

    /// By so many radians to the right, and down.
    void turn(Pixel radians);
    /// Looks along a direction.
    void face(Point direction);
    void jump() { wants_to_jump_ = true; }

    /// Those for what has changed since the last call. No other thread may be reading the world.
    Hand::Commands commands(const Actions& actions, int player, const View& view, const space::Occupant& body);
    /// Whether the last commands leave it moving.
    bool is_driven() const { return walking_ != Pixel{} || rising_ != 0; }
    /// For after `halting`.
    void forget_commands();

    /// The voxel of its feet, and its heading in degrees anticlockwise from east.
    std::string whereabouts(const View& view, const space::Occupant& body) const;
    Stance stance(const World& world, const space::Occupant& body) const;
    /// From the eyes, or from behind the shoulder as far back as the terrain lets it.
    Camera camera(Perspective perspective, const View& view, const space::Occupant& body) const;

    Steering steering;

private:
    Point sight() const;

    /// Anticlockwise from east, and above the horizon.
    double heading_radians_ = 0;
    double pitch_radians_ = 0;
    bool wants_to_jump_ = false;
    /// As last commanded: east and north.
    Pixel walking_;
    int rising_ = 0;
};

}  // namespace retick::viewer
