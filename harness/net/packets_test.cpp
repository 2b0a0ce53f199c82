#include "harness/net/packets.hpp"

#include <gmock/gmock.h>

#include "harness/net/lockstep.hpp"

namespace retick {
namespace {

TEST(Packets, TheBytesAreAsDocumented) {
    const auto bytes = std::to_array<std::uint8_t>({1, 0xac, 2, 1, 1, 7, 0, 0, 0, 0, 0, 0, 0, 0, 5});
    EXPECT_THAT(packet::encode(packet::Progress{300, true, {7}, {}, 5}),
                testing::ElementsAreArray(std::as_bytes(std::span<const std::uint8_t>(bytes))));
}

TEST(Packets, EachSeedIsReadAsItWasWrittenAndRefusedWhenCutOrExtended) {
    int seeds = 0;
    for (const auto& entry : std::filesystem::directory_iterator("harness/net/packets_corpus")) {
        SCOPED_TRACE(entry.path());
        const bool is_from_host = entry.path().filename().string().starts_with("host");
        const auto rewritten = [&](ByteSpan bytes) {
            return is_from_host ? packet::encode(packet::decode_from_host(bytes))
                                : packet::encode(packet::decode_from_guest(bytes));
        };
        Bytes bytes = read_file(entry.path());
        EXPECT_EQ(rewritten(rewritten(bytes)), rewritten(bytes));
        for (std::size_t size = 0; size < bytes.size(); ++size) {
            EXPECT_THROW(rewritten(std::span(bytes).first(size)), InputError);
        }
        bytes.emplace_back();
        EXPECT_THROW(rewritten(bytes), InputError);
        ++seeds;
    }
    EXPECT_GE(seeds, 9);
}

TEST(Packets, AnotherMachinesTextCannotDriveTheTerminal) {
    const auto heard = packet::decode_from_host(packet::encode(packet::Refusal{false, "a\x1b[2Jb"}));
    EXPECT_EQ(std::get<packet::Refusal>(heard).reason, "a?[2Jb");
}

// Only the check is called, so no socket is opened even if it is wrong.
TEST(Addresses, AnyButLoopbackNeedsAToken) {
    for (const char* host : {"127.0.0.1", "127.9.9.9", "localhost"})
        EXPECT_NO_THROW(require_safe_to_listen({host}, ""));
    for (const char* host : {"0.0.0.0", "192.0.2.1", "128.0.0.1"}) {
        EXPECT_THROW(require_safe_to_listen({host}, ""), InputError);
        EXPECT_NO_THROW(require_safe_to_listen({host}, "sesame"));
    }
    EXPECT_THROW(require_safe_to_listen({"127.0.0.1.example"}, "sesame"), InputError);
    EXPECT_EQ(LockstepOptions().address.host, "127.0.0.1");
}

TEST(Addresses, AreAHostAndAPort) {
    EXPECT_EQ(Address::parse("localhost:7777").to_string(), "localhost:7777");
    for (const char* text : {"", "localhost", ":7", "a:", "a:0", "a:65536", "a:7x", "a:-1"}) {
        EXPECT_THROW(Address::parse(text), InputError) << text;
    }
}

}  // namespace
}  // namespace retick
