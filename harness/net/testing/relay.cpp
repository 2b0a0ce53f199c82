#include "harness/net/testing/relay.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <map>

#include "harness/io/console.hpp"
#include "sim/engine/data/assets.hpp"
#include "sim/engine/math/random.hpp"

namespace retick {
namespace {

constexpr int udp_and_ip_header_bytes = 28;
constexpr std::size_t datagram_bytes_max = 4096;
constexpr int wait_ms = 2;

struct Datagram {
    std::int64_t number = 0;
    std::uint16_t to = 0;
    Bytes bytes;
};

sockaddr_in loopback(std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

Relay::Relay(std::uint16_t host_port, Weather weather, Tap tap)
    : socket_(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)), tap_(std::move(tap)) {
    sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    if (socket_ < 0 || bind(socket_, generic, size) != 0 || getsockname(socket_, generic, &size) != 0) {
        throw EnvironmentError("the relay has no port");
    }
    port_ = ntohs(address.sin_port);
    thread_ = std::thread(&Relay::run, this, host_port, weather);
}

Relay::~Relay() {
    stopping_ = true;
    thread_.join();
    close(socket_);
}

void Relay::run(std::uint16_t host_port, Weather weather) {
    const Stopwatch clock;
    std::multimap<double, Datagram> held_until_s;
    std::map<std::uint16_t, std::int64_t> newest_delivered;
    std::uint16_t guest_port = 0;
    for (std::int64_t number = 0; !stopping_; ++number) {
        while (!held_until_s.empty() && held_until_s.begin()->first <= clock.seconds()) {
            const Datagram datagram = std::move(held_until_s.extract(held_until_s.begin()).mapped());
            const sockaddr_in to = loopback(datagram.to);
            sendto(socket_, datagram.bytes.data(), datagram.bytes.size(), 0, reinterpret_cast<const sockaddr*>(&to),
                   sizeof to);
            std::int64_t& newest = newest_delivered[datagram.to];
            counts_.overtaken += datagram.number < newest ? 1 : 0;
            newest = std::max(newest, datagram.number);
        }
        pollfd readable{socket_, POLLIN, 0};
        if (poll(&readable, 1, wait_ms) <= 0) continue;
        Bytes bytes(datagram_bytes_max);
        sockaddr_in from{};
        socklen_t from_size = sizeof from;
        const ssize_t size =
            recvfrom(socket_, bytes.data(), bytes.size(), 0, reinterpret_cast<sockaddr*>(&from), &from_size);
        if (size < 0) continue;
        bytes.resize(size);
        const bool is_from_host = ntohs(from.sin_port) == host_port;
        if (!is_from_host) guest_port = ntohs(from.sin_port);
        (is_from_host ? counts_.bytes_to_guest : counts_.bytes_to_host) += size + udp_and_ip_header_bytes;
        if (tap_) tap_(is_from_host, bytes);

        const Random dice = Random(weather.seed, "relay").with(number);
        if (dice.below(100) < weather.loss_percent) {
            ++counts_.lost;
        } else {
            held_until_s.emplace(clock.seconds() + dice.with(0).between(0, weather.jitter_ms) / 1000.0,
                                 Datagram{number, is_from_host ? guest_port : host_port, std::move(bytes)});
        }
    }
}

}  // namespace retick
