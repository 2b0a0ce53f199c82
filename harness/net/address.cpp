#include "harness/net/address.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <charconv>

#include "sim/engine/data/text.hpp"

namespace retick {

Address Address::parse(std::string_view text) {
    const std::size_t colon = text.find(':');
    if (colon != 0 && colon != std::string_view::npos) {
        Address address{std::string(text.substr(0, colon))};
        const auto [end, error] = std::from_chars(text.data() + colon + 1, text.data() + text.size(), address.port);
        if (error == std::errc() && end == text.data() + text.size() && address.port != 0) return address;
    }
    throw InputError(fmt::format("{} is not HOST:PORT; give a name or an IPv4 address and a port, as in 127.0.0.1:7777",
                                 excerpt(toml_string(text))));
}

std::string Address::to_string() const {
    return fmt::format("{}:{}", host, port);
}

std::uint32_t listening_ip(const Address& address) {
    if (address.host == "localhost") return htonl(INADDR_LOOPBACK);
    in_addr ip{};
    if (inet_pton(AF_INET, address.host.c_str(), &ip) == 1) return ip.s_addr;
    throw InputError(fmt::format("cannot listen on {}; give an IPv4 address of this machine, such as 127.0.0.1",
                                 excerpt(toml_string(address.host))));
}

bool is_loopback(std::uint32_t ip) {
    return ntohl(ip) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

void require_safe_to_listen(const Address& address, std::string_view token) {
    if (is_loopback(listening_ip(address)) || !token.empty()) return;
    throw InputError(fmt::format(
        "on {} other machines could join; give --token TEXT or set RETICK_TOKEN, and tell it to those who may",
        address.host));
}

}  // namespace retick
