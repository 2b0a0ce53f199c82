#include "harness/net/enet_transport.hpp"

#include <enet/enet.h>
#include <enet/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>

#include "harness/io/console.hpp"
#include "harness/net/address.hpp"
#include "harness/net/packets.hpp"
#include "harness/net/wait_clock.hpp"

namespace retick {
namespace {

/// ENet claims the memory for a whole packet at its first fragment, so ours travel in pieces. Each begins with a byte
/// that says whether more follow.
constexpr std::size_t piece_bytes = std::size_t{32} << 10;
constexpr std::size_t host_bytes_max = std::size_t{2} << 30;
constexpr std::size_t waiting_bytes_max = std::size_t{8} << 20;
/// What one guest may send while the host is busy: several times what it may have unsealed.
constexpr std::size_t unread_bytes_max = 4 * packet::unsealed_bytes_max;
/// More than there are seats, so that whoever finds no room can be told so.
constexpr std::size_t links_max = 32;
constexpr double pieces_per_second_max = 1000;
constexpr double burst_pieces_max = 4000;
/// A flood must not keep the caller from its other work.
constexpr int events_per_call_max = 1024;
constexpr std::uint32_t resend_floor_ms = 250;
constexpr double closing_silence_max_s = 3;
constexpr std::uint64_t udp_and_ip_header_bytes = 28;
constexpr std::chrono::milliseconds keep_alive_period{20};
constexpr double pings_per_timeout = 5;
/// Goes with the hang-up on a silent peer. That one datagram still reaches a process that was only paused.
constexpr std::uint32_t for_silence = 1;

/// ENet doubles its wait at each loss of one packet, and in lockstep every peer waits with it. What we send is too
/// little to congest a link, so the wait is kept near one round trip.
void limit_backoff(ENetPeer& peer) {
    const std::uint32_t limit_ms = std::max(resend_floor_ms, peer.roundTripTime + 4 * peer.roundTripTimeVariance);
    ENetList* const sent = &peer.sentReliableCommands;
    for (ENetListIterator node = enet_list_begin(sent); node != enet_list_end(sent); node = enet_list_next(node)) {
        auto& command = *reinterpret_cast<ENetOutgoingCommand*>(node);
        command.roundTripTimeout = std::min(command.roundTripTimeout, limit_ms);
        const std::uint32_t due_ms = command.sentTime + command.roundTripTimeout;
        if (ENET_TIME_LESS(due_ms, peer.nextTimeout)) peer.nextTimeout = due_ms;
    }
}

class EnetTransport final : public Transport {
public:
    /// Without `local`, the system picks the address.
    EnetTransport(const ENetAddress* local, bool listens, double timeout_s)
        : host_(enet_host_create(local, listens ? links_max : 1, 1, 0, 0)), listens_(listens), timeout_s_(timeout_s) {
        if (host_ == nullptr) {
            throw EnvironmentError(fmt::format("cannot open UDP port {}: {}; choose another port or address",
                                               local != nullptr ? local->port : 0, std::strerror(errno)));
        }
        host_->maximumPacketSize = piece_bytes + 1;
        host_->maximumWaitingData = waiting_bytes_max;
    }

    ~EnetTransport() override {
        if (keeper_.joinable()) {
            keeper_.request_stop();
            keeper_.join();
        }
        for (const auto& entry : links_) enet_peer_disconnect_now(entry.second.peer, 0);
        enet_host_destroy(host_);
    }

    void dial(const ENetAddress& address) {
        ENetPeer* const peer = enet_host_connect(host_, &address, 1, 0);
        if (peer == nullptr) throw std::bad_alloc();
        add_link(*peer);
    }

    /// Once it is called, the links are served even while nobody calls `receive`.
    void keep_alive() {
        keeper_ = std::jthread([this](const std::stop_token& stop) {
            std::condition_variable_any pause;
            std::unique_lock lock(mutex_);
            while (!pause.wait_for(lock, stop, keep_alive_period, [&] { return stop.stop_requested(); })) serve(0);
        });
    }

    std::vector<LinkEvent> receive(int wait_ms) override {
        const std::scoped_lock lock(mutex_);
        serve(events_.empty() ? wait_ms : 0);
        for (auto& entry : links_) entry.second.unread_bytes = 0;
        return std::exchange(events_, {});
    }

