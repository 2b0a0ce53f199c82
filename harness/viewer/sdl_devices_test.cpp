#include "harness/viewer/sdl_devices.hpp"

#include "harness/viewer/testing/viewer_test.hpp"

namespace retick::viewer {
namespace {

/// SDL's virtual controller, whose events take the same way as a real one's.
class GamepadTest : public PlayerTest {
protected:
    void SetUp() override {
        SDL_SetHint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1");
        SDL_VirtualJoystickDesc description{};
        description.version = SDL_VIRTUAL_JOYSTICK_DESC_VERSION;
        description.type = SDL_JOYSTICK_TYPE_GAMECONTROLLER;
        description.naxes = SDL_CONTROLLER_AXIS_MAX;
        description.nbuttons = SDL_CONTROLLER_BUTTON_MAX;
        description.userdata = &rumbles;
        description.Rumble = [](void* list, Uint16 /*heavy*/, Uint16 light) {
            if (light > 0) static_cast<std::vector<int>*>(list)->push_back(light);
            return 0;
        };
        index = SDL_JoystickAttachVirtualEx(&description);
        stick = SDL_JoystickOpen(index);
        ASSERT_NE(stick, nullptr) << SDL_GetError();
        tilt(SDL_CONTROLLER_AXIS_TRIGGERLEFT, -1);
        tilt(SDL_CONTROLLER_AXIS_TRIGGERRIGHT, -1);
        viewer.hearing.is_wanted = true;
    }
    void TearDown() override { SDL_JoystickClose(stick); }

    void tilt(SDL_GameControllerAxis axis, double share) {
        SDL_JoystickSetVirtualAxis(stick, axis, static_cast<Sint16>(share * SDL_JOYSTICK_AXIS_MAX));
    }
    void tap(SDL_GameControllerButton button) {
        for (const Uint8 state : {Uint8{SDL_PRESSED}, Uint8{SDL_RELEASED}}) {
            SDL_JoystickSetVirtualButton(stick, button, state);
            play(1);
        }
    }
    /// As the window's loop does.
    void play(int ticks) {
        for (int tick = 0; tick < ticks; ++tick) {
            for (SDL_Event event; SDL_PollEvent(&event) != 0;) gamepads.handle(event, controls);
            controls.wait(tick_s);
            run(1);
            gamepads.rumble(viewer.hearing.take_jolt());
        }
    }

    std::vector<int> rumbles;
    Gamepads gamepads;
    int index = -1;
    SDL_Joystick* stick = nullptr;
};

TEST_F(GamepadTest, WalksLooksAndDigs) {
    enter();
    tilt(SDL_CONTROLLER_AXIS_LEFTX, 0.1);
    play(10);
    EXPECT_EQ(player("speed"), 0);
    tilt(SDL_CONTROLLER_AXIS_LEFTX, 0.5);
    play(30);
    EXPECT_GT(player("x"), 26);
    tilt(SDL_CONTROLLER_AXIS_LEFTX, 0);
    tilt(SDL_CONTROLLER_AXIS_RIGHTY, 1);
    play(15);
    tilt(SDL_CONTROLLER_AXIS_RIGHTY, 0);
    play(10);
    const Int3 aimed_at = viewer.ghost().value().box.low + Int3{5, 5, 5};
    EXPECT_FALSE(is_air(aimed_at));
    tilt(SDL_CONTROLLER_AXIS_TRIGGERRIGHT, 1);
    play(2);
    EXPECT_TRUE(is_air(aimed_at));
    tap(SDL_CONTROLLER_BUTTON_RIGHTSHOULDER);
    EXPECT_EQ(viewer.tool()->name, "smooth");
    tap(SDL_CONTROLLER_BUTTON_BACK);
    recorded_commands();
    verified(workspace.path("played-bug-1.rtk"));
}

TEST_F(GamepadTest, RumblesWhenThePlayerLandsAndHarderForABlast) {
    enter("'bodies'");
    play(10);
    tap(SDL_CONTROLLER_BUTTON_A);
    play(10);
    EXPECT_GT(player("z"), 9);
    EXPECT_TRUE(rumbles.empty());
    play(40);
    ASSERT_EQ(rumbles.size(), 1U);
    viewer.game().submit(parse_toml("do = 'explode'\nat = [24, 30, 8]\npower = 1\nradius = 2", Origin()));
    play(2);
    EXPECT_GT(rumbles.back(), rumbles.front());
    EXPECT_FALSE(viewer.hearing.take_samples().empty());
}

TEST_F(GamepadTest, ThePlayerStopsWhenItIsUnplugged) {
    enter();
    play(1);
    tilt(SDL_CONTROLLER_AXIS_LEFTY, -1);
    play(10);
    EXPECT_GT(player("speed"), 1);
    SDL_JoystickDetachVirtual(index);
    play(30);
    EXPECT_TRUE(gamepads.empty());
    EXPECT_EQ(player("speed"), 0);
}

}  // namespace
}  // namespace retick::viewer
