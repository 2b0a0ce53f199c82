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
    enum class Type : std::uint8_t { none, flag, number, text, list, table };

    Value() = default;
    Value(Decimal number) : type_(Type::number), number_(number) {}
    template <std::integral Integer>
    Value(Integer number)
        : type_(std::same_as<Integer, bool> ? Type::flag : Type::number), number_(Decimal::ratio(number, 1)) {}
    Value(std::string text) : type_(Type::text), text_(std::move(text)) {}
    Value(const char* text) : Value(std::string(text)) {}
    Value(Int3 point);
    Value(const Box& box);

    static Value list(std::vector<Value> items = {});
    static Value table(std::initializer_list<std::pair<std::string, Value>> entries = {});

    Type type() const { return type_; }
    bool is_none() const { return type_ == Type::none; }
    const Origin& origin() const { return origin_; }
    Value& from(Origin origin);

    bool flag() const;
    Decimal number() const;
    std::int64_t integer() const;
    /// A whole number that fits 32 bits.
    std::int32_t int32() const;
    Fixed fixed() const;
    const std::string& text() const;
    /// `[x, y, z]`, or `[x, y]` with z = 0.
    Int3 point() const;
    Vec3 vec3() const;
    /// Two corners, in either order.
    Box box() const;

    /// The items of a list.
    std::span<const Value> items() const;
    void append(Value item);

    /// The keys of a table, in order. `none` counts as an empty table.
    std::span<const std::string> keys() const;
    bool has(std::string_view key) const { return !(*this)[key].is_none(); }
    /// The entry of a table, or `none` when there is no such key.
    const Value& operator[](std::string_view key) const;
    void set(std::string_view key, Value value);
    /// Removes an entry and returns it.
    Value take(std::string_view key);
    /// Lays `other` over this value: tables merge key by key, and anything else is replaced.
    void merge(const Value& other);

    /// One line of TOML. Equal values give equal text.
    std::string to_string() const;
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
