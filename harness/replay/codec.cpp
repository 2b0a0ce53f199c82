#include "harness/replay/codec.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <zstd.h>

#include <memory>
#include <new>
#include <vector>

namespace retick {
namespace {

enum class Tag : std::uint8_t { none, no, yes, whole, decimal, text, list, table };

constexpr int depth_max = 64;
constexpr int varint_bits_max = 98;
/// Every 64-bit integer fits, and so does every number that a scenario can spell.
constexpr Int128 magnitude_max = Int128{1} << 64;
/// Keyframes are compressed between two ticks, where time counts for more than size.
constexpr int compression_level = 1;
/// A zstd block holds at most 128 KiB and takes at least four bytes.
constexpr std::uint64_t expansion_max = 32 << 10;

UInt128 zigzag(Int128 number) {
    return static_cast<UInt128>(number) << 1 ^ static_cast<UInt128>(number >> 127);
}

Int128 unzigzag(UInt128 bits, Int128 limit) {
    const Int128 number = static_cast<Int128>(bits >> 1) ^ -static_cast<Int128>(bits & 1);
    if (number > limit || number < -limit) throw InputError("a number is too large");
    return number;
}

}  // namespace

Allowance::Allowance() {
    static const auto memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    left_ = memory / 2;
}

void Allowance::spend(std::uint64_t bytes) {
    if (bytes > left_) throw InputError("it declares more data than there is memory for");
    left_ -= bytes;
}

void Encoder::varint(UInt128 number) {
    for (; number >= 0x80; number >>= 7) bytes_.push_back(static_cast<std::byte>(number | 0x80));
    bytes_.push_back(static_cast<std::byte>(number));
}

void Encoder::sized(ByteSpan bytes) {
    varint(bytes.size());
    raw(bytes);
}

std::span<std::byte> Encoder::extend(std::size_t size) {
    bytes_.resize(bytes_.size() + size);
    return std::span(bytes_).last(size);
}

void Encoder::value(const Value& value) {
    const auto begin = [&](Tag tag) { varint(static_cast<std::uint8_t>(tag)); };
    switch (value.type()) {
        case Value::Type::none: begin(Tag::none); break;
        case Value::Type::flag: begin(value.flag() ? Tag::yes : Tag::no); break;
        case Value::Type::number:
            begin(value.number().is_whole() ? Tag::whole : Tag::decimal);
            varint(zigzag(value.number().billionths() / (value.number().is_whole() ? Decimal::unit : 1)));
            break;
        case Value::Type::text:
            begin(Tag::text);
            text(value.text());
            break;
        case Value::Type::list:
            begin(Tag::list);
            varint(value.items().size());
            for (const Value& item : value.items()) this->value(item);
            break;
        case Value::Type::table:
            begin(Tag::table);
            varint(value.keys().size());
            for (const std::string& key : value.keys()) {
                text(key);
                this->value(value[key]);
            }
            break;
    }
}

UInt128 Decoder::wide_varint() {
    UInt128 number = 0;
    for (int shift = 0; shift < varint_bits_max; shift += 7) {
        const auto byte = fixed<std::uint8_t>();
        number |= UInt128{byte & 0x7fU} << shift;
        if (byte < 0x80) return number;
    }
    throw InputError("a number is too long");
}

std::uint64_t Decoder::varint(std::uint64_t max) {
    const UInt128 number = wide_varint();
    if (number > max) throw InputError(fmt::format("a number is above its limit of {}", max));
    return static_cast<std::uint64_t>(number);
}

std::size_t Decoder::count(std::size_t item_bytes) {
    // Every item takes a byte at least.
    const std::size_t items = varint(rest_.size());
    allowance_.spend(items * item_bytes);
    return items;
}

ByteSpan Decoder::raw(std::size_t size) {
    if (size > rest_.size()) throw InputError("its data ends too early");
    return std::exchange(rest_, rest_.subspan(size)).first(size);
}

std::string Decoder::text() {
    const ByteSpan bytes = sized();
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Value Decoder::nested_value(int depth) {
    if (depth > depth_max) throw InputError("a value is nested too deeply");
    Value value;
    switch (static_cast<Tag>(varint(static_cast<std::uint8_t>(Tag::table)))) {
        case Tag::none: break;
        case Tag::no: value = false; break;
        case Tag::yes: value = true; break;
        case Tag::whole: value = Decimal::ratio(unzigzag(wide_varint(), magnitude_max), 1); break;
        case Tag::decimal:
            value = Decimal::from_billionths(unzigzag(wide_varint(), magnitude_max * Decimal::unit));
            break;
        case Tag::text: value = text(); break;
        case Tag::list: {
            std::vector<Value> items(count(sizeof(Value)));
            for (Value& item : items) item = nested_value(depth + 1);
            value = Value::list(std::move(items));
            break;
        }
        case Tag::table: value = table(depth); break;
    }
    value.from(origin_);
    return value;
}

Value Decoder::table(int depth) {
    Value entries = Value::table();
    for (std::size_t left = count(2 * (sizeof(Value) + sizeof(std::string))); left > 0; --left) {
        const std::string key = text();
        if (!entries.keys().empty() && key <= entries.keys().back())
            throw InputError("a table's keys are out of order");
        entries.set(key, nested_value(depth + 1));
    }
    return entries;
}

Bytes compress(ByteSpan bytes) {
    thread_local const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                                       ZSTD_freeCCtx);
    if (!context) throw std::bad_alloc();
    Bytes frame(ZSTD_compressBound(bytes.size()));
    const std::size_t size =
        ZSTD_compressCCtx(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size(), compression_level);
    if (ZSTD_isError(size) != 0) throw EnvironmentError(fmt::format("cannot compress: {}", ZSTD_getErrorName(size)));
    frame.resize(size);
    return frame;
}

Bytes decompress(ByteSpan frame, Allowance allowance) {
    thread_local const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                                       ZSTD_freeDCtx);
    if (!context) throw std::bad_alloc();
    // The codes for "unknown" and "error" are huge, so this refuses them too.
    const std::uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size > frame.size() * expansion_max) throw InputError("its compressed data has no plausible size");
    allowance.spend(size);
    Bytes bytes(size);
    if (ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), frame.data(), frame.size()) != size) {
        throw InputError("its compressed data is broken");
    }
    return bytes;
}

}  // namespace retick
