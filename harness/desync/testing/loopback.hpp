#pragma once

#include "harness/desync/channel.hpp"
#include "harness/desync/peer.hpp"

namespace retick {

/// A peer in this process.
class Loopback final : public Channel {
public:
    /// Both outlive this.
    explicit Loopback(const SubjectFactory& factory, std::size_t* bytes_received = nullptr)
        : peer_(factory), bytes_received_(bytes_received) {}

    void send(ByteSpan request) override { reply_ = peer_.answer(request); }
    Bytes receive(double /*work_s*/) override {
        if (bytes_received_ != nullptr) *bytes_received_ += reply_.size();
        return reply_;
    }

private:
    Peer peer_;
    std::size_t* bytes_received_;
    Bytes reply_;
};

}  // namespace retick
