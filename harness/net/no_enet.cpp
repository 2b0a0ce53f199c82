#include "harness/net/transport.hpp"

namespace retick {

std::unique_ptr<Transport> Transport::listen(const Address& /*address*/, double /*timeout_s*/) {
    throw EnvironmentError("this build has no live lockstep; install ENet (libenet-dev) and build again");
}

std::unique_ptr<Transport> Transport::connect(const Address& address, double timeout_s) {
    return listen(address, timeout_s);
}

}  // namespace retick
