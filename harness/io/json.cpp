#include "harness/io/json.hpp"

#include <nlohmann/json.hpp>

namespace retick {

struct Json::Node {
    nlohmann::ordered_json json;

    template <class T>
    T as() const {
        try {
            return json.get<T>();
        } catch (const nlohmann::ordered_json::exception& error) {
            throw InputError(error.what());
        }
    }
};

namespace {

Json from_value(const Value& value) {
    Json json;
    switch (value.type()) {
        case Value::Type::flag: return value.flag();
        case Value::Type::number: return value.number();
        case Value::Type::text: return value.text();
        case Value::Type::list: return std::vector(value.items().begin(), value.items().end());
        case Value::Type::table:
            json = Json::object();
            for (const std::string& key : value.keys()) json.set(key, value[key]);
            break;
        case Value::Type::none: break;
    }
    return json;
}

}  // namespace

Json::Json(Node node) : node_(std::make_unique<Node>(std::move(node))) {}
Json::Json() : Json(Node{nullptr}) {}
Json::Json(bool flag) : Json(Node{flag}) {}
Json::Json(double number) : Json(Node{number}) {}
Json::Json(Decimal number) : Json(parse(number.to_string())) {}
Json::Json(std::string_view text) : Json(Node{text}) {}
Json::Json(const Value& value) : Json(from_value(value)) {}
Json::Json(const Json& other) : Json(*other.node_) {}
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
    node_ = std::move(other.node_);
    return *this;
}

Json Json::whole(std::int64_t number) {
    return Json(Node{number});
}

Json Json::list() {
    return Json(Node{nlohmann::ordered_json::array()});
}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> entries) {
    Json json(Node{nlohmann::ordered_json::object()});
    for (const auto& [key, value] : entries) json.set(key, value);
    return json;
}

Json Json::parse(std::string_view text, const Origin& origin) {
    try {
        return Json(Node{nlohmann::ordered_json::parse(text)});
    } catch (const nlohmann::ordered_json::exception& error) {
        throw InputError(std::string("this is not valid JSON: ") + error.what(), origin);
    }
}

void Json::set(std::string_view key, Json value) {
    node_->json[std::string(key)] = std::move(value.node_->json);
}

void Json::append(Json item) {
    node_->json.push_back(std::move(item.node_->json));
}

bool Json::is_null() const {
    return node_->json.is_null();
}

bool Json::is_object() const {
    return node_->json.is_object();
}

Json Json::operator[](std::string_view key) const {
    const auto found = node_->json.find(std::string(key));
    return found != node_->json.end() ? Json(Node{*found}) : Json();
}

std::vector<std::string> Json::keys() const {
    std::vector<std::string> all;
    for (const auto& entry : node_->json.items()) all.push_back(entry.key());
    return all;
}

std::vector<Json> Json::items() const {
    std::vector<Json> all;
    for (const nlohmann::ordered_json& item : node_->json) all.push_back(Json(Node{item}));
    return all;
}

bool Json::flag() const {
    return node_->as<bool>();
}

std::int64_t Json::integer() const {
    return node_->as<std::int64_t>();
}

double Json::number() const {
    return node_->as<double>();
}

std::string Json::text() const {
    return node_->as<std::string>();
}

std::vector<std::string> Json::texts() const {
    std::vector<std::string> all;
    for (const Json& item : items()) all.push_back(item.text());
    return all;
}

std::string Json::to_string() const {
    return node_->json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace retick
