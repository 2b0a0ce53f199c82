#pragma once

#include <cstdint>

#include "harness/net/lockstep.hpp"

namespace retick {

/// The IPv4 address, in network order, on which a host would listen. Looks up no name. Throws InputError.
std::uint32_t listening_ip(const Address& address);
bool is_loopback(std::uint32_t ip);

}  // namespace retick
