#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>
#include <vector>

// The one place that keeps outputs off inputs. The functions that read and write files report here, so a command has
// nothing to do. Files are known by device and inode, whatever the spelling of their paths. There are two rules:
//
//  - A file that the command line names as an output is never one that is read, nor another such output. That is
//    refused when it is first read, and so before any work.
//  - A source (a scenario, what it names, or a replay) is never replaced, not even at a path that Retick chose.
//
// What the command wrote itself is exempt. Forked children and those of `Launch::self` share the record. Refusals are
// InputError.

namespace retick {

/// Turns the guard on, for the rest of the process.
void start_guard();

/// `option`, such as `--record`, names this file or folder.
void declare_output(std::string_view option, const std::filesystem::path& path);
/// Whether a write to the path would land on one of those.
bool is_declared_output(const std::filesystem::path& path);
/// Whether it is the very path that was given, and not just a link to it.
bool is_spelt_as_output(const std::filesystem::path& path);

/// While one lives, all that its thread reads is a source.
class ReadingSources {
public:
    ReadingSources();
    ReadingSources(const ReadingSources&) = delete;
    ReadingSources& operator=(const ReadingSources&) = delete;
    ~ReadingSources();

    /// What has been read since it was made.
    std::vector<std::filesystem::path> files() const;

private:
    std::size_t first_;
};

/// The file is about to be read.
void guard_read(const std::filesystem::path& path);
/// The file was found under another letter case, so an output of any case would hide it.
void guard_spellings(const std::filesystem::path& path);
/// What is at the path is about to be replaced or removed. A link is not followed.
void guard_write(const std::filesystem::path& path);
/// Whether `guard_write` would refuse.
bool is_guarded(const std::filesystem::path& path);
/// The command wrote this file, or was asked to rewrite it.
void release_from_guard(const std::filesystem::path& path);

/// The descriptor through which processes share the record, or -1; and the variable that tells a child its number.
int guard_log();
inline constexpr const char* guard_log_variable = "RETICK_GUARD_LOG";

}  // namespace retick