    void send(LinkId id, ByteSpan packet) override {
        const std::scoped_lock lock(mutex_);
        const auto link = links_.find(id);
        if (link == links_.end()) return;
        do {
            const ByteSpan part = packet.first(std::min(packet.size(), piece_bytes));
            packet = packet.subspan(part.size());
            ENetPacket* const piece = enet_packet_create(nullptr, part.size() + 1, ENET_PACKET_FLAG_RELIABLE);
            if (piece == nullptr) throw std::bad_alloc();
            piece->data[0] = packet.empty() ? 0 : 1;
            std::ranges::copy(part, reinterpret_cast<std::byte*>(piece->data + 1));
            if (enet_peer_send(link->second.peer, 0, piece) != 0) enet_packet_destroy(piece);
        } while (!packet.empty());
        enet_host_flush(host_);
    }

    void close(LinkId id) override {
        const std::scoped_lock lock(mutex_);
        const auto link = links_.find(id);
        if (link == links_.end() || link->second.closed) return;
        link->second.closed.emplace();
        enet_peer_disconnect_later(link->second.peer, 0);
    }

    bool has_links() const override {
        const std::scoped_lock lock(mutex_);
        return !links_.empty();
    }

    std::uint16_t port() const override { return host_->address.port; }

    void measure(LockstepStatus& status) override {
        const std::scoped_lock lock(mutex_);
        status.bytes_sent += std::exchange(host_->totalSentData, 0);
        status.bytes_sent += std::exchange(host_->totalSentPackets, 0) * udp_and_ip_header_bytes;
        status.bytes_received += std::exchange(host_->totalReceivedData, 0);
        status.bytes_received += std::exchange(host_->totalReceivedPackets, 0) * udp_and_ip_header_bytes;
        status.round_trip_ms = 0;
        for (const auto& entry : links_) {
            status.round_trip_ms = std::max(status.round_trip_ms, static_cast<int>(entry.second.peer->roundTripTime));
        }
    }

private:
    struct Link {
        ENetPeer* peer = nullptr;
        bool opened = false;
        bool abused = false;
        std::optional<Stopwatch> closed;
        /// By `clock_`.
        double heard_s = 0;
        std::uint32_t acknowledged_ms = 0;
        Stopwatch since_piece;
        double pieces_allowed = burst_pieces_max;
        std::size_t unread_bytes = 0;
        Bytes partial;
    };
    using Links = std::map<LinkId, Link>;

    void serve(int wait_ms) {
        if (const double pause_s = clock_.advance(); pause_s > timeout_s_) pause_ = {pause_s, clock_.seconds()};
        ENetEvent event{};
        // A failure here is one bad datagram or a signal, and neither ends a link.
        for (int count = 0; count < events_per_call_max; ++count) {
            if (enet_host_service(host_, &event, count == 0 ? wait_ms : 0) <= 0) break;
            take(event);
        }
        std::erase_if(links_, [&](const auto& entry) { return give_up_if_silent(entry.first); });
        for (const auto& entry : links_) limit_backoff(*entry.second.peer);
    }

    Links::iterator add_link(ENetPeer& peer) {
        // Silence is judged here, where a pause of our own is not held against the other end.
        constexpr std::uint32_t never_ms = 24 * 60 * 60 * 1000 - 1;
        enet_peer_timeout(&peer, 0, never_ms, never_ms);
        const auto ping_ms = static_cast<std::uint32_t>(1000 * timeout_s_ / pings_per_timeout);
        enet_peer_ping_interval(&peer, std::min<std::uint32_t>(ping_ms, ENET_PEER_PING_INTERVAL));
        return links_.emplace(next_id_++, Link{.peer = &peer, .heard_s = clock_.seconds()}).first;
    }

    void take(const ENetEvent& event) {
        const std::unique_ptr<ENetPacket, decltype(&enet_packet_destroy)> piece(event.packet, enet_packet_destroy);
        auto found = std::ranges::find(links_, event.peer, [](const auto& entry) { return entry.second.peer; });
        if (found == links_.end() && event.type == ENET_EVENT_TYPE_CONNECT) found = add_link(*event.peer);
        if (found == links_.end()) return;
        auto& [id, link] = *found;
        link.heard_s = clock_.seconds();
        if (event.type == ENET_EVENT_TYPE_CONNECT) {
            link.opened = true;
            // Jitter would otherwise shrink the window, as if it were congestion.
            enet_peer_throttle_configure(link.peer, ENET_PEER_PACKET_THROTTLE_INTERVAL, 1, 0);
            events_.push_back({LinkEvent::Kind::opened, id});
        } else if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
            if (!link.closed) events_.push_back(hang_up_event(id, event.data));
            links_.erase(found);
        } else if (!link.closed && !link.abused) {
            take_piece(id, link, std::as_bytes(std::span(piece->data, piece->dataLength)));
        }
    }

