#include "harness/net/channel.hpp"

#include <gmock/gmock.h>

#include "harness/net/packets.hpp"

namespace retick {
namespace {

/// Stretched once, for all tests.
const TokenKey& sesame_key() {
    static const TokenKey key("sesame");
    return key;
}

/// Returns the four packets of the handshake.
std::vector<Bytes> shake_hands(Channel& host, Channel& guest) {
    std::vector<Bytes> packets{Channel::knock()};
    for (Channel* const hearer : {&host, &guest, &host}) packets.push_back(hearer->shake(packets.back()));
    EXPECT_TRUE(guest.shake(packets.back()).empty());
    return packets;
}

auto is_untrusted(const std::string& words) {
    return testing::ThrowsMessage<Untrusted>(testing::HasSubstr(words));
}

TEST(Channel, TakesOnlyTheNextPacketOfTheOtherEndUnchanged) {
    Channel host(sesame_key());
    Channel guest("sesame");
    shake_hands(host, guest);
    ASSERT_TRUE(host.is_open() && guest.is_open());
    const Bytes words(20, std::byte{7});
    const Bytes first = guest.encrypt(words);
    const Bytes second = guest.encrypt(words);
    EXPECT_NE(first, second);
    for (std::size_t index = 0; index < first.size(); ++index) {
        Bytes changed = first;
        changed[index] ^= std::byte{1};
        EXPECT_FALSE(host.decrypt(changed)) << index;
        EXPECT_FALSE(host.decrypt(std::span(first).first(index))) << index;
    }
    EXPECT_FALSE(guest.decrypt(first)) << "sent back";
    EXPECT_FALSE(host.decrypt(second)) << "out of order";
    EXPECT_EQ(host.decrypt(first), words);
    EXPECT_FALSE(host.decrypt(first)) << "sent twice";
    EXPECT_EQ(host.decrypt(second), words);
    EXPECT_EQ(guest.decrypt(host.encrypt(words)), words);
}

TEST(Channel, ARecordedHandshakeProvesNothingToEitherEnd) {
    Channel host(sesame_key());
    Channel guest("sesame");
    const std::vector<Bytes> recorded = shake_hands(host, guest);

    Channel next_host(sesame_key());
    next_host.shake(recorded[0]);
    EXPECT_THAT([&] { next_host.shake(recorded[2]); }, is_untrusted("wrong token"));
    Channel next_guest("sesame");
    next_guest.shake(recorded[1]);
    EXPECT_THAT([&] { next_guest.shake(recorded[3]); }, is_untrusted("cannot prove"));
    EXPECT_FALSE(next_host.is_open() || next_guest.is_open());
}

TEST(Channel, AGuestWithATokenTrustsNoHostWithout) {
    const TokenKey none("");
    Channel host(none);
    Channel guest("sesame");
    EXPECT_THAT([&] { shake_hands(host, guest); }, is_untrusted("has no token"));
}

TEST(Channel, AShareThatWouldGiveAKnownKeyIsRefused) {
    Channel host(sesame_key());
    host.shake(Channel::knock());
    Bytes answer(1 + 32 + 24 + 32);
    answer[0] = std::byte{1};
    EXPECT_THAT([&] { host.shake(answer); }, testing::ThrowsMessage<InputError>(testing::HasSubstr("valid point")));
}

TEST(Channel, AnotherVersionIsToldBoth) {
    Channel host(sesame_key());
    const Bytes knock{std::byte{0}, std::byte{1}};
    EXPECT_THAT([&] { host.shake(knock); }, is_untrusted("version 1 of the protocol, and the host has version 2"));
}

}  // namespace
}  // namespace retick
