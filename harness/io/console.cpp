#include "harness/io/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace retick {
namespace {

constexpr std::string_view wipe_line = "\r\x1b[K";

void put(std::FILE* stream, std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
}

/// A progress line may be in the way.
void put_line(std::FILE* stream, std::string_view line) {
    if (isatty(STDERR_FILENO) != 0) put(stderr, wipe_line);
    put(stream, fmt::format("{}\n", line));
}

}  // namespace

void Console::say(std::string_view line) const {
    if (!json && !quiet) put_line(stdout, line);
}

void Console::fail(std::string_view line) const {
    put_line(json ? stderr : stdout, line);
}

void Console::warn(std::string_view message, const Origin& origin) const {
    if (!quiet) put_line(stderr, "warning: " + located(message, origin));
}

void Console::relay(std::string_view text) {
    if (!text.empty()) put_line(stderr, text.substr(0, text.size() - (text.ends_with('\n') ? 1 : 0)));
}

std::string Console::painted(std::string_view text, Colour colour) const {
    const char* no_colour = std::getenv("NO_COLOR");
    if (json || isatty(STDOUT_FILENO) == 0 || (no_colour != nullptr && *no_colour != 0)) return std::string(text);
    return fmt::format("\x1b[1;{}m{}\x1b[0m", static_cast<int>(colour), text);
}

std::string located(std::string_view message, const Origin& origin) {
    return origin.file().empty() ? std::string(message) : fmt::format("{}: {}", origin.to_string(), message);
}

Progress::Progress(const Console& console, std::string label, std::int64_t total)
    : label_(std::move(label)), total_(total), enabled_(!console.quiet && isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
    if (shown_) put(stderr, wipe_line);
}

void Progress::update(std::int64_t done) {
    constexpr double interval_s = 0.2;
    if (!enabled_ || done <= 0 || stopwatch_.seconds() < next_s_) return;
    const double elapsed_s = stopwatch_.seconds();
    const auto left_s =
        static_cast<std::int64_t>(elapsed_s * static_cast<double>(total_ - done) / static_cast<double>(done));
    put(stderr, fmt::format("{}{}  {}/{}  {}:{:02} left", wipe_line, label_, done, total_, left_s / 60, left_s % 60));
    next_s_ = elapsed_s + interval_s;
    shown_ = true;
}

}  // namespace retick
