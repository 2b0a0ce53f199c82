#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "harness/io/files.hpp"
#include "sim/engine/math/decimal.hpp"

namespace retick {

/// A file with the value of each probe at each tick. It appears when it is committed.
class ProbeTable {
public:
    /// NumPy's arrays for a name that ends in .npz, and otherwise CSV.
    static std::unique_ptr<ProbeTable> open(const Path& path, std::vector<std::string> probes);

    ProbeTable() = default;
    ProbeTable(const ProbeTable&) = delete;
    ProbeTable& operator=(const ProbeTable&) = delete;
    virtual ~ProbeTable() = default;

    /// One value for each probe.
    virtual void add(std::int64_t tick, std::span<const Decimal> values) = 0;
    virtual void commit() = 0;
};

}  // namespace retick
