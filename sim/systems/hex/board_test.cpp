#include <gmock/gmock.h>

#include "sim/space/occupants.hpp"
#include "sim/space/requests.hpp"
#include "sim/systems/hex/hex.hpp"
#include "sim/systems/hex/testing/worlds.hpp"

namespace retick::hex {
namespace {

constexpr const char* board_world = "systems = ['hex', 'bodies']\n world.size = [80, 50, 32]\n hex.size = [16, 12]";
constexpr const char* one_rock = "{do = 'hex.place', type = 'rock', at = [5, 6], mass = 2}";

/// Pushes the first object east by 3 N s in tick 1.
class Cue final : public System {
public:
    static constexpr SystemInfo info{.name = "cue", .about = "Pushes a hex object"};
    explicit Cue(Setup& /*setup*/) {}
    void step(Tick& tick) const override {
        if (tick.number() == 1)
            tick.send(space::Impulse{space::OccupantId::of(objects, 1), {}, Vec3::of(Int3{3, 0, 9})});
    }
};

TEST(HexBoard, ARayPicksAnObjectAndTheBoardStaysAboveTheTerrain) {
    Sandbox box(board_world);
    box.build({one_rock});
    const auto pick = [&] {
        const Vec3 foot = Board(box.view()).locate(objects_of(box).front());
        const auto hit = space::Occupants(box.view()).raycast({foot + Vec3::of(Int3{0, 0, 40}), foot});
        EXPECT_TRUE(hit && hit->occupant->id == space::OccupantId::of(objects, 1));
        return hit ? hit->point.z : Fixed{};
    };
    const Fixed bare = pick();
    box.input({"{do = 'fill', box = [[0, 0, 0], [3, 3, 8]], material = 'stone'}"});
    EXPECT_NEAR((pick() - bare).raw, Fixed::whole(16).raw, 64);
    box.input({"{do = 'dig', box = [[0, 0, 4], [3, 3, 8]]}"});
    EXPECT_NEAR((pick() - bare).raw, Fixed::whole(8).raw, 64);
}

TEST(HexBoard, LiesInTheBoxThatItIsGiven) {
    Sandbox box(std::string(board_world) + "\n hex.board = [[10, 20, 3], [29, 39, 3]]");
    box.build({one_rock, "{do = 'fill', box = [[0, 0, 0], [3, 3, 20]], material = 'stone'}"});
    const Box cells = space::Occupants(box.view()).all().at(0)->bounds.cells();
    EXPECT_TRUE((Box{{10, 20, 3}, {29, 39, 5}}).contains(cells));
}

TEST(HexBoard, APushGivesItsMomentumAlongThePlane) {
    Sandbox box("systems = ['hex', 'cue']\n world.size = [80, 50, 32]", {.threads = 1},
                built_in_systems_and(system_type<Cue>()));
    box.build({one_rock});
    box.run(2);
    EXPECT_NEAR(box.measure("{of = 'hex.momentum_x'}"), 3, 0.01);
    EXPECT_EQ(box.measure("{of = 'hex.momentum_y'}"), 0);
}

TEST(HexBoard, ABlastThrowsAnObjectAwayWithinTheSpeedLimit) {
    Sandbox box(board_world);
    box.build({one_rock});
    const Int3 at = Board(box.view()).locate(objects_of(box).front()).cell();
    box.input({"{do = 'explode', radius = 16, power = 1000, at = " + Value(at + Int3{8, 0, 2}).to_string() + "}"});
    box.run(2);
    const Int2 velocity = objects_of(box).front().velocity;
    EXPECT_LT(velocity.x, -speed_max * 9 / 10);
    EXPECT_LE(length_of(velocity), speed_max);
}

}  // namespace
}  // namespace retick::hex
