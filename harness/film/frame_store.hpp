#pragma once

#include <cstdint>
#include <fstream>
#include <functional>
#include <future>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/io/files.hpp"

namespace retick {

/// Writes the frames of a sequence into a folder, each while the next is being rendered. Until it is finished it keeps
/// a journal there, so that a render that was cut short can be taken up again.
class FrameStore {
public:
    struct File {
        std::string name;
        /// It runs on another thread.
        std::function<Bytes()> encode;
    };
    /// Those of one frame. The first is the picture itself.
    struct Files {
        std::uint64_t pixel_hash = 0;
        std::vector<File> files;
    };

    /// `job` tells this journal from those of other cameras and shards in the same folder.
    FrameStore(Path folder, const std::string& job);
    FrameStore(const FrameStore&) = delete;
    FrameStore& operator=(const FrameStore&) = delete;
    ~FrameStore();

    /// The pixel hash of a frame that an earlier render left, if its files are still byte for byte as they were
    /// written. `key` is a digest of all that its pixels depend on.
    std::optional<std::uint64_t> find(std::uint64_t key) const;
    void add(std::uint64_t key, Files frame);
    /// Waits until all that was added is written. Throws EnvironmentError.
    void flush();
    /// Flushes, and removes the journal.
    void finish();

private:
    struct Entry {
        std::uint64_t pixel_hash = 0;
        /// The digest of each file, by name.
        std::map<std::string, std::uint64_t> files;
    };

    void read_journal();
    void write(std::uint64_t key, const Files& frame);

    Path folder_;
    Path journal_path_;
    std::map<std::uint64_t, Entry> earlier_;
    std::ofstream journal_;
    std::future<void> writing_;
};

}  // namespace retick
