#pragma once

#include <cstdint>

#include "harness/subject/factory.hpp"

// Digests by which two machines can tell that they have the same input, wherever they keep it and whatever its line
// ends. None throws for a file that cannot be read, as whoever uses the file reports that.

namespace retick {

/// Of a replay's bytes, or of all that a scenario resolves to, with its data, imports and first state. A scenario is
/// loaded in a child, for at most `timeout_s`.
std::uint64_t digest_of_source(const Path& path, const SubjectFactory& factory, double timeout_s);

std::uint64_t digest_of_text_file(const Path& path);

}  // namespace retick
