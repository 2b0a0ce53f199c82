#pragma once

#include <array>
#include <vector>

#include "harness/cli/command.hpp"
#include "harness/net/lockstep.hpp"

namespace retick {

/// For whatever can host.
inline constexpr std::array hosting_options{
    CliOption{"--port", "P", "Listen on this UDP port (default: any free one)"},
    CliOption{"--peers", "N", "Tick 1 waits for N peers, the host included (default: 2)"},
    CliOption{"--listen", "ADDRESS",
              "Listen on this IPv4 address (default: 127.0.0.1). Any but loopback needs --token"},
};

/// For whatever can host or join.
inline constexpr std::array peer_options{
    CliOption{"--token", "TEXT", "The secret that all peers prove, and encrypt with (default: $RETICK_TOKEN)"},
    CliOption{"--delay", "TICKS", "How long this peer's commands take to apply (default: 10 in real time, else 600)"},
    CliOption{"--timeout", "SECONDS", "Give up a link that is silent for so long (default: 10)"},
};

/// From `hosting_options`, `peer_options`, `--record` and `keyframes_option`. Events are printed. Throws InputError.
LockstepOptions host_options(const Invocation& invocation);
/// From `--peers`.
int peers_wanted(const Arguments& arguments);
/// Like `host_options`, for joining `HOST:PORT`.
LockstepOptions join_options(const Invocation& invocation, std::string_view address);

/// Blots the value of `--token` out of the arguments, which every user of the machine can read. Copy them first.
void hide_token(int argc, const char* const* argv);
/// Warns of a replay that has lost its last inputs.
Source open_for_lockstep(const Invocation& invocation, const Path& path, const Overrides& overrides = {});

/// The options of a command without a window: its own, then all that such commands share.
std::vector<CliOption> with_headless_options(std::vector<CliOption> own);
/// Adds to `options` what only a peer without a window chooses.
LockstepOptions headless(LockstepOptions options, const Arguments& arguments);
/// Polls until it is over. The first Ctrl-C leaves on an agreed tick.
Outcome run_headless(const Invocation& invocation, Lockstep& lockstep);

}  // namespace retick
