#include "harness/scenario/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "harness/game/floats.hpp"
#include "harness/io/guard.hpp"
#include "harness/io/names.hpp"
#include "harness/scenario/key_case.hpp"
#include "harness/scenario/keys.hpp"
#include "harness/scenario/matrix.hpp"
#include "sim/engine/data/text.hpp"
#include "sim/engine/data/toml.hpp"
#include "sim/engine/data/toml_spelling.hpp"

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

Value exact_floats_of(const Value& rounded, const Value& spelt) {
    if (rounded.type() == Value::Type::number && spelt.type() == Value::Type::text)
        return FloatBits::of(rounded).bits == FloatBits::of(spelt).bits ? rounded : spelt;
    Value exact;
    if (rounded.type() == Value::Type::list) {
        exact = Value::list();
        for (std::size_t index = 0; index < rounded.items().size(); ++index)
            exact.append(exact_floats_of(rounded.items()[index], spelt.items()[index]));
    } else if (rounded.type() == Value::Type::table) {
        exact = Value::table();
        for (const std::string& key : rounded.keys()) exact.set(key, exact_floats_of(rounded[key], spelt[key]));
    } else {
        return rounded;
    }
    exact.from(rounded.origin());
    return exact;
}

class DocumentReader {
public:
    Value read_whole(const Path& path) {
        Value document = read(path);
        if (!document.has("game")) return document;
        // Any of the files may be the one that names the game.
        parse_ = parse_toml_spelling_floats;
        included_.clear();
        return with_exact_floats(std::move(document), read(path));
    }

private:
    const std::string& text_of(const Path& path) {
        const ReadingSources reading;
        if (!texts_.contains(path)) texts_.emplace(path, read_text(path));
        return texts_.at(path);
    }

    Value read(const Path& path) {
        Value document = parse_(text_of(path), Origin(path.string()));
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
    /// A pipe can be read only once.
    std::map<Path, std::string> texts_;
    Value (*parse_)(std::string_view, const Origin&) = parse_toml;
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
    return DocumentReader().read_whole(path);
}

Value with_exact_floats(Value document, const Value& spelt) {
    for (const std::string_view key : {"settings", "input", "matrix"})
        document.set(key, exact_floats_of(document[key], spelt[key]));
    return document;
}

}  // namespace retick
