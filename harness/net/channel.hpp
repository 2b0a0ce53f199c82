#pragma once

#include <sodium.h>

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include "harness/replay/codec.hpp"

namespace retick {

/// A token, stretched with Argon2id so that each guess at it is dear.
struct TokenKey {
    using Salt = std::array<unsigned char, crypto_pwhash_SALTBYTES>;

    /// Takes 64 MiB and about a tenth of a second, unless the token is empty. Without a salt it draws one.
    explicit TokenKey(const std::string& token, const std::optional<Salt>& given_salt = {});

    bool has_token;
    Salt salt{};
    std::array<unsigned char, crypto_generichash_KEYBYTES> key{};
};

/// The other end of a handshake will not do. The message says what it did, as in "has a wrong token".
struct Untrusted : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// One end of a link between two peers that know the same token. It turns bytes into bytes, and has no socket.
///
/// The handshake follows CPace: Diffie-Hellman on ristretto255, from a generator that only those who know the token can
/// derive. So nothing on the wire lets anyone test guesses at the token offline, and an impostor gets one guess for
/// each connection. Packets then travel in one libsodium secretstream each way. docs/lockstep.md defines the bytes.
class Channel {
public:
    /// The host's end. The key outlives this.
    explicit Channel(const TokenKey& key) : host_key_(&key), awaited_(Step::knock) {}
    /// A guest's end, which begins by sending `knock`.
    explicit Channel(std::string token) : token_(std::move(token)), awaited_(Step::challenge) {}

    static Bytes knock();
    /// Takes the next packet of the handshake, and returns the reply; empty for none. Throws Untrusted, or InputError
    /// for a malformed packet, after which the channel is of no more use.
    Bytes shake(ByteSpan packet);
    /// Whether the other end has proved the token.
    bool is_open() const { return awaited_ == Step::none; }

    // These need an open channel.
    Bytes encrypt(ByteSpan packet);
    /// Nothing for bytes other than the next that the other end encrypted.
    std::optional<Bytes> decrypt(ByteSpan bytes);

private:
    enum class Step : std::uint8_t { knock, challenge, answer, acceptance, none };
    using Block = std::array<unsigned char, 32>;

    Bytes take_knock(Decoder& in);
    Bytes take_challenge(Decoder& in);
    Bytes take_answer(Decoder& in);

    void draw_share(const TokenKey& key);
    void agree_on_key(const Block& their_share);
    Block subkey(std::uint64_t purpose, bool of_host) const;
    void write_proof(Encoder& out);
    bool read_proof(Decoder& in);
    bool is_host() const { return host_key_ != nullptr; }

    const TokenKey* host_key_ = nullptr;
    std::string token_;
    Step awaited_;
    /// Drawn by the host for this connection.
    Block nonce_{};
    Block scalar_{};
    Block share_{};
    Block session_key_{};
    crypto_secretstream_xchacha20poly1305_state sending_{};
    crypto_secretstream_xchacha20poly1305_state receiving_{};
};

}  // namespace retick
