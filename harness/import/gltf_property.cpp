#include "harness/import/gltf_property.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "sim/engine/error.hpp"

namespace retick::mesh {

void refuse_gltf(std::string_view fault) {
    throw InputError(fmt::format("this mesh cannot be read: {}; export it again from its source", fault));
}

Property::Property(std::shared_ptr<const nlohmann::json> root, const nlohmann::json* value, std::string path)
    : root_(std::move(root)), value_(value != nullptr && value->is_null() ? nullptr : value), path_(std::move(path)) {}

Property Property::parse(std::string_view text) {
    try {
        const auto root = std::make_shared<const nlohmann::json>(nlohmann::json::parse(text));
        if (!root->is_object()) refuse_gltf("its JSON is not an object");
        return {root, root.get(), ""};
    } catch (const nlohmann::json::parse_error& error) {
        // The library's own message quotes what it last read, which may be megabytes of a data URI.
        const std::string_view before = text.substr(0, error.byte);
        refuse_gltf(fmt::format("its JSON is {} in line {}", error.byte > text.size() ? "cut off" : "broken",
                                std::ranges::count(before, '\n') + 1));
    } catch (const nlohmann::json::exception&) {
        refuse_gltf("its JSON has a number that is too large");
    }
}

Property Property::operator[](std::string_view key) const {
    std::string path = path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
    if (!*this) return {root_, nullptr, std::move(path)};
    if (!value_->is_object()) refuse("must be an object");
    const auto entry = value_->find(std::string(key));
    return {root_, entry == value_->end() ? nullptr : &*entry, std::move(path)};
}

std::size_t Property::size() const {
    if (*this && !value_->is_array()) refuse("must be a list");
    return *this ? value_->size() : 0;
}

Property Property::at(std::size_t index) const {
    return {root_, index < size() ? &(*value_)[index] : nullptr, fmt::format("{}[{}]", path_, index)};
}

std::vector<Property> Property::items() const {
    std::vector<Property> all;
    for (std::size_t index = 0; index < size(); ++index) all.push_back(at(index));
    return all;
}

std::size_t Property::index_in(const Property& list) const {
    if (count() >= list.size()) refuse(fmt::format("is {}, and there are {} {}", count(), list.size(), list.path()));
    return count();
}

Property Property::among(std::string_view list) const {
    const Property all = Property(root_, root_.get(), "")[list];
    return all.at(index_in(all));
}

std::size_t Property::count() const {
    if (!*this) refuse("is missing");
    const double number = number_or(0);
    if (number < 0 || number > std::numeric_limits<std::uint32_t>::max() || number != std::floor(number))
        refuse("must be a whole number from 0 to 2^32 - 1");
    return static_cast<std::size_t>(number);
}

double Property::number_or(double fallback) const {
    if (*this && !value_->is_number()) refuse("must be a number");
    return *this ? value_->get<double>() : fallback;
}

bool Property::flag_or(bool fallback) const {
    if (*this && !value_->is_boolean()) refuse("must be true or false");
    return *this ? value_->get<bool>() : fallback;
}

std::string_view Property::text() const {
    if (*this && !value_->is_string()) refuse("must be a string");
    return *this ? std::string_view(value_->get_ref<const std::string&>()) : std::string_view();
}

void Property::refuse(std::string_view fault) const {
    refuse_gltf(fmt::format("{} {}", path_, fault));
}

}  // namespace retick::mesh
