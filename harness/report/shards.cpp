#include "harness/report/shards.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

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
        return {json["command"].text(),
                json["job"].text(),
                Shard::parse(json["shard"].text()),
                exit_code_from(json["exit_code"]),
                json["result"],
                path.parent_path()};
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

}  // namespace

Path ShardRecord::path() const {
    return folder / fmt::format("shard-{}-of-{}.json", shard.number, shard.of);
}

void ShardRecord::write() const {
    const Json json = Json::object({{"format_version", format_version},
                                    {"command", command},
                                    {"job", job},
                                    {"shard", fmt::format("{}/{}", shard.number, shard.of)},
                                    {"exit_code", static_cast<int>(exit_code)},
                                    {"result", result}});
    write_file(path(), json.to_string() + "\n");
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
        if (record.command != first.command || record.job != first.job || record.shard.of != first.shard.of) {
            throw InputError(fmt::format("this shard and {} are of different jobs; merge the shards of one",
                                         paths.begin()->string()),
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

void ShardSet::gather_files(const Path& out) const {
    make_folder(out);
    const Path target = fs::canonical(out);
    std::set<Path> folders;
    for (const ShardRecord& record : records) folders.insert(record.folder);
    folders.erase(target);
    for (const Path& folder : folders) {
        for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
            const Path& path = entry->path();
            if (path == target) entry.disable_recursion_pending();
            if (!entry->is_regular_file() || is_record(path) || path == folder / "report.html" ||
                path.filename().string().starts_with('.'))
                continue;
            write_copy(target / path.lexically_relative(folder), path);
        }
    }
}

}  // namespace retick
