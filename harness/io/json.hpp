#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/engine/data/value.hpp"

namespace retick {

/// A JSON value whose objects keep their order. It keeps nlohmann-json's header, which is slow to compile, in one file.
/// The getters throw InputError for a value of another type.
class Json {
public:
    /// null
    Json();
    Json(bool flag);
    template <std::integral Integer>
    Json(Integer number) : Json(whole(static_cast<std::int64_t>(number))) {}
    Json(double number);
    Json(Decimal number);
    Json(std::string_view text);
    Json(const std::string& text) : Json(std::string_view(text)) {}
    Json(const char* text) : Json(std::string_view(text)) {}
    Json(const Value& value);
    template <class T>
    Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
    template <class T>
    Json(const std::vector<T>& items) : Json(list()) {
        for (const T& item : items) append(item);
    }
    template <class T>
    Json(const std::map<std::string, T>& entries) : Json(object()) {
        for (const auto& [key, entry] : entries) set(key, entry);
    }
    Json(const Json& other);
    Json(Json&& other) noexcept;
    Json& operator=(Json other) noexcept;
    ~Json();

    static Json list();
    static Json object(std::initializer_list<std::pair<std::string_view, Json>> entries = {});
    static Json parse(std::string_view text, const Origin& origin = {});

    void set(std::string_view key, Json value);
    void append(Json item);

    bool is_null() const;
    bool is_object() const;
    /// null when there is no such key.
    Json operator[](std::string_view key) const;
    std::vector<std::string> keys() const;
    /// null counts as an empty list.
    std::vector<Json> items() const;
    bool flag() const;
    std::int64_t integer() const;
    double number() const;
    std::string text() const;
    std::vector<std::string> texts() const;

    /// One line. Bytes that are not UTF-8 become the replacement character.
    std::string to_string() const;

private:
    struct Node;
    explicit Json(Node node);
    static Json whole(std::int64_t number);

    std::unique_ptr<Node> node_;
};

}  // namespace retick
