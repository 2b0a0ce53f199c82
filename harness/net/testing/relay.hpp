#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>

#include "sim/engine/data/assets.hpp"

namespace retick {

/// A bad network between one guest and a host, all on loopback. It runs on a thread for as long as it lives.
class Relay {
public:
    struct Weather {
        int loss_percent = 0;
        /// Each datagram is held for a random time up to this, so later ones overtake it.
        int jitter_ms = 0;
        std::uint64_t seed = 0;
    };
    /// Bytes are counted with the headers of UDP and IP.
    struct Counts {
        std::atomic<std::int64_t> bytes_to_host;
        std::atomic<std::int64_t> bytes_to_guest;
        std::atomic<std::int64_t> lost;
        std::atomic<std::int64_t> overtaken;
    };

    /// Sees each datagram on the relay's thread, and may change it.
    using Tap = std::function<void(bool is_from_host, Bytes& datagram)>;

    Relay(std::uint16_t host_port, Weather weather, Tap tap = {});
    Relay(const Relay&) = delete;
    Relay& operator=(const Relay&) = delete;
    ~Relay();

    /// For the guest to join.
    std::uint16_t port() const { return port_; }
    const Counts& counts() const { return counts_; }

private:
    void run(std::uint16_t host_port, Weather weather);

    int socket_;
    Tap tap_;
    std::uint16_t port_ = 0;
    Counts counts_;
    std::atomic<bool> stopping_;
    std::thread thread_;
};

}  // namespace retick
