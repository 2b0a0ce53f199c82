#include "harness/net/transport.hpp"

namespace retick {

std::unique_ptr<Transport> Transport::listen(const Address& /*address*/, const std::string& /*token*/,
                                             double /*timeout_s*/) {
    throw EnvironmentError("this build has no live lockstep; install libenet-dev and libsodium-dev, and build again");
}

std::unique_ptr<Transport> Transport::connect(const Address& address, const std::string& token, double timeout_s) {
    return listen(address, token, timeout_s);
}

}  // namespace retick
