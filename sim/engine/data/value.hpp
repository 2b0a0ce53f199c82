#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/engine/error.hpp"
#include "sim/engine/math/decimal.hpp"
#include "sim/engine/math/vec3.hpp"

namespace retick {

/// A piece of a scenario or of data: a flag, a number, text, a list or a table. It remembers where it was written,
/// and each getter throws an InputError with that place when the value is of another type.
class Value {
public:
    /// What a value holds. One that was not given is `none`.
    enum class Type : std::uint8_t { none, flag, number, text, list, table };

    Value() = default;
    /// A number, a flag or text. A point becomes `[x, y, z]`, and a box its two corners.
    Value(Decimal number) : type_(Type::number), number_(number) {}
    template <std::integral Integer>
    Value(Integer number)
        : type_(std::same_as<Integer, bool> ? Type::flag : Type::number), number_(Decimal::ratio(number, 1)) {}
    Value(std::string text) : type_(Type::text), text_(std::move(text)) {}
    Value(const char* text) : Value(std::string(text)) {}
    Value(Int3 point);
    Value(const Box& box);

    /// A list of these items.
    static Value list(std::vector<Value> items = {});
    /// A table of these keys and values.
    static Value table(std::initializer_list<std::pair<std::string, Value>> entries = {});

    /// What it holds.
    Type type() const { return type_; }
    /// Whether it holds nothing.
    bool is_none() const { return type_ == Type::none; }
    /// Where it was written.
    const Origin& origin() const { return origin_; }
    /// Says where it was written, and returns this value.
    Value& from(Origin origin);

    /// Of a flag.
    bool flag() const;
    /// Of a number, exactly.
    Decimal number() const;
    /// A whole number that fits 64 bits.
    std::int64_t integer() const;
    /// A whole number that fits 32 bits.
    std::int32_t int32() const;
    /// A number within ±32,768, rounded to 16.16.
    Fixed fixed() const;
    /// Of text, in UTF-8.
    const std::string& text() const;
    /// `[x, y, z]`, or `[x, y]` with z = 0.
    Int3 point() const;
    /// `[x, y, z]`, each as `fixed` reads it.
    Vec3 vec3() const;
    /// Two corners, in either order.
    Box box() const;

    /// The items of a list.
    std::span<const Value> items() const;
    /// Adds an item to the end of a list.
    void append(Value item);

    /// The keys of a table, in order. `none` counts as an empty table.
    std::span<const std::string> keys() const;
    /// Whether a table has an entry that is not `none`.
    bool has(std::string_view key) const { return !(*this)[key].is_none(); }
    /// The entry of a table, or `none` when there is no such key.
    const Value& operator[](std::string_view key) const;
    /// Adds or replaces an entry of a table.
    void set(std::string_view key, Value value);
    /// Removes an entry and returns it.
    Value take(std::string_view key);
    /// Lays `other` over this value: tables merge key by key, and anything else is replaced.
    void merge(const Value& other);

    /// One line of TOML. Equal values give equal text.
    std::string to_string() const;
    /// Throws an InputError that points at this value.
    [[noreturn]] void refuse(const std::string& message) const { throw InputError(message, origin_); }

    /// Origins do not count.
    friend bool operator==(const Value& a, const Value& b);

private:
    void require(Type type, std::string_view wanted) const;

    Type type_ = Type::none;
    Decimal number_;
    std::string text_;
    std::vector<std::string> keys_;
    std::vector<Value> items_;
    Origin origin_;
};

}  // namespace retick
