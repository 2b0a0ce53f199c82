#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/io/files.hpp"

// A scenario with a `[matrix]` stands for one scenario for each combination of its values. A combination is spelt as a
// path, `trench.toml@seed=2,water.damping=0`, so that every command takes one and every printed command can name one.

namespace retick {

inline constexpr std::size_t combinations_max = 1000;

struct Combination {
    /// Its value for each dotted key; `none` for the one combination of a scenario without a matrix.
    Value values;
    /// `@seed=2,water.damping=0`, or nothing. It depends on no other combination, unless two values would be spelt
    /// alike.
    std::string suffix;

    /// What its goldens are filed under.
    std::string name_for(const std::string& scenario_name) const;
};

/// A path as it was given: a file, and what follows its `@`.
struct SpeltPath {
    Path file;
    std::string choice;

    /// A file that really has such a name goes first.
    static SpeltPath of(const Path& path);
    Path whole() const { return choice.empty() ? file : Path(file.string() + "@" + choice); }
};

/// The combinations of a matrix that fit a choice, which may leave keys open. There is at least one. `settings` is a
/// document: a key that it sets has only that value. Throws InputError.
std::vector<Combination> combinations_of(const Value& matrix, const SpeltPath& path, const Value& settings = {});

/// Thrown where one scenario is needed and a path stands for several.
class SeveralScenarios : public InputError {
public:
    SeveralScenarios(const SpeltPath& path, std::vector<Combination> combinations, const Origin& origin);

    const Path& file() const { return file_; }
    std::span<const Combination> combinations() const { return combinations_; }

private:
    Path file_;
    std::vector<Combination> combinations_;
};

/// A `[matrix]` as one table of lists, whether its dotted keys were in quotes or not. Throws InputError.
Value with_dotted_keys(const Value& matrix);

/// What a document has under `a.b.c`, in any letter case; or `none`.
const Value& at_dotted_key(const Value& document, std::string_view key);

/// The document that sets only this key. Its tables get the value's origin.
Value under_dotted_key(std::string_view key, Value value);

}  // namespace retick
