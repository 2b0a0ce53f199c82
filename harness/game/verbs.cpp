#include "harness/game/verbs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "harness/game/floats.hpp"
#include "harness/io/quoting.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr std::size_t game_name_bytes_max = 64;
constexpr std::size_t keys_max = 256;
/// What random commands draw from for a key without a range: mostly, and for a float at most.
constexpr std::int64_t usual_reach = 100;
constexpr std::int64_t float_reach = 1'000'000'000;

bool has_range(const GameKey& key) {
    return key.low != key.high;
}

/// The least and the greatest value of an integer column.
std::pair<Decimal, Decimal> limits_of(const Column& column) {
    const Int128 values = Int128{1} << 8 * column.bytes;
    const Int128 least = column.is_signed ? -values / 2 : 0;
    return {Decimal::ratio(least, 1), Decimal::ratio(least + values - 1, 1)};
}

Decimal whole_number(const Column& column, std::int64_t stored) {
    return Decimal::ratio(column.is_signed ? Int128{stored} : Int128{static_cast<std::uint64_t>(stored)}, 1);
}

Value value_of_number(const Column& column, std::int64_t stored) {
    if (column.is_float) return FloatBits{static_cast<std::uint64_t>(stored), column.bytes}.to_value();
    const Decimal number = whole_number(column, stored);
    // TOML's integers are signed.
    return !column.is_signed && stored < 0 ? Value(number.to_string()) : Value(number);
}

std::int64_t stored_number(const Column& column, const Value& value) {
    if (column.is_float) return static_cast<std::int64_t>(FloatBits::of(value, column.bytes).bits);
    if (value.type() == Value::Type::flag) return value.flag() ? 1 : 0;
    const auto spelt = value.type() == Value::Type::text ? parse_unsigned(value.text()) : std::nullopt;
    const Decimal number = spelt ? Decimal::ratio(*spelt, 1) : value.number();
    const auto [least, greatest] = limits_of(column);
    if (!number.is_whole() || number < least || number > greatest) {
        value.refuse(fmt::format("expected a whole number from {} to {}, found {}", least.to_string(),
                                 greatest.to_string(), number.to_string()));
    }
    return static_cast<std::int64_t>(number.billionths() / Decimal::unit);
}

void require_in_range(const GameKey& key, std::int64_t stored) {
    if (!has_range(key)) return;
    const Column& column = key.column;
    bool is_within = false;
    if (column.is_float) {
        const FloatBits number{static_cast<std::uint64_t>(stored), column.bytes};
        is_within = !number.is_nan() && number.to_double() >= FloatBits::of(key.low, column.bytes).to_double() &&
                    number.to_double() <= FloatBits::of(key.high, column.bytes).to_double();
    } else {
        const auto number = column.is_signed ? static_cast<long double>(stored)
                                             : static_cast<long double>(static_cast<std::uint64_t>(stored));
        is_within = number >= key.low && number <= key.high;
    }
    if (is_within) return;
    throw InputError(fmt::format("{} is out of range; use {} to {}", value_of_number(column, stored).to_string(),
                                 FloatBits::of(key.low).to_string(), FloatBits::of(key.high).to_string()));
}

/// Runs `work`, and has its error name the key.
template <class Work>
void for_key(const GameVerb& verb, const GameKey& key, const Origin& origin, Work work) {
    try {
        work();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}: {}", verb.name, key.column.name, error.what()), origin);
    }
}

void store_key(const GameKey& key, const Value& given, std::byte* input) {
    if (given.is_none()) return;
    if (key.count > 1 && (given.type() != Value::Type::list || given.items().size() != key.count))
        given.refuse(fmt::format("expected a list of {} numbers, found {}", key.count, excerpt(given.to_string())));
    for (std::size_t index = 0; index < key.count; ++index) {
        const std::int64_t stored = stored_number(key.column, key.count > 1 ? given.items()[index] : given);
        require_in_range(key, stored);
        key.column.store(input + index * key.column.bytes, stored);
    }
}

bool may_be_left_out(const GameKey& key) {
    return !has_range(key) || (key.low <= 0 && key.high >= 0);
}

}  // namespace

std::string checked_game_name(std::string_view name, std::string_view what) {
    const std::string lowered = lower_case(name);
    const bool is_plain = lowered.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
    if (is_plain && !name.empty() && name.size() <= game_name_bytes_max && name[0] != '-') return lowered;
    throw InputError(fmt::format("{} is no name for {}; use 1 to {} ASCII letters, digits, _ and -",
                                 toml_string(excerpt(name)), what, game_name_bytes_max));
}

