#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "harness/io/files.hpp"
#include "harness/io/json.hpp"
#include "harness/io/ranges.hpp"
#include "harness/run/exit_code.hpp"

namespace retick {

/// What one shard of a job leaves in its `--out` folder when it ends, for `merge`.
struct ShardRecord {
    static constexpr int format_version = 1;

    std::string command;
    /// The arguments that all shards of the job share.
    std::string job;
    Shard shard;
    ExitCode exit_code = ExitCode::success;
    /// What `--json` prints.
    Json result;
    Path folder;

    /// `shard-2-of-4.json`, in its folder.
    Path path() const;
    void write() const;
};

/// The shards of one job.
struct ShardSet {
    /// In order.
    std::vector<ShardRecord> records;
    std::vector<std::int64_t> missing;

    /// Reads the records in some folders and in the folders that those hold. A folder that does not exist has none.
    /// Throws InputError when there are none at all, or when they are not of one job.
    static ShardSet find(std::span<const Path> folders);
    /// Copies every shard's files into one folder, but for the records.
    void gather_files(const Path& out) const;
};

}  // namespace retick
