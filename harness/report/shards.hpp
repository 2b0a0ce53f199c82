#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/io/console.hpp"
#include "harness/io/files.hpp"
#include "harness/io/json.hpp"
#include "harness/io/ranges.hpp"
#include "harness/run/exit_code.hpp"

namespace retick {

/// What one shard of a job leaves in its `--out` folder when it ends, for `merge`.
struct ShardRecord {
    static constexpr int format_version = 2;

    std::string command;
    /// All that the shards of one job have in common: each option, and a digest of each input, under names for people.
    std::map<std::string, std::string> job;
    Shard shard;
    ExitCode exit_code = ExitCode::success;
    /// What `--json` prints.
    Json result;
    /// Where it is, and what the shard called that folder.
    Path folder;
    Path out;

    /// `shard-2-of-4.json`, in its folder.
    Path path() const;
    void write(const Console& console) const;
};

/// The shards of one job.
struct ShardSet {
    /// In order.
    std::vector<ShardRecord> records;
    std::vector<std::int64_t> missing;

    /// Reads the records in some folders and in the folders that those hold. A folder that does not exist has none.
    /// Throws InputError when there are none at all, or when they are not of one job.
    static ShardSet find(std::span<const Path> folders);
};

/// The files that the shards' results name, copied into one folder.
class GatheredFiles {
public:
    /// No file there is lost, but for a frame, which one of its name replaces.
    GatheredFiles(const ShardSet& shards, const Path& out);

    /// Where a file is that a shard named; nothing when it did not come with the shard.
    std::optional<std::string> now_at(const ShardRecord& record, const std::string& path) const;

private:
    /// By where each was.
    std::map<Path, Path> copies_;
};

}  // namespace retick
