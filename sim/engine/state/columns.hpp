#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "sim/engine/math/vec3.hpp"

namespace retick {

static_assert(std::endian::native == std::endian::little, "chunks are hashed and stored as they lie in memory");

/// One number of a field's record.
struct Column {
    /// Such as `position.x`.
    std::string name;
    /// 1, 2, 4 or 8.
    std::uint8_t bytes = 4;
    /// Whether it is in two's complement.
    bool is_signed = true;
    /// For showing the value to people; 16 for a Fixed.
    std::uint8_t fraction_bits = 0;
    /// In bytes, from the start of the record.
    std::uint32_t offset = 0;
    /// Whether its 4 or 8 bytes are the bits of an IEEE 754 number. Only an outside game has such columns.
    bool is_float = false;

    /// Unsigned 64-bit values keep their bits.
    std::int64_t load(const std::byte* record) const;
    /// Writes as many of the value's low bytes as the column has.
    void store(std::byte* record, std::int64_t value) const;

    friend bool operator==(const Column&, const Column&) = default;
};

template <class Record>
class Columns;

/// Whether two records hold the same values. They have no padding, so their bytes say it.
template <class Record>
bool same_bytes(const Record& a, const Record& b) {
    return std::memcmp(&a, &b, sizeof(Record)) == 0;
}

/// Throws InputError for two columns of one name, and for a name with an empty part such as `a..b`.
void check_column_names(const std::string& field, const std::vector<Column>& columns);

namespace detail {

inline std::string dotted(const std::string& whole, const std::string& part) {
    return whole.empty() || part.empty() ? whole + part : whole + "." + part;
}

template <class T>
void append_columns(std::vector<Column>& columns, const std::string& name, std::size_t offset) {
    const auto part = [&](const std::string& suffix) { return dotted(name, suffix); };
    const auto leaf = [&](bool is_signed, std::uint8_t fraction_bits) {
        columns.push_back({name.empty() ? "value" : name, static_cast<std::uint8_t>(sizeof(T)), is_signed,
                           fraction_bits, static_cast<std::uint32_t>(offset)});
    };
    if constexpr (std::is_enum_v<T>) {
        append_columns<std::underlying_type_t<T>>(columns, name, offset);
    } else if constexpr (std::is_integral_v<T>) {
        static_assert(!std::is_same_v<T, bool> && !std::is_same_v<T, char>, "use std::uint8_t");
        leaf(std::is_signed_v<T>, 0);
    } else if constexpr (requires { T::fraction_bits + T::unit; }) {
        leaf(true, T::fraction_bits);
    } else if constexpr (std::is_same_v<T, Vec3> || std::is_same_v<T, Int3>) {
        append_columns<decltype(T::x)>(columns, part("x"), offset + offsetof(T, x));
        append_columns<decltype(T::y)>(columns, part("y"), offset + offsetof(T, y));
        append_columns<decltype(T::z)>(columns, part("z"), offset + offsetof(T, z));
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
        using Item = typename T::value_type;
        for (std::size_t index = 0; index < std::tuple_size_v<T>; ++index) {
            append_columns<Item>(columns, part(std::to_string(index)), offset + index * sizeof(Item));
        }
    } else {
        Columns<T> add(columns, name, offset);
        T::columns(add);
    }
}

template <class Record>
std::vector<Column> columns_of() {
    static_assert(std::has_unique_object_representations_v<Record>,
                  "a record holds only integers and has no padding; put its widest members first");
    std::vector<Column> columns;
    append_columns<Record>(columns, "", 0);
    return columns;
}

}  // namespace detail

/// Names the members of a struct that is used as a record. The struct says, once and in the order of its members:
///
///     static void columns(Columns<Bird>& add) {
///         add("position", &Bird::position);
///         add("mood", &Bird::mood);
///     }
///
/// A member is an integer, an enum, a Fixed, a Vec3, an Int3, a std::array of those, or another such struct.
/// The columns of a member that has parts are `name.part`, or just `part` when its name is empty. There is no padding,
/// and all zeros is the default. A member that is left out, or a name that is used twice, is caught when the field is
/// declared.
template <class Record>
class Columns {
public:
    /// The engine makes one when a field is declared.
    Columns(std::vector<Column>& columns, std::string prefix, std::size_t offset)
        : columns_(columns), prefix_(std::move(prefix)), offset_(offset) {}

    /// Names the next member.
    template <class Member>
    void operator()(const std::string& name, Member Record::*member) {
        const Record sample{};
        const auto within =
            reinterpret_cast<const std::byte*>(&(sample.*member)) - reinterpret_cast<const std::byte*>(&sample);
        detail::append_columns<Member>(columns_, detail::dotted(prefix_, name), offset_ + within);
    }

private:
    std::vector<Column>& columns_;
    std::string prefix_;
    std::size_t offset_;
};

}  // namespace retick
