#include <cstddef>
#include <cstdint>
#include <set>

#include "harness/scenario/matrix.hpp"
#include "sim/engine/data/toml.hpp"

/// Any bytes are refused, or are a matrix in which each combination has a name of its own, and is chosen by its suffix.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace retick;
    Value matrix;
    std::vector<Combination> all;
    try {
        matrix = with_dotted_keys(parse_toml({reinterpret_cast<const char*>(data), size})["matrix"]);
        all = combinations_of(matrix, {});
    } catch (const InputError&) {
        return 0;
    }
    std::set<std::string> names;
    for (const Combination& each : all)
        RETICK_ASSERT(names.insert(each.name_for("a")).second, "two are " + each.suffix);
    if (all.back().suffix.empty()) return 0;
    const std::vector<Combination> chosen = combinations_of(matrix, {.choice = all.back().suffix.substr(1)});
    RETICK_ASSERT(chosen.size() == 1 && chosen[0].values == all.back().values, all.back().suffix + " chose another");
    return 0;
}
