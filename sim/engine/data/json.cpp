#include "sim/engine/data/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

using Json = nlohmann::json;

constexpr std::size_t depth_max = 32;

class Builder final : public nlohmann::json_sax<Json> {
public:
    explicit Builder(Origin origin) : origin_(std::move(origin)) {}

    Value take() { return std::move(root_); }

    bool null() override { return add({}); }
    bool boolean(bool flag) override { return add(flag); }
    bool number_integer(number_integer_t number) override { return add(number); }
    bool number_unsigned(number_unsigned_t number) override { return add_number(std::to_string(number)); }
    bool number_float(number_float_t /*rounded*/, const string_t& text) override { return add_number(text); }
    bool string(string_t& text) override { return add(text); }
    bool binary(binary_t& /*bytes*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return open(Value::table()); }
    bool start_array(std::size_t /*size*/) override { return open(Value::list()); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }
    bool key(string_t& name) override {
        open_.back().key = name;
        return true;
    }
    bool parse_error(std::size_t byte, const std::string& /*token*/, const Json::exception& /*error*/) override {
        throw InputError(fmt::format("this is not JSON: it goes wrong at byte {}", byte), origin_);
    }

private:
    struct Open {
        Value value;
        /// Of the entry that comes next.
        std::string key;
    };

    bool add(Value value) {
        value.from(origin_);
        if (open_.empty()) {
            root_ = std::move(value);
        } else if (Open& parent = open_.back(); parent.value.type() == Value::Type::list) {
            parent.value.append(std::move(value));
        } else {
            parent.value.set(parent.key, std::move(value));
        }
        return true;
    }

    bool add_number(std::string text) {
        // The library hands over the locale's decimal mark.
        std::ranges::replace(text, ',', '.');
        const std::optional<Decimal> number = Decimal::parse(text);
        if (!number) throw InputError(fmt::format("the number {} is too large", excerpt(text)), origin_);
        return add(*number);
    }

    bool open(Value value) {
        if (open_.size() == depth_max) throw InputError(fmt::format("JSON is nested over {} deep", depth_max), origin_);
        open_.push_back({std::move(value)});
        return true;
    }

    bool close() {
        Value value = std::move(open_.back().value);
        open_.pop_back();
        return add(std::move(value));
    }

    Origin origin_;
    Value root_;
    std::vector<Open> open_;
};

}  // namespace

Value parse_json(std::string_view text, const Origin& origin) {
    Builder builder(origin);
    Json::sax_parse(text, &builder);
    return builder.take();
}

}  // namespace retick
