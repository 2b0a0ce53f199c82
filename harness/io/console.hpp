#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "sim/engine/error.hpp"

namespace retick {

/// Seconds since it was made.
class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Where words for people go. With `json`, standard output is left to the one object; with `quiet`, only failures and
/// errors are told.
struct Console {
    enum class Colour : std::uint8_t { red = 31, green = 32, yellow = 33 };

    bool json = false;
    bool quiet = false;

    /// A line on standard output.
    void say(std::string_view line) const;
    /// A line about a failed check: on standard error with `json`, and even with `quiet`.
    void fail(std::string_view line) const;
    void warn(std::string_view message, const Origin& origin = {}) const;
    /// Passes on to standard error what a child printed.
    static void relay(std::string_view text);
    /// Coloured, when standard output is a terminal and NO_COLOR is not set.
    std::string painted(std::string_view text, Colour colour) const;
};

/// `file:line: message`, or as much of it as is known.
std::string located(std::string_view message, const Origin& origin);

/// A line on standard error that shows how far long work is, and how long is left. It appears only on a terminal and
/// after half a second, and is wiped at the end.
class Progress {
public:
    Progress(const Console& console, std::string label, std::int64_t total);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    void update(std::int64_t done);
    void set_label(std::string label) { label_ = std::move(label); }

private:
    std::string label_;
    std::int64_t total_;
    bool enabled_;
    bool shown_ = false;
    Stopwatch stopwatch_;
    double next_s_ = 0.5;
};

}  // namespace retick
