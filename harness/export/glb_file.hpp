#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "harness/io/files.hpp"
#include "harness/io/json.hpp"

namespace retick {

/// A binary glTF 2.0 file that is being put together. Each `add` returns the index of what it added.
class GlbFile {
public:
    /// What the GPU would use an accessor for. The numbers are glTF's.
    enum class Use : std::uint16_t { other = 0, vertices = 34962, indices = 34963 };

    /// To a list of the document, such as "nodes".
    std::int64_t add(const std::string& list, Json item);
    /// An accessor of so many floats to an element, from 1 to 4, with its bounds.
    std::int64_t add_floats(std::span<const float> numbers, int width, Use use);
    std::int64_t add_indices(std::span<const std::uint32_t> indices);
    /// A buffer view.
    std::int64_t add_bytes(std::span<const std::byte> bytes, Use use = Use::other);

    /// Writes the lists with the other keys of `document`. Throws InputError beyond the 4 GiB that the format holds.
    void write(const Path& path, Json document) const;

private:
    std::map<std::string, std::vector<Json>> lists_;
    Bytes buffer_;
};

}  // namespace retick
