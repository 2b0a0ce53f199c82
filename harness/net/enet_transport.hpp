#pragma once

#include <memory>

#include "harness/net/transport.hpp"

namespace retick {

// As `Transport::listen` and `Transport::connect`, but open to anyone and in the clear. Those two are built on these.
std::unique_ptr<Transport> listen_with_enet(const Address& address, double timeout_s);
std::unique_ptr<Transport> connect_with_enet(const Address& address, double timeout_s);

}  // namespace retick
