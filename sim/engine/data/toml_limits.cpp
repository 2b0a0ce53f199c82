#include "sim/engine/data/toml_limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr int nesting_max = 32;
constexpr std::int64_t items_max = 1'000'000;
/// Room for a full list of inputs. Each value takes some 300 bytes while it is read.
constexpr std::int64_t values_max = 20'000'000;

[[noreturn]] void refuse_nesting(const Origin& origin) {
    throw InputError(fmt::format("nested over {} levels deep, which is the limit; flatten it", nesting_max), origin);
}

/// Where the string that opens at `start` ends, just past its closing quotes.
std::size_t string_end(std::string_view text, std::size_t start) {
    const char quote = text[start];
    const std::string triple(3, quote);
    const std::string_view closing(triple.data(), text.substr(start).starts_with(triple) ? 3 : 1);
    std::size_t at = start + closing.size();
    while (at < text.size() && !text.substr(at).starts_with(closing)) at += quote == '"' && text[at] == '\\' ? 2 : 1;
    // A multi-line string may end in quotes of its own.
    return std::min(closing.size() == 1 ? at + 1 : text.find_first_not_of(quote, at), text.size());
}

class LimitScan {
public:
    LimitScan(std::string_view text, Origin origin) : text_(text), origin_(std::move(origin)) {}

    void run() {
        while (at_ < text_.size()) {
            const char letter = text_[at_];
            if (letter == '#') {
                at_ = text_.find('\n', at_);
                continue;
            }
            if (letter != ' ' && letter != '\t' && letter != '\r') take(letter);
            at_ = letter == '"' || letter == '\'' ? string_end(text_, at_) : at_ + 1;
        }
    }

private:
    void take(char letter) {
        if (letter != '\n' && std::exchange(item_follows_, false) && letter != ']') count_item();
        // Outside strings and comments, only a key has more than one dot between two separators.
        if (letter == '=' || letter == ',' || letter == '\n') dots_ = 0;
        switch (letter) {
            case '.':
                if (++dots_ > nesting_max) refuse_nesting(here());
                break;
            case '\n': in_value_ = !open_.empty() && in_value_; break;
            case '=':
                in_value_ = true;
                count_value();
                break;
            case '[':
            case '{':
                if (!in_value_ && open_.empty()) count_header();
                if (open_.size() == nesting_max) refuse_nesting(here());
                open_.push_back({.is_list = letter == '[' && in_value_});
                [[fallthrough]];
            case ',': item_follows_ = !open_.empty() && open_.back().is_list; break;
            case ']':
            case '}':
                if (!open_.empty()) open_.pop_back();
                break;
            default: break;
        }
    }

    void count_value() {
        if (++values_ <= values_max) return;
        throw InputError(fmt::format("this file is over the limit of {} values; split it up", values_max), here());
    }

    void count_item() {
        count_value();
        if (++open_.back().items <= items_max) return;
        throw InputError(fmt::format("this list is over the limit of {} items; split it up", items_max), here());
    }

    void count_header() {
        count_value();
        if (!text_.substr(at_).starts_with("[[")) return;
        std::string name(text_.substr(at_, text_.find_first_of("]\n", at_) - at_));
        std::erase_if(name,
                      [](char letter) { return std::string_view("[ \t\"'").find(letter) != std::string_view::npos; });
        if (++headers_[name] <= items_max) return;
        throw InputError(
            fmt::format("this file is over the limit of {} [[{}]] tables; split it up", items_max, excerpt(name)),
            here());
    }

    Origin here() const {
        return origin_.at_line(1 + static_cast<int>(std::ranges::count(text_.substr(0, at_), '\n')));
    }

    struct Bracket {
        bool is_list = false;
        std::int64_t items = 0;
    };

    std::string_view text_;
    Origin origin_;
    std::size_t at_ = 0;
    std::vector<Bracket> open_;
    std::map<std::string, std::int64_t> headers_;
    std::int64_t values_ = 0;
    int dots_ = 0;
    bool in_value_ = false;
    bool item_follows_ = false;
};

}  // namespace

void check_toml_limits(std::string_view text, const Origin& origin) {
    LimitScan(text, origin).run();
}

void check_nesting(int depth, const Origin& origin) {
    if (depth > nesting_max) refuse_nesting(origin);
}

}  // namespace retick
