#include "harness/report/shards.hpp"

#include <fmt/core.h>

#include <set>

#include "harness/golden/result.hpp"
#include "harness/io/own_files.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

bool is_record(const Path& path) {
    return path.filename().string().starts_with("shard-") && path.extension() == ".json";
}

ShardRecord read_record(const Path& path) {
    const Origin origin(path.string());
    try {
        const Json json = Json::parse(read_text(path));
        if (json["format_version"].integer() > ShardRecord::format_version)
            throw InputError("it is from a newer retick");
        if (json["format_version"].integer() < ShardRecord::format_version)
            throw InputError("it does not say what it worked on");
        ShardRecord record{.command = json["command"].text(),
                           .shard = Shard::parse(json["shard"].text()),
                           .exit_code = exit_code_from(json["exit_code"]),
                           .result = json["result"],
                           .folder = path.parent_path(),
                           .out = json["out"].text()};
        const Json job = json["job"];
        for (const std::string& name : job.keys()) record.job.emplace(name, job[name].text());
        return record;
    } catch (const InputError& error) {
        throw InputError(fmt::format("cannot use this shard's record ({}); run the shard again", error.what()), origin);
    }
}

void collect_records(const Path& folder, int depth, std::set<Path>& paths) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
        if (entry.is_directory() && depth > 0) collect_records(entry.path(), depth - 1, paths);
        if (entry.is_regular_file() && is_record(entry.path())) paths.insert(fs::canonical(entry.path()));
    }
}

/// What two shards of one job would have in common, and these do not.
std::vector<std::string> disagreements(const ShardRecord& a, const ShardRecord& b) {
    constexpr std::size_t named_max = 8;
    if (a.command != b.command) return {"the command"};
    std::vector<std::string> names;
    if (a.shard.of != b.shard.of) names.emplace_back("the number of shards");
    for (const auto& [name, value] : a.job) {
        if (!b.job.contains(name) || b.job.at(name) != value) names.push_back(name);
    }
    for (const auto& [name, value] : b.job) {
        if (!a.job.contains(name)) names.push_back(name);
    }
    if (const std::size_t count = names.size(); count > named_max) {
        names.resize(named_max);
        names.push_back(fmt::format("{} more", count - named_max));
    }
    return names;
}

/// A path as the shard spelt it, from the top of the shard's folder.
Path name_in_shard(const ShardRecord& record, const std::string& path) {
    return Path(path).lexically_normal().lexically_relative((record.out / "").lexically_normal());
}

/// The files that its result names and that came with it. All else in its folder may be the user's.
std::set<Path> files_to_gather(const ShardRecord& record) {
    std::set<Path> names;
    for (const Json& scenario : record.result["scenarios"].items()) {
        for (const std::string& path : CheckResult::from_json(scenario).files())
            names.insert(name_in_shard(record, path));
    }
    if (const Json replay = record.result["failure"]["replay"]; !replay.is_null())
        names.insert(name_in_shard(record, replay.text()));
    for (const Json& frame : record.result["frames"].items()) names.insert(Path(frame["path"].text()).filename());
    if (record.job.contains("--layers")) {
        for (const fs::directory_entry& entry : fs::directory_iterator(record.folder)) {
            const Path name = entry.path().filename();
            const std::string frame = name.stem().stem().string();
            if (name.extension() == ".png" && (names.contains(frame + ".png") || names.contains(frame + ".exr")))
                names.insert(name);
        }
    }
    std::erase_if(names, [&](const Path& name) {
        std::error_code absent;
        return name.empty() || *name.begin() == ".." || !fs::is_regular_file(record.folder / name, absent);
    });
    return names;
}

bool holds_the_same(const Path& copy, const Path& original) {
    std::error_code absent;
    return fs::is_regular_file(fs::symlink_status(copy, absent)) && fs::file_size(copy) == fs::file_size(original) &&
           fs::file_size(copy) <= file_bytes_max && read_file(copy) == read_file(original);
}

}  // namespace

Path ShardRecord::path() const {
    return folder / fmt::format("shard-{}-of-{}.json", shard.number, shard.of);
}

void ShardRecord::write(const Console& console) const {
    const Json json = Json::object({{"format_version", format_version},
                                    {"command", command},
                                    {"job", job},
                                    {"shard", fmt::format("{}/{}", shard.number, shard.of)},
                                    {"exit_code", static_cast<int>(exit_code)},
                                    {"out", out.string()},
                                    {"result", result}});
    write_own_file(path(), json.to_string() + "\n", console);
}

ShardSet ShardSet::find(std::span<const Path> folders) {
    std::set<Path> paths;
    for (const Path& folder : folders) collect_records(folder, 1, paths);
    if (paths.empty()) {
        throw InputError("no shard has left its record here; run each with --shard I/N and --out DIR",
                         Origin(folders.front().string()));
    }
    std::map<std::int64_t, ShardRecord> by_number;
    const ShardRecord first = read_record(*paths.begin());
    for (const Path& path : paths) {
        const ShardRecord record = read_record(path);
        if (const std::vector<std::string> names = disagreements(first, record); !names.empty()) {
            throw InputError(
                fmt::format("shard {} and shard {} ({}) are of different jobs: they differ in {}; run them "
                            "again on the same files and with the same options",
                            record.shard.number, first.shard.number, paths.begin()->string(), join(names)),
                Origin(path.string()));
        }
        if (const auto [other, is_new] = by_number.emplace(record.shard.number, record); !is_new) {
            throw InputError(fmt::format("{} is the same shard; leave one out", other->second.path().string()),
                             Origin(path.string()));
        }
    }
    ShardSet set;
    for (std::int64_t number = 1; number <= first.shard.of; ++number) {
        by_number.contains(number) ? set.records.push_back(by_number.at(number)) : set.missing.push_back(number);
    }
    return set;
}

GatheredFiles::GatheredFiles(const ShardSet& shards, const Path& out) {
    make_folder(out);
    const Path target = fs::canonical(out);
    std::set<Path> taken;
    for (const ShardRecord& record : shards.records) {
        if (record.folder == target) taken.merge(files_to_gather(record));
    }
    for (const ShardRecord& record : shards.records) {
        const bool is_render = record.command == "render";
        for (const Path& name : files_to_gather(record)) {
            const Path original = record.folder / name;
            // No shard writes a link, and what one points at is not for the results to publish.
            if (!is_render && fs::is_symlink(original)) continue;
            Path& copy = copies_[original] = out / name;
            const bool is_free = taken.insert(name).second;
            if (record.folder == target || holds_the_same(copy, original)) continue;
            if (is_render) {
                write_copy(copy, original, Link::replace);
            } else {
                copy = copy_under_free_name(is_free ? copy : out / fmt::format("shard-{}", record.shard.number) / name,
                                            original);
            }
        }
    }
}

std::optional<std::string> GatheredFiles::now_at(const ShardRecord& record, const std::string& path) const {
    const auto found = copies_.find(record.folder / name_in_shard(record, path));
    return found != copies_.end() ? std::optional(found->second.string()) : std::nullopt;
}

}  // namespace retick
