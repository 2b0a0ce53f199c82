#pragma once

#include <set>
#include <string>
#include <vector>

#include "sim/engine/data/value.hpp"

namespace retick {

/// The words of some commands or settings. Only the systems know what a command makes, but a thing cannot get a name
/// that nothing mentions.
class Mentions {
public:
    /// Takes every text and key in it.
    void add(const Value& value);
    /// False for a probe that names something, when none of its names is among the words.
    bool could_bring(const Value& probe) const;

private:
    std::set<std::string> words_;
};

/// The texts among the keys of a probe, but for its `of`.
std::vector<Value> names_in(const Value& probe);

}  // namespace retick
