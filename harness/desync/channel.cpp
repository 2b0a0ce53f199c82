#include "harness/desync/channel.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "harness/io/console.hpp"

namespace retick {
namespace {

/// False when the time runs out first.
bool wait_for(int socket, short events, double limit_s) {
    for (const Stopwatch stopwatch; stopwatch.seconds() < limit_s;) {
        pollfd waiting{socket, events, 0};
        const double slice_s = std::clamp(limit_s - stopwatch.seconds(), 0.0, 1.0);
        if (poll(&waiting, 1, static_cast<int>(slice_s * 1000) + 1) > 0) return true;
    }
    return false;
}

Launch launch_of_peer(const std::string& command, bool quiet) {
    Launch launch = Launch::shell(fmt::format("{} {}", command, peer_command_name));
    launch.input = Launch::Input::socket;
    launch.may_prompt = true;
    if (quiet) launch.errors = Launch::Output::discarded;
    return launch;
}

}  // namespace

PeerLost PeerLost::foreign(std::string_view detail) {
    return {Cause::foreign, fmt::format("the other side speaks another protocol: {}; it must be a retick of the same "
                                        "protocol version, with nothing else on its standard output",
                                        detail)};
}

ProcessChannel::ProcessChannel(const std::string& command, double patience_s, bool quiet)
    : patience_s_(patience_s), process_(launch_of_peer(command, quiet)) {
    const std::string line_of_greeting = greeting(Role::driver);
    write(std::as_bytes(std::span(line_of_greeting)));
}

ProcessChannel::~ProcessChannel() {
    if (process_) reap();
}

std::string ProcessChannel::reap() {
    constexpr double grace_s = 0.5;
    const ChildResult result = process_->stop(grace_s);
    process_.reset();
    return result.end == ChildResult::End::timed_out ? "it closed its standard output" : result.cause;
}

void ProcessChannel::give_up(double waited_s) const {
    throw PeerLost(PeerLost::Cause::hung,
                   fmt::format("the other side hangs: it {} within {:.1f} s; if it is only slow, raise --timeout",
                               inbox_.greeted() ? "did not answer" : "did not greet", waited_s));
}

void ProcessChannel::write(ByteSpan bytes) {
    while (!bytes.empty()) {
        const ssize_t count =
            ::send(process_.value().socket(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count >= 0) {
            bytes = bytes.subspan(count);
        } else if (errno != EAGAIN && errno != EINTR) {
            return;  // it is gone, and what it left to read will say why
        } else if (!wait_for(process_.value().socket(), POLLOUT, patience_s_)) {
            read_some();
            take();  // a program that never reads may still have shown what it is
            give_up(patience_s_);
        }
    }
}

void ProcessChannel::send(ByteSpan request) {
    write(framed(request));
}

bool ProcessChannel::read_some() {
    std::array<std::byte, 65536> buffer{};
    const ssize_t count = recv(process_.value().socket(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count > 0) inbox_.add(std::span(buffer).first(count));
    return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

std::optional<Bytes> ProcessChannel::take() {
    try {
        return inbox_.take();
    } catch (const InputError& error) {
        throw PeerLost::foreign(error.what());
    }
}

Bytes ProcessChannel::receive(double work_s) {
    for (const Stopwatch stopwatch;;) {
        if (std::optional<Bytes> message = take()) return std::move(*message);
        const double limit_s = patience_s_ + (inbox_.greeted() ? work_s : 0);
        if (!wait_for(process_.value().socket(), POLLIN, limit_s - stopwatch.seconds())) give_up(limit_s);
        if (read_some()) continue;
        const std::string end = reap();
        throw PeerLost(PeerLost::Cause::died,
                       inbox_.greeted() ? fmt::format("the other side died: {}", end)
                                        : fmt::format("the other side died before it greeted: {}; the command must "
                                                      "start a retick that has `bisect`",
                                                      end));
    }
}

}  // namespace retick
