#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "sim/engine/data/assets.hpp"

namespace retick {

using ByteSpan = std::span<const std::byte>;

/// How much memory the sizes declared by one piece of untrusted input may still claim.
class Allowance {
public:
    /// Half of the machine's memory.
    Allowance();
    explicit Allowance(std::uint64_t bytes) : left_(bytes) {}

    /// Throws InputError when there is not that much left.
    void spend(std::uint64_t bytes);

private:
    std::uint64_t left_;
};

/// Builds a byte string of little-endian integers, varints, text and values.
class Encoder {
public:
    template <std::unsigned_integral Integer>
    void fixed(Integer number) {
        std::memcpy(extend(sizeof number).data(), &number, sizeof number);
    }
    void varint(UInt128 number);
    void raw(ByteSpan bytes) { bytes_.insert(bytes_.end(), bytes.begin(), bytes.end()); }
    /// The length, then the bytes.
    void sized(ByteSpan bytes);
    void text(std::string_view text) { sized(std::as_bytes(std::span(text))); }
    void value(const Value& value);
    /// Makes room at the end, for the caller to fill.
    std::span<std::byte> extend(std::size_t size);

    const Bytes& bytes() const { return bytes_; }
    Bytes take() { return std::move(bytes_); }
    void clear() { bytes_.clear(); }

private:
    Bytes bytes_;
};

/// Reads what an Encoder wrote. Whatever the bytes are, it returns or throws InputError.
class Decoder {
public:
    /// The bytes outlive this. Values are given `origin`.
    explicit Decoder(ByteSpan bytes, Allowance allowance = {}, Origin origin = {})
        : rest_(bytes), allowance_(allowance), origin_(std::move(origin)) {}

    template <std::unsigned_integral Integer>
    Integer fixed() {
        Integer number = 0;
        std::memcpy(&number, raw(sizeof number).data(), sizeof number);
        return number;
    }
    std::uint64_t varint(std::uint64_t max = ~std::uint64_t{0});
    /// The number of items that follow, each of which will take `item_bytes` of memory.
    std::size_t count(std::size_t item_bytes);
    ByteSpan raw(std::size_t size);
    ByteSpan sized() { return raw(varint()); }
    std::string text();
    Value value() { return nested_value(0); }

    bool at_end() const { return rest_.empty(); }
    ByteSpan rest() { return raw(rest_.size()); }

private:
    UInt128 wide_varint();
    Value nested_value(int depth);
    Value table(int depth);

    ByteSpan rest_;
    Allowance allowance_;
    Origin origin_;
};

/// One zstd frame.
Bytes compress(ByteSpan bytes);
/// Throws InputError for anything but one whole frame that states its size.
Bytes decompress(ByteSpan frame, Allowance allowance = {});

}  // namespace retick
