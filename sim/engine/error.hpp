#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace retick {

/// Where a piece of input came from. Either part may be unknown.
class Origin {
public:
    Origin() = default;
    /// In a file, or in whatever else the text names, at no known line.
    explicit Origin(std::string file) : file_(std::make_shared<const std::string>(std::move(file))) {}

    /// The same file at a line, counted from 1.
    Origin at_line(int line) const {
        Origin origin = *this;
        origin.line_ = line;
        return origin;
    }
    /// Empty if it is unknown.
    std::string file() const { return file_ ? *file_ : std::string(); }
    /// From 1; 0 if it is unknown.
    int line() const { return line_; }
    /// `file:line`, `file` or nothing.
    std::string to_string() const;

private:
    std::shared_ptr<const std::string> file_;
    int line_ = 0;
};

/// The user's input is wrong. The message names the cause and the mend; the origin is kept apart from it.
class InputError : public std::runtime_error {
public:
    /// The message does not repeat the origin.
    explicit InputError(const std::string& message, Origin origin = {})
        : std::runtime_error(message), origin_(std::move(origin)) {}

    /// Where the wrong input is.
    const Origin& origin() const { return origin_; }

private:
    Origin origin_;
};

/// The input is fine but the machine let us down: no device, a full disk, a peer that went away.
class EnvironmentError : public std::runtime_error {
public:
    /// It is made from its message.
    using std::runtime_error::runtime_error;
};

/// Prints a bug's message and aborts. A state that broke its own rules must not reach a golden.
[[noreturn]] void fail_assertion(std::string_view message, const char* file, int line);

}  // namespace retick

/// Checks for a bug, in every kind of build. The message is only evaluated on failure.
#define RETICK_ASSERT(condition, message) \
    ((condition) ? static_cast<void>(0) : ::retick::fail_assertion(message, __FILE__, __LINE__))
