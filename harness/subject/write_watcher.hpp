#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/engine/state/layout.hpp"

namespace retick {

/// One value of the state.
struct CellAddress {
    std::string field;
    RecordAddress record;
    /// An index into the field's columns.
    std::uint32_t column = 0;
};

/// A write that changed a watched value.
struct CellWrite {
    /// An index into the watched cells.
    std::uint32_t cell = 0;
    /// None once a blob is too short to have it.
    std::optional<std::int64_t> value;

    friend bool operator==(const CellWrite&, const CellWrite&) = default;
};

struct SourceLine {
    std::string file;
    /// From 1.
    std::int64_t line = 0;
};

/// Tells which code changes some cells of a subject. Throws EnvironmentError, with the reason, for what it cannot tell.
class WriteWatcher {
public:
    WriteWatcher() = default;
    WriteWatcher(const WriteWatcher&) = delete;
    WriteWatcher& operator=(const WriteWatcher&) = delete;
    virtual ~WriteWatcher() = default;

    virtual void begin() = 0;
    /// The writes since `begin`, in the order in which they came.
    virtual std::vector<CellWrite> end() = 0;
    /// Of one of those, by its index.
    virtual SourceLine line_of(std::size_t write) const = 0;
};

}  // namespace retick
