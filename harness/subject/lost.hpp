#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace retick {

/// A subject that runs in a process of its own has crashed or hangs. It is a verdict on the subject, and no fault of
/// the input or the machine. Any call of a subject or its factory may throw it.
class SubjectLost : public std::runtime_error {
public:
    SubjectLost(const std::string& message, std::string cause, std::optional<std::int64_t> tick, bool is_hang = false)
        : std::runtime_error(message), cause_(std::move(cause)), tick_(tick), is_hang_(is_hang) {}

    /// Such as "signal 11 (Segmentation fault)" or "a hang". It is the same wherever one fault shows.
    const std::string& cause() const { return cause_; }
    /// The tick that it was at, if it had begun.
    std::optional<std::int64_t> tick() const { return tick_; }
    bool is_hang() const { return is_hang_; }

private:
    std::string cause_;
    std::optional<std::int64_t> tick_;
    bool is_hang_;
};

}  // namespace retick
