#pragma once

#include <SDL.h>

#include <vector>

#include "harness/viewer/controls.hpp"

namespace retick::viewer {

/// Every game controller that is plugged in, now or later. A machine that has none is no error.
class Gamepads {
public:
    Gamepads();
    Gamepads(const Gamepads&) = delete;
    Gamepads& operator=(const Gamepads&) = delete;
    ~Gamepads();

    bool empty() const { return open_.empty(); }
    /// Ignores an event that is of no controller.
    void handle(const SDL_Event& event, Controls& controls);
    /// For a moment, with a strength from 0 to 1.
    void rumble(double strength);

private:
    std::vector<SDL_GameController*> open_;
};

/// The default audio device. Without one it is silent.
class Speaker {
public:
    Speaker();
    Speaker(const Speaker&) = delete;
    Speaker& operator=(const Speaker&) = delete;
    ~Speaker();

    bool is_open() const { return device_ != 0; }
    /// Drops them when it is so far behind that they would come late.
    void play(const sound::Samples& samples) const;

private:
    SDL_AudioDeviceID device_ = 0;
};

}  // namespace retick::viewer
