#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "harness/net/lockstep.hpp"

namespace retick {

/// None is used twice by one transport.
using LinkId = std::uint64_t;

struct LinkEvent {
    enum class Kind : std::uint8_t {
        /// The other end has proved the token.
        opened,
        packet,
        /// The link brings nothing more, but can carry last words until it is closed.
        abused,
        // After each of these the link is gone.
        /// The handshake failed, so it never opened.
        refused,
        /// The other end gave this one up for its silence.
        abandoned,
        lost,
    };

    Kind kind = Kind::packet;
    LinkId link = 0;
    Bytes bytes;
    /// What the other end did, from `abused` on, such as "fell silent".
    std::string reason;
};

/// Carries packets whole, in order and encrypted over links that may lose and shuffle datagrams. It bounds their size
/// and, where it listens, their rate. A thread of its own keeps the links alive while the caller is busy.
class Transport {
public:
    /// Both throw InputError for a bad address, and EnvironmentError.
    static std::unique_ptr<Transport> listen(const Address& address, const std::string& token, double timeout_s);
    static std::unique_ptr<Transport> connect(const Address& address, const std::string& token, double timeout_s);

    Transport() = default;
    Transport(const Transport&) = delete;
    Transport& operator=(const Transport&) = delete;
    /// Hangs up at once.
    virtual ~Transport() = default;

    virtual std::vector<LinkEvent> receive(int wait_ms) = 0;
    /// Does nothing for a link that is gone.
    virtual void send(LinkId link, ByteSpan packet) = 0;
    /// Hangs up once all that was sent has arrived. The link brings no more events.
    virtual void close(LinkId link) = 0;
    /// Those that are still closing count.
    virtual bool has_links() const = 0;

    virtual std::uint16_t port() const = 0;
    /// Adds the traffic since the last call, and sets the longest round trip.
    virtual void measure(LockstepStatus& status) = 0;
};

}  // namespace retick