    LinkEvent hang_up_event(LinkId id, std::uint32_t cause) const {
        if (cause != for_silence) return {LinkEvent::Kind::lost, id, {}, "hung up"};
        return {LinkEvent::Kind::abandoned,
                id,
                {},
                listens_ ? "heard nothing from the host for its timeout"
                         : "dropped this peer, as it fell silent for longer than the host's --timeout"};
    }

    void take_piece(LinkId id, Link& link, ByteSpan piece) {
        const double earned = std::exchange(link.since_piece, {}).seconds() * pieces_per_second_max;
        link.pieces_allowed = std::min(link.pieces_allowed + earned, burst_pieces_max) - 1;
        link.unread_bytes += piece.size() + sizeof(LinkEvent);
        const bool floods = listens_ && (link.pieces_allowed < 0 || link.unread_bytes > unread_bytes_max);
        if (floods || link.partial.size() + piece.size() > (listens_ ? packet::guest_bytes_max : host_bytes_max)) {
            link.abused = true;
            events_.push_back({LinkEvent::Kind::abused, id, {}, floods ? "sent a flood" : "sent an oversized packet"});
            return;
        }
        if (!piece.empty()) link.partial.insert(link.partial.end(), piece.begin() + 1, piece.end());
        if (piece.empty() || piece.front() == std::byte{0}) {
            events_.push_back({LinkEvent::Kind::packet, id, std::exchange(link.partial, {})});
        }
    }

    bool give_up_if_silent(LinkId id) {
        Link& link = links_.at(id);
        if (link.acknowledged_ms != link.peer->lastReceiveTime) link.heard_s = clock_.seconds();
        link.acknowledged_ms = link.peer->lastReceiveTime;
        const double silence_s = clock_.seconds() - link.heard_s;
        const bool is_over = link.closed && (silence_s > closing_silence_max_s || link.closed->seconds() > timeout_s_);
        if (!is_over && silence_s <= timeout_s_) return false;
        if (!link.closed) events_.push_back({LinkEvent::Kind::lost, id, {}, describe_silence(link)});
        enet_peer_disconnect_now(link.peer, silence_s > timeout_s_ ? for_silence : 0);
        return true;
    }

    std::string describe_silence(const Link& link) const {
        if (!link.opened) return "does not answer";
        // Such a pause gets this end given up, and the datagram that says so may have been lost.
        const bool follows_pause = pause_.length_s > 0 && link.heard_s - pause_.ended_s < 1;
        if (!follows_pause) return "fell silent";
        return fmt::format("fell silent once the {} had stood still for {:.0f} s", listens_ ? "host" : "guest",
                           pause_.length_s);
    }

    ENetHost* host_;
    bool listens_;
    double timeout_s_;
    Links links_;
    LinkId next_id_ = 0;
    std::vector<LinkEvent> events_;
    WaitClock clock_;
    /// The last time that this whole process stood still for more than the timeout.
    struct {
        double length_s = 0;
        double ended_s = 0;
    } pause_;
    /// Guards all of the above, and ENet's host.
    mutable std::mutex mutex_;
    std::jthread keeper_;
};

void start_enet() {
    static const bool started = enet_initialize() == 0;
    if (!started) throw EnvironmentError("ENet cannot start");
}

}  // namespace

std::unique_ptr<Transport> listen_with_enet(const Address& address, double timeout_s) {
    start_enet();
    const ENetAddress local{listening_ip(address), address.port};
    auto transport = std::make_unique<EnetTransport>(&local, true, timeout_s);
    transport->keep_alive();
    return transport;
}

std::unique_ptr<Transport> connect_with_enet(const Address& address, double timeout_s) {
    start_enet();
    ENetAddress remote{.port = address.port};
    if (enet_address_set_host(&remote, address.host.c_str()) != 0) {
        throw EnvironmentError(fmt::format("no machine is known as {}; check the name", address.host));
    }
    // A guest of this machine has no need of a port that others can reach.
    const ENetAddress local{remote.host, 0};
    auto transport = std::make_unique<EnetTransport>(is_loopback(remote.host) ? &local : nullptr, false, timeout_s);
    transport->dial(remote);
    transport->keep_alive();
    return transport;
}

}  // namespace retick
