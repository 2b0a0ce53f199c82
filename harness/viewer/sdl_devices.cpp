#include "harness/viewer/sdl_devices.hpp"

#include <algorithm>

namespace retick::viewer {
namespace {

constexpr int audio_channels = 2;

void handle_axis(const SDL_ControllerAxisEvent& event, Controls& controls) {
    const double share = std::max(-1.0, 1.0 * event.value / SDL_JOYSTICK_AXIS_MAX);
    controls.pad_axis(SDL_GameControllerGetStringForAxis(static_cast<SDL_GameControllerAxis>(event.axis)), share);
}

}  // namespace

Gamepads::Gamepads() {
    // It then sends an event for each that is there already.
    SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER);
}

Gamepads::~Gamepads() {
    for (SDL_GameController* pad : open_) SDL_GameControllerClose(pad);
    SDL_QuitSubSystem(SDL_INIT_GAMECONTROLLER);
}

void Gamepads::handle(const SDL_Event& event, Controls& controls) {
    if (event.type == SDL_CONTROLLERDEVICEADDED) {
        SDL_GameController* pad = SDL_GameControllerOpen(event.cdevice.which);
        if (pad != nullptr) open_.push_back(pad);
    } else if (event.type == SDL_CONTROLLERDEVICEREMOVED) {
        SDL_GameController* pad = SDL_GameControllerFromInstanceID(event.cdevice.which);
        if (std::erase(open_, pad) > 0) SDL_GameControllerClose(pad);
        controls.pad_lost();
    } else if (event.type == SDL_CONTROLLERAXISMOTION) {
        handle_axis(event.caxis, controls);
    } else if (event.type == SDL_CONTROLLERBUTTONDOWN || event.type == SDL_CONTROLLERBUTTONUP) {
        const char* name =
            SDL_GameControllerGetStringForButton(static_cast<SDL_GameControllerButton>(event.cbutton.button));
        if (name != nullptr) controls.pad_button(name, event.cbutton.state == SDL_PRESSED);
    }
}

void Gamepads::rumble(double strength) {
    // Less is a pebble that settles somewhere.
    constexpr double felt_min = 0.05;
    if (strength < felt_min) return;
    // A hard blow lasts longer, and has more of the heavy motor.
    const auto motor = [](double share) { return static_cast<Uint16>(std::min(share, 1.0) * UINT16_MAX); };
    const auto milliseconds = static_cast<Uint32>(60 + 240 * strength);
    for (SDL_GameController* pad : open_)
        SDL_GameControllerRumble(pad, motor(strength * strength), motor(strength), milliseconds);
}

Speaker::Speaker() {
    const SDL_AudioSpec wanted{
        .freq = sound::sample_rate, .format = AUDIO_S16SYS, .channels = audio_channels, .samples = 1024};
    if (SDL_InitSubSystem(SDL_INIT_AUDIO) == 0) device_ = SDL_OpenAudioDevice(nullptr, 0, &wanted, nullptr, 0);
    if (is_open()) SDL_PauseAudioDevice(device_, 0);
}

Speaker::~Speaker() {
    if (is_open()) SDL_CloseAudioDevice(device_);
    SDL_QuitSubSystem(SDL_INIT_AUDIO);
}

void Speaker::play(const sound::Samples& samples) const {
    constexpr Uint32 bytes_per_second = sizeof(std::int16_t) * audio_channels * sound::sample_rate;
    if (!is_open() || samples.empty()) return;
    const Uint32 queued = SDL_GetQueuedAudioSize(device_);
    if (queued > bytes_per_second / 4) return;
    // Ticks come in bursts between pictures, so a queue that has run dry starts again with some time in hand.
    if (queued == 0) {
        const std::vector<Uint8> silence(bytes_per_second / 20);
        SDL_QueueAudio(device_, silence.data(), static_cast<Uint32>(silence.size()));
    }
    SDL_QueueAudio(device_, samples.data(), static_cast<Uint32>(samples.size() * sizeof(std::int16_t)));
}

}  // namespace retick::viewer
