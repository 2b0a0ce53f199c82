#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "harness/net/channel.hpp"
#include "harness/net/enet_transport.hpp"
#include "harness/net/packets.hpp"
#include "harness/net/wait_clock.hpp"

namespace retick {
namespace {

/// On top of the timeout, for a slow machine to stretch its token.
constexpr double handshake_grace_s = 10;

/// Puts a Channel on each link of another transport, and shows a link only once its handshake is done.
class SecureTransport final : public Transport {
public:
    SecureTransport(std::unique_ptr<Transport> wire, std::string token, bool listens, double timeout_s)
        : wire_(std::move(wire)), token_(std::move(token)), timeout_s_(timeout_s) {
        if (listens) host_key_.emplace(token_);
    }

    std::vector<LinkEvent> receive(int wait_ms) override {
        std::vector<LinkEvent> arrivals = wire_->receive(wait_ms);
        clock_.advance();
        for (LinkEvent& event : arrivals) take(std::move(event));
        if (host_key_) refuse_the_slow();
        return std::exchange(events_, {});
    }

    void send(LinkId id, ByteSpan packet) override {
        const auto link = links_.find(id);
        if (link != links_.end() && link->second.channel.is_open())
            wire_->send(id, link->second.channel.encrypt(packet));
    }

    void close(LinkId id) override {
        links_.erase(id);
        wire_->close(id);
    }

    bool has_links() const override { return wire_->has_links(); }
    std::uint16_t port() const override { return wire_->port(); }
    void measure(LockstepStatus& status) override { wire_->measure(status); }

private:
    struct Link {
        Channel channel;
        double opened_s = 0;
        bool abused = false;
    };

    void take(LinkEvent event) {
        const auto link = links_.find(event.link);
        const bool is_known = link != links_.end();
        if (event.kind == LinkEvent::Kind::opened) {
            links_.emplace(event.link, Link{host_key_ ? Channel(*host_key_) : Channel(token_), clock_.seconds()});
            if (!host_key_) wire_->send(event.link, Channel::knock());
        } else if (event.kind == LinkEvent::Kind::packet) {
            if (is_known && !link->second.abused) take_packet(event.link, link->second, event.bytes);
        } else if (host_key_ && is_known && !link->second.channel.is_open()) {
            refuse(event.link, event.reason);
        } else {
            if (event.kind != LinkEvent::Kind::abused) links_.erase(event.link);
            events_.push_back(std::move(event));
        }
    }

    void take_packet(LinkId id, Link& link, ByteSpan bytes) {
        if (!link.channel.is_open()) {
            shake(id, link.channel, bytes);
        } else if (std::optional<Bytes> packet = link.channel.decrypt(bytes)) {
            events_.push_back({LinkEvent::Kind::packet, id, std::move(*packet)});
        } else {
            link.abused = true;
            events_.push_back({LinkEvent::Kind::abused, id, {}, "sent a packet that was changed on its way"});
        }
    }

    void shake(LinkId id, Channel& channel, ByteSpan bytes) {
        try {
            if (const Bytes reply = channel.shake(bytes); !reply.empty()) wire_->send(id, reply);
            if (channel.is_open()) events_.push_back({LinkEvent::Kind::opened, id});
        } catch (const Untrusted& error) {
            refuse(id, error.what());
        } catch (const InputError& error) {
            refuse(id, "sent a malformed packet: " + packet::printable(error.what()));
        }
    }

    /// A listener has few links, and those who prove nothing must not keep them.
    void refuse_the_slow() {
        const auto is_slow = [&](const auto& entry) {
            return !entry.second.channel.is_open() &&
                   clock_.seconds() - entry.second.opened_s > timeout_s_ + handshake_grace_s;
        };
        const auto slow = std::ranges::find_if(links_, is_slow);
        if (slow != links_.end()) refuse(slow->first, "did not say who it is");
    }

    void refuse(LinkId id, const std::string& reason) {
        if (host_key_) wire_->send(id, packet::encode(packet::Refusal{true, reason}));
        close(id);
        events_.push_back({LinkEvent::Kind::refused, id, {}, reason});
    }

    std::unique_ptr<Transport> wire_;
    std::string token_;
    double timeout_s_;
    /// Only where it listens.
    std::optional<TokenKey> host_key_;
    std::map<LinkId, Link> links_;
    WaitClock clock_;
    std::vector<LinkEvent> events_;
};

}  // namespace

std::unique_ptr<Transport> Transport::listen(const Address& address, const std::string& token, double timeout_s) {
    return std::make_unique<SecureTransport>(listen_with_enet(address, timeout_s), token, true, timeout_s);
}

std::unique_ptr<Transport> Transport::connect(const Address& address, const std::string& token, double timeout_s) {
    return std::make_unique<SecureTransport>(connect_with_enet(address, timeout_s), token, false, timeout_s);
}

}  // namespace retick
