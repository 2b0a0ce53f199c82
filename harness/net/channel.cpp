#include "harness/net/channel.hpp"

#include <fmt/core.h>

#include <cstring>
#include <initializer_list>
#include <new>
#include <span>

#include "harness/net/packets.hpp"

namespace retick {
namespace {

using Octets = std::span<const unsigned char>;
using StreamHeader = std::array<unsigned char, crypto_secretstream_xchacha20poly1305_HEADERBYTES>;
using Proof = std::array<unsigned char, crypto_auth_BYTES>;

// A knock and a refusal keep these kinds in every version, so that any two versions can tell each other theirs.
constexpr std::uint64_t knock_kind = 0;
constexpr std::uint64_t answer_kind = 1;
constexpr std::uint64_t refusal_kind = 0;
constexpr std::uint64_t challenge_kind = 1;
constexpr std::uint64_t acceptance_kind = 2;

constexpr std::uint64_t for_proof = 0;
constexpr std::uint64_t for_stream = 1;
constexpr std::size_t seal_bytes = crypto_secretstream_xchacha20poly1305_ABYTES;

void start_sodium() {
    if (sodium_init() < 0) throw EnvironmentError("libsodium cannot start");
}

void write_octets(Encoder& out, Octets octets) {
    out.raw(std::as_bytes(octets));
}

template <class Array>
Array read_octets(Decoder& in) {
    Array octets{};
    std::memcpy(octets.data(), in.raw(octets.size()).data(), octets.size());
    return octets;
}

/// BLAKE2b of parts whose lengths are fixed.
void keyed_hash(std::span<unsigned char> out, Octets key, std::initializer_list<Octets> parts) {
    crypto_generichash_state state;
    crypto_generichash_init(&state, key.data(), key.size(), out.size());
    for (const Octets part : parts) crypto_generichash_update(&state, part.data(), part.size());
    crypto_generichash_final(&state, out.data(), out.size());
}

}  // namespace

TokenKey::TokenKey(const std::string& token, const std::optional<Salt>& given_salt)
    : has_token(!token.empty()), salt(given_salt.value_or(Salt())) {
    start_sodium();
    if (!given_salt) randombytes_buf(salt.data(), salt.size());
    if (has_token && crypto_pwhash(key.data(), key.size(), token.data(), token.size(), salt.data(),
                                   crypto_pwhash_argon2id_OPSLIMIT_INTERACTIVE,
                                   crypto_pwhash_argon2id_MEMLIMIT_INTERACTIVE, crypto_pwhash_ALG_ARGON2ID13) != 0) {
        throw std::bad_alloc();
    }
}

Bytes Channel::knock() {
    Encoder out;
    out.varint(knock_kind);
    out.varint(packet::lockstep_version);
    return out.take();
}

Bytes Channel::shake(ByteSpan packet) {
    Decoder in(packet);
    const std::uint64_t kind = in.varint();
    Bytes reply;
    Step next = Step::none;
    if (!is_host() && kind == refusal_kind) {
        throw Untrusted("will not have this peer, as it " +
                        std::get<packet::Refusal>(packet::decode_from_host(packet)).reason);
    }
    if (awaited_ == Step::knock && kind == knock_kind) {
        reply = take_knock(in);
        next = Step::answer;
    } else if (awaited_ == Step::challenge && kind == challenge_kind) {
        reply = take_challenge(in);
        next = Step::acceptance;
    } else if (awaited_ == Step::answer && kind == answer_kind) {
        reply = take_answer(in);
    } else if (awaited_ == Step::acceptance && kind == acceptance_kind) {
        if (!read_proof(in)) throw Untrusted("cannot prove that it knows the token; check the address");
    } else {
        throw InputError("it came out of turn");
    }
    if (!in.at_end()) throw InputError("it goes on past its end");
    awaited_ = next;
    return reply;
}

Bytes Channel::take_knock(Decoder& in) {
    if (const std::uint64_t version = in.varint(); version != packet::lockstep_version) {
        throw Untrusted(fmt::format(
            "has version {} of the protocol, and the host has version {}; use the same Retick{}", version,
            packet::lockstep_version,
            version == 1 && host_key_->has_token ? ", and a new token, as version 1 sends its token unencrypted" : ""));
    }
    randombytes_buf(nonce_.data(), nonce_.size());
    draw_share(*host_key_);
    Encoder out;
    out.varint(challenge_kind);
    out.varint(host_key_->has_token ? 1 : 0);
    write_octets(out, host_key_->salt);
    write_octets(out, nonce_);
    write_octets(out, share_);
    return out.take();
}

Bytes Channel::take_challenge(Decoder& in) {
    if (in.varint(1) == 0 && !token_.empty()) {
        throw Untrusted(
            "has no token, so it cannot prove that it is the right one; give it the token, or join without --token and "
            "RETICK_TOKEN");
    }
    const auto salt = read_octets<TokenKey::Salt>(in);
    nonce_ = read_octets<Block>(in);
    const auto their_share = read_octets<Block>(in);
    draw_share(TokenKey(token_, salt));
    agree_on_key(their_share);
    Encoder out;
    out.varint(answer_kind);
    write_octets(out, share_);
    write_proof(out);
    return out.take();
}

Bytes Channel::take_answer(Decoder& in) {
    agree_on_key(read_octets<Block>(in));
    if (!read_proof(in)) throw Untrusted("has a wrong token or none; give the host's with --token");
    Encoder out;
    out.varint(acceptance_kind);
    write_proof(out);
    return out.take();
}

void Channel::draw_share(const TokenKey& key) {
    std::array<unsigned char, crypto_core_ristretto255_HASHBYTES> seed{};
    keyed_hash(seed, key.key, {nonce_});
    Block generator{};
    crypto_core_ristretto255_from_hash(generator.data(), seed.data());
    crypto_core_ristretto255_scalar_random(scalar_.data());
    const int status = crypto_scalarmult_ristretto255(share_.data(), scalar_.data(), generator.data());
    RETICK_ASSERT(status == 0, "a hash gave the identity");
}

void Channel::agree_on_key(const Block& their_share) {
    Block secret{};
    // This refuses the identity too, which would give a secret that anyone knows.
    if (crypto_scalarmult_ristretto255(secret.data(), scalar_.data(), their_share.data()) != 0) {
        throw InputError("its share of the key is not a valid point");
    }
    keyed_hash(session_key_, secret, {nonce_, is_host() ? share_ : their_share, is_host() ? their_share : share_});
    sodium_memzero(scalar_.data(), scalar_.size());
}

/// Each direction has keys of its own, so nothing can be sent back to its sender.
Channel::Block Channel::subkey(std::uint64_t purpose, bool of_host) const {
    Block key{};
    crypto_kdf_derive_from_key(key.data(), key.size(), 2 * purpose + (of_host ? 0 : 1), "lockstep",
                               session_key_.data());
    return key;
}

void Channel::write_proof(Encoder& out) {
    StreamHeader header{};
    crypto_secretstream_xchacha20poly1305_init_push(&sending_, header.data(), subkey(for_stream, is_host()).data());
    Proof proof{};
    crypto_auth(proof.data(), header.data(), header.size(), subkey(for_proof, is_host()).data());
    write_octets(out, header);
    write_octets(out, proof);
}

bool Channel::read_proof(Decoder& in) {
    const auto header = read_octets<StreamHeader>(in);
    const auto proof = read_octets<Proof>(in);
    return crypto_auth_verify(proof.data(), header.data(), header.size(), subkey(for_proof, !is_host()).data()) == 0 &&
           crypto_secretstream_xchacha20poly1305_init_pull(&receiving_, header.data(),
                                                           subkey(for_stream, !is_host()).data()) == 0;
}

Bytes Channel::encrypt(ByteSpan packet) {
    RETICK_ASSERT(is_open() && !packet.empty(), "a packet has a kind, and follows the handshake");
    Bytes bytes(packet.size() + seal_bytes);
    crypto_secretstream_xchacha20poly1305_push(&sending_, reinterpret_cast<unsigned char*>(bytes.data()), nullptr,
                                               reinterpret_cast<const unsigned char*>(packet.data()), packet.size(),
                                               nullptr, 0, crypto_secretstream_xchacha20poly1305_TAG_MESSAGE);
    return bytes;
}

std::optional<Bytes> Channel::decrypt(ByteSpan bytes) {
    RETICK_ASSERT(is_open(), "packets follow the handshake");
    if (bytes.size() <= seal_bytes) return std::nullopt;
    Bytes packet(bytes.size() - seal_bytes);
    if (crypto_secretstream_xchacha20poly1305_pull(
            &receiving_, reinterpret_cast<unsigned char*>(packet.data()), nullptr, nullptr,
            reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), nullptr, 0) != 0) {
        return std::nullopt;
    }
    return packet;
}

}  // namespace retick
