#include "sim/engine/data/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "sim/engine/data/text.hpp"

namespace retick {

Value::Value(Int3 point) : Value(list({point.x, point.y, point.z})) {}

Value::Value(const Box& box) : Value(list({box.low, box.high})) {}

Value Value::list(std::vector<Value> items) {
    Value value;
    value.type_ = Type::list;
    value.items_ = std::move(items);
    return value;
}

Value Value::table(std::initializer_list<std::pair<std::string, Value>> entries) {
    Value value;
    value.type_ = Type::table;
    for (const auto& [key, entry] : entries) value.set(key, entry);
    return value;
}

Value& Value::from(Origin origin) {
    origin_ = std::move(origin);
    return *this;
}

void Value::require(Type type, std::string_view wanted) const {
    if (type_ != type) refuse(fmt::format("expected {}, found {}", wanted, excerpt(to_string())));
}

bool Value::flag() const {
    require(Type::flag, "true or false");
    return number_ != 0;
}

Decimal Value::number() const {
    require(Type::number, "a number");
    return number_;
}

std::int64_t Value::integer() const {
    require(Type::number, "a whole number");
    if (!number_.is_whole()) refuse(fmt::format("expected a whole number, found {}", to_string()));
    using Limits = std::numeric_limits<std::int64_t>;
    if (number_ < Limits::min() || number_ > Limits::max()) refuse(fmt::format("{} is too large", to_string()));
    return number_.scaled(1);
}

std::int32_t Value::int32() const {
    const std::int64_t whole = integer();
    if (!std::in_range<std::int32_t>(whole)) refuse(fmt::format("{} is too large", whole));
    return static_cast<std::int32_t>(whole);
}

Fixed Value::fixed() const {
    constexpr int limit = 32767;
    if (number() < -limit || number() > limit) {
        refuse(fmt::format("{} is too large; the range is -{} to {}", to_string(), limit, limit));
    }
    return number_.fixed();
}

const std::string& Value::text() const {
    require(Type::text, "text in quotes");
    return text_;
}

Int3 Value::point() const {
    if (type_ != Type::list || items_.size() < 2 || items_.size() > 3) {
        refuse(fmt::format("expected [x, y, z], found {}", excerpt(to_string())));
    }
    return {items_[0].int32(), items_[1].int32(), items_.size() == 3 ? items_[2].int32() : 0};
}

Vec3 Value::vec3() const {
    if (type_ != Type::list || items_.size() < 2 || items_.size() > 3) {
        refuse(fmt::format("expected [x, y, z], found {}", excerpt(to_string())));
    }
    return {items_[0].fixed(), items_[1].fixed(), items_.size() == 3 ? items_[2].fixed() : Fixed{}};
}

Box Value::box() const {
    const auto is_corner = [](const Value& item) { return item.type_ == Type::list && item.items_.size() == 3; };
    if (type_ != Type::list || items_.size() != 2 || !std::ranges::all_of(items_, is_corner)) {
        refuse(fmt::format("expected two corners, [[x, y, z], [x, y, z]], found {}", excerpt(to_string())));
    }
    return Box::between(items_[0].point(), items_[1].point());
}

std::span<const Value> Value::items() const {
    require(Type::list, "a list");
    return items_;
}

void Value::append(Value item) {
    require(Type::list, "a list");
    items_.push_back(std::move(item));
}

std::span<const std::string> Value::keys() const {
    if (!is_none()) require(Type::table, "a table");
    return keys_;
}

const Value& Value::operator[](std::string_view key) const {
    static const Value none;
    const std::span<const std::string> all = keys();
    const auto found = std::lower_bound(all.begin(), all.end(), key);
    return found != all.end() && *found == key ? items_[found - all.begin()] : none;
}

void Value::set(std::string_view key, Value value) {
    if (is_none()) type_ = Type::table;
    require(Type::table, "a table");
    take(key);
    if (value.is_none()) return;
    const auto place = std::lower_bound(keys_.begin(), keys_.end(), key);
    items_.insert(items_.begin() + (place - keys_.begin()), std::move(value));
    keys_.emplace(place, key);
}

Value Value::take(std::string_view key) {
    if (!has(key)) return {};
    const auto index = std::lower_bound(keys_.begin(), keys_.end(), key) - keys_.begin();
    Value taken = std::move(items_[index]);
    items_.erase(items_.begin() + index);
    keys_.erase(keys_.begin() + index);
    return taken;
}

void Value::merge(const Value& other) {
    if (other.is_none()) return;
    if (type_ != Type::table || other.type_ != Type::table) {
        *this = other;
        return;
    }
    origin_ = other.origin_;
    for (const std::string& key : other.keys_) {
        Value entry = take(key);
        entry.merge(other[key]);
        set(key, std::move(entry));
    }
}

std::string Value::to_string() const {
    std::vector<std::string> parts;
    for (std::size_t index = 0; index < items_.size(); ++index) {
        parts.push_back((type_ == Type::table ? toml_key(keys_[index]) + " = " : "") + items_[index].to_string());
    }
    switch (type_) {
        case Type::flag: return flag() ? "true" : "false";
        case Type::number: return number_.to_string();
        case Type::text: return toml_string(text_);
        case Type::list: return "[" + join(parts) + "]";
        case Type::table: return "{" + join(parts) + "}";
        case Type::none: break;
    }
    return "nothing";
}

bool operator==(const Value& a, const Value& b) {
    return a.type_ == b.type_ && a.number_ == b.number_ && a.text_ == b.text_ && a.keys_ == b.keys_ &&
           a.items_ == b.items_;
}

}  // namespace retick
