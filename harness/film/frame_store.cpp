#include "harness/film/frame_store.hpp"

#include <fmt/core.h>

#include "harness/io/quoting.hpp"
#include "harness/io/ranges.hpp"
#include "sim/engine/state/hash.hpp"

namespace retick {

// A line of the journal is KEY/PIXELS, then /NAME/DIGEST for each file, then /end. No file's name holds a slash.

FrameStore::FrameStore(Path folder, const std::string& job)
    : folder_(std::move(folder)), journal_path_(folder_ / fmt::format(".{}.journal", job)) {
    std::error_code absent;
    if (std::filesystem::is_symlink(journal_path_, absent)) std::filesystem::remove(journal_path_);
    read_journal();
}

FrameStore::~FrameStore() {
    if (writing_.valid()) writing_.wait();
}

void FrameStore::read_journal() {
    std::ifstream journal(journal_path_);
    for (std::string line; std::getline(journal, line);) {
        const std::vector<std::string_view> parts = split(line, '/');
        if (parts.size() < 5 || parts.back() != "end") continue;  // cut off as it was written
        const auto number = [&](std::size_t index) { return parse_unsigned(parts[index], 16).value_or(0); };
        Entry& entry = earlier_[number(0)] = {number(1)};
        for (std::size_t index = 2; index + 2 < parts.size(); index += 2)
            entry.files.emplace(parts[index], number(index + 1));
    }
}

std::optional<std::uint64_t> FrameStore::find(std::uint64_t key) const {
    const auto found = earlier_.find(key);
    if (found == earlier_.end()) return std::nullopt;
    for (const auto& [name, digest] : found->second.files) {
        if (!std::filesystem::is_regular_file(folder_ / name) || digest_bytes(read_file(folder_ / name)) != digest)
            return std::nullopt;
    }
    return found->second.pixel_hash;
}

void FrameStore::add(std::uint64_t key, Files frame) {
    flush();
    writing_ = std::async(std::launch::async, [this, key, frame = std::move(frame)] { write(key, frame); });
}

void FrameStore::write(std::uint64_t key, const Files& frame) {
    std::string line = fmt::format("{}/{}", hex(key), hex(frame.pixel_hash));
    for (const File& file : frame.files) {
        const Bytes bytes = file.encode();
        write_file(folder_ / file.name, bytes, Link::replace);
        line += fmt::format("/{}/{}", file.name, hex(digest_bytes(bytes)));
    }
    // A line that is lost costs only a frame's being rendered again.
    if (!journal_.is_open()) journal_.open(journal_path_, std::ios::app);
    journal_ << '\n' << line << "/end" << std::flush;
}

void FrameStore::flush() {
    if (writing_.valid()) writing_.get();
}

void FrameStore::finish() {
    flush();
    std::filesystem::remove(journal_path_);
}

}  // namespace retick
