#include "harness/scenario/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <vector>

#include "harness/io/guard.hpp"
#include "harness/io/names.hpp"
#include "harness/scenario/key_case.hpp"
#include "harness/scenario/keys.hpp"
#include "harness/scenario/matrix.hpp"
#include "sim/engine/data/text.hpp"
#include "sim/engine/data/toml.hpp"

namespace retick {
namespace {

constexpr std::size_t bases_deep_max = 32;

Value appended(Value below, Value above, std::string_view key) {
    if (below.is_none() || above.is_none()) return below.is_none() ? std::move(above) : std::move(below);
    tables_of(below, key);
    for (const Value& table : tables_of(above, key)) below.append(table);
    return below;
}

void lay_over(Value& below, Value above) {
    // A file that gives a key one value has no use for the several that its base gave it.
    Value matrix = below.take("matrix");
    for (const std::string& key : std::vector(matrix.keys().begin(), matrix.keys().end())) {
        if (!at_dotted_key(above, key).is_none()) matrix.take(key);
    }
    matrix.merge(above.take("matrix"));
    Value joined = Value::table({{"matrix", matrix}});
    for (const std::string_view key : table_lists) joined.set(key, appended(below.take(key), above.take(key), key));
    if (below.has("data") && above.has("data"))
        joined.set("data", Value::list({below.take("data"), above.take("data")}));
    below.merge(above);
    for (const std::string& key : std::vector(joined.keys().begin(), joined.keys().end()))
        below.set(key, joined.take(key));
}

class DocumentReader {
public:
    Value read(const Path& path) {
        Value document = read_toml(path);
        lower_keys(document);
        document.set("matrix", with_dotted_keys(document["matrix"]));
        const Value bases = document.take("extends");
        if (bases.is_none()) return document;

        chain_.push_back(path);
        Value whole = Value::table();
        for (const Value& name : bases.type() == Value::Type::list ? bases.items() : std::span(&bases, 1)) {
            lay_over(whole, read_base(name));
        }
        chain_.pop_back();
        whole.take("name");  // two scenarios cannot share one
        lay_over(whole, std::move(document));
        return whole;
    }

private:
    Value read_base(const Value& name) {
        if (name.type() != Value::Type::text)
            name.refuse("extends takes the path of a scenario, or a list of them: extends = \"data/base.toml\"");
        const Path path = path_from(name);
        std::error_code ignored;
        const auto is_it = [&](const Path& other) { return std::filesystem::equivalent(other, path, ignored); };
        if (const auto first = std::ranges::find_if(chain_, is_it); first != chain_.end()) {
            std::vector<std::string> cycle(first, chain_.end());
            cycle.push_back(path.string());
            name.refuse(fmt::format("extends makes a cycle: {}; remove one link", join(cycle, " -> ")));
        }
        if (chain_.size() > bases_deep_max)
            name.refuse(fmt::format("extends is over the limit of {} files deep; merge some", bases_deep_max));
        // A base that is reached twice would have its steps twice.
        if (!included_.insert(std::filesystem::weakly_canonical(path, ignored)).second) return Value::table();
        try {
            return read(path);
        } catch (const InputError& error) {
            if (error.origin().line() > 0) throw;
            name.refuse(fmt::format("cannot extend {}: {}", path.string(), error.what()));
        }
    }

    /// The files that lead to the one being read.
    std::vector<Path> chain_;
    std::set<Path> included_;
};

}  // namespace

Value read_toml(const Path& path) {
    const ReadingSources reading;
    return parse_toml(read_text(path), Origin(path.string()));
}

Path path_from(const Value& name) {
    std::string text = name.text();
    std::ranges::replace(text, '\\', '/');
    Path path;
    try {
        path = find_path(Path(name.origin().file()).parent_path(), text);
    } catch (const InputError& error) {
        name.refuse(error.what());
    }
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored)) {
        name.refuse(
            fmt::format("there is no file {}; paths start from the folder of the file that names them", path.string()));
    }
    return path;
}

Value read_document(const Path& path) {
    return DocumentReader().read(path);
}

}  // namespace retick
