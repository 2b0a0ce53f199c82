#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/io/files.hpp"
#include "sim/engine/math/decimal.hpp"

namespace retick {

struct NpzArray {
    std::string name;
    /// As NumPy spells it: "<i4".
    std::string type;
    /// Empty for a single value.
    std::vector<std::int64_t> shape;
};

/// A file that `numpy.load` reads: a zip of arrays in the .npy format, version 1.0. It is written as it comes, and
/// appears whole or not at all. The same arrays give the same bytes. Throws EnvironmentError.
class NpzFile {
public:
    explicit NpzFile(const Path& path);
    NpzFile(const NpzFile&) = delete;
    NpzFile& operator=(const NpzFile&) = delete;
    ~NpzFile();

    /// Begins an array, whose elements follow with the last axis running fastest. In its name, what would make a path
    /// of it becomes "_", and one that is taken gets "_" at its end.
    void begin(NpzArray array);
    void write(std::span<const std::byte> elements);
    template <class Number>
    void add(NpzArray array, std::span<const Number> elements) {
        begin(std::move(array));
        write(std::as_bytes(elements));
    }
    /// Returns what it holds.
    std::vector<NpzArray> commit();

private:
    void require(bool succeeded) const;
    void flush();

    Path path_;
    AtomicFile file_;
    /// minizip's zipFile.
    void* zip_ = nullptr;
    Bytes pending_;
    std::vector<NpzArray> arrays_;
    std::set<std::string> names_;
};

/// The nearest double.
double to_double(Decimal number);

/// The array of a probe, so that no probe's name can take that of a field.
inline std::string probe_array_name(std::string_view probe) {
    return "probes." + std::string(probe);
}

}  // namespace retick
