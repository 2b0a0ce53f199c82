#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "harness/desync/protocol.hpp"
#include "harness/io/child.hpp"

namespace retick {

/// The other side can no longer be asked. The message says why, and what to try.
class PeerLost : public EnvironmentError {
public:
    enum class Cause : std::uint8_t { died, hung, foreign };

    PeerLost(Cause cause, const std::string& message) : EnvironmentError(message), cause_(cause) {}
    /// `detail` says what it sent.
    static PeerLost foreign(std::string_view detail);

    Cause cause() const { return cause_; }

private:
    Cause cause_;
};

/// The driver's line to a peer. Sending and receiving are apart, so that both sides can simulate at once.
/// Both throw PeerLost.
class Channel {
public:
    Channel() = default;
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    virtual ~Channel() = default;

    virtual void send(ByteSpan request) = 0;
    /// `work_s` is how long the peer may need, over and above the channel's own patience.
    virtual Bytes receive(double work_s) = 0;
};

/// Starts a fresh peer. One that is `quiet` repeats what an earlier one ran, so what it prints is dropped.
using Connect = std::function<std::unique_ptr<Channel>(bool quiet)>;

/// The name of the command that makes a retick the peer.
inline constexpr std::string_view peer_command_name = "bisect-peer";
inline constexpr double default_patience_s = 20;

/// A peer in a process of its own, which ends with this.
class ProcessChannel final : public Channel {
public:
    /// `command` is a line of the shell that starts a retick; the peer's command name is added to it.
    ProcessChannel(const std::string& command, double patience_s, bool quiet = false);
    ~ProcessChannel() override;

    void send(ByteSpan request) override;
    Bytes receive(double work_s) override;

private:
    void write(ByteSpan bytes);
    /// False at the end of the stream.
    bool read_some();
    std::optional<Bytes> take();
    /// Waits a moment for the process to end, then ends it. Returns how it ended.
    std::string reap();
    [[noreturn]] void give_up(double waited_s) const;

    double patience_s_;
    Inbox inbox_{Role::peer};
    /// Until it has been reaped.
    std::optional<Child> process_;
};

}  // namespace retick