void require_to_fit(const Column& column, std::size_t count, std::size_t struct_bytes, std::string_view owner) {
    if (!std::has_single_bit(column.bytes) || column.bytes > 8 || (column.is_float && column.bytes < 4)) {
        throw InputError(
            fmt::format("{} of {} is no number: an integer has 1, 2, 4 or 8 bytes, and a float 4 or 8; "
                        "name each member of a struct, and an array with RETICK_COLUMNS or RETICK_KEYS",
                        column.name, owner));
    }
    if (count == 0 || column.offset > struct_bytes || count > (struct_bytes - column.offset) / column.bytes) {
        throw InputError(fmt::format("{} does not lie within the {} bytes of {}; check the struct's type", column.name,
                                     struct_bytes, owner));
    }
}

Parameter GameKey::parameter() const {
    const auto [least, greatest] =
        column.is_float ? std::pair<Decimal, Decimal>(-float_reach, float_reach) : limits_of(column);
    const Decimal top = std::min<Decimal>(greatest, std::numeric_limits<std::int64_t>::max());
    const auto bound = [&, bottom = least](double number, Decimal otherwise) {
        const Decimal near = has_range(*this) ? FloatBits::of(number).to_decimal().value_or(otherwise) : otherwise;
        return column.is_float ? near : std::clamp(Decimal::ratio(near.billionths() / Decimal::unit, 1), bottom, top);
    };
    Parameter described = Parameter::number(column.name, bound(low, least), bound(high, top), "", "");
    described.max = std::max(described.min, described.max);
    described.usual_max = described.max;
    described.kind = column.is_float ? Parameter::Kind::number : Parameter::Kind::integer;
    if (count > 1) described.kind = Parameter::Kind::numbers;
    described.count = static_cast<int>(count);
    described.required = !may_be_left_out(*this);
    return has_range(*this) ? described : described.usually(-usual_reach, usual_reach);
}

void GameVerb::add(GameKey key) {
    std::string& key_name = key.column.name;
    std::ranges::replace(key_name, '.', '_');
    key_name = checked_game_name(key_name, "a key of " + name);
    require_to_fit(key.column, key.count, bytes, name);
    const auto has_its_name = [&](const GameKey& other) { return other.column.name == key_name; };
    if (key_name == "do" || key_name == "tick" || std::ranges::any_of(keys, has_its_name)) {
        throw InputError(
            fmt::format("{} cannot have a key {}, as that name is taken; give retick_key another", name, key_name));
    }
    if (!(key.low <= key.high)) throw InputError(fmt::format("the range of {} of {} is empty", key_name, name));
    if (keys.size() == keys_max) throw InputError(fmt::format("{} has over {} keys", name, keys_max));
    keys.push_back(std::move(key));
}

Bytes GameVerb::struct_of(const Value& command) const {
    std::vector<Parameter> parameters{Parameter::any("do", "")};
    for (const GameKey& key : keys) {
        parameters.push_back(Parameter::any(key.column.name, "0 is not in its range"));
        parameters.back().required = !may_be_left_out(key);
    }
    check_table(command, parameters, name);
    Bytes input(bytes);
    for (const GameKey& key : keys) {
        const Value& given = command[key.column.name];
        for_key(*this, key, given.origin(), [&] { store_key(key, given, input.data()); });
    }
    return input;
}

Bytes GameVerb::cleaned(const std::byte* input) const {
    Bytes copy(bytes);
    for (const GameKey& key : keys) {
        for (std::size_t shift = 0; shift < key.count * key.column.bytes; shift += key.column.bytes) {
            const std::int64_t stored = key.column.load(input + shift);
            for_key(*this, key, {}, [&] { require_in_range(key, stored); });
            key.column.store(copy.data() + shift, stored);
        }
    }
    return copy;
}

Value GameVerb::command_of(ByteSpan input) const {
    Value command = Value::table({{"do", name}});
    for (const GameKey& key : keys) {
        std::vector<Value> numbers;
        for (std::size_t index = 0; index < key.count; ++index)
            numbers.push_back(value_of_number(key.column, key.column.load(&input[index * key.column.bytes])));
        command.set(key.column.name, key.count > 1 ? Value::list(std::move(numbers)) : numbers.front());
    }
    return command;
}

const GameVerb& verb_of(const Value& command, std::span<const GameVerb> verbs) {
    if (!command.has("do")) command.refuse("an input needs the key \"do\", with the name of one of the game's inputs");
    if (verbs.empty()) command.refuse("this game declares no input; see retick_input");
    std::vector<std::string> names;
    for (const GameVerb& verb : verbs) names.push_back(verb.name);
    return verbs[&choose(command["do"], names, "input") - names.data()];
}

}  // namespace retick
