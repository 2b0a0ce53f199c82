#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace retick::mesh {

/// A place in a glTF's JSON, which may be absent. The getters throw an InputError that names the place, as in
/// "nodes[2].scale", when it is absent or of another type. Unlike `Json`, it copies nothing as it descends.
class Property {
public:
    static Property parse(std::string_view text);

    explicit operator bool() const { return value_ != nullptr; }
    const std::string& path() const { return path_; }

    /// Absent if this is.
    Property operator[](std::string_view key) const;
    Property extension(std::string_view name) const { return (*this)["extensions"][name]; }

    /// Of a list; 0 if it is absent.
    std::size_t size() const;
    Property at(std::size_t index) const;
    std::vector<Property> items() const;
    /// This as an index into a list.
    std::size_t index_in(const Property& list) const;
    /// The item that this is the index of, in one of the root's lists.
    Property among(std::string_view list) const;

    /// A whole number from 0 to 2^32 - 1.
    std::size_t count() const;
    std::size_t count_or(std::size_t fallback) const { return *this ? count() : fallback; }
    double number_or(double fallback) const;
    bool flag_or(bool fallback) const;
    /// Empty if it is absent.
    std::string_view text() const;

    template <std::size_t length>
    std::array<double, length> numbers_or(std::array<double, length> numbers) const {
        if (*this && size() != length) refuse("must have " + std::to_string(length) + " numbers");
        for (std::size_t index = 0; index < size(); ++index) numbers[index] = at(index).number_or(numbers[index]);
        return numbers;
    }

    /// `fault` follows the path: "must be a list".
    [[noreturn]] void refuse(std::string_view fault) const;

private:
    Property(std::shared_ptr<const nlohmann::json> root, const nlohmann::json* value, std::string path);

    std::shared_ptr<const nlohmann::json> root_;
    const nlohmann::json* value_;
    std::string path_;
};

/// Throws the InputError for a file that breaks glTF's rules.
[[noreturn]] void refuse_gltf(std::string_view fault);

}  // namespace retick::mesh
