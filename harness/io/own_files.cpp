#include "harness/io/own_files.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <fstream>
#include <string>

#include "harness/io/guard.hpp"
#include "harness/io/quoting.hpp"
#include "sim/engine/state/hash.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

constexpr const char* mark_attribute = "user.retick.mark";

Path mark_file_of(const Path& path) {
    return path.parent_path() / fmt::format(".{}.retick.mark", path.filename().string());
}

/// Empty for all but a regular file.
std::string mark_for(const Path& path) {
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
    std::error_code absent;
    const std::string facts = fmt::format("{} {} {} {}", fs::canonical(path, absent).string(), status.st_size,
                                          status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    return hex(digest_bytes(std::as_bytes(std::span(facts))));
}

bool can_be_replaced(const Path& path) {
    std::error_code absent;
    const fs::file_status status = fs::symlink_status(path, absent);
    return !fs::exists(status) || fs::is_symlink(status) || (is_own_file(path) && !is_guarded(path));
}

Path numbered(const Path& path, int number) {
    return Path(path).replace_extension(fmt::format(".{}{}", number, path.extension().string()));
}

Path free_name(const Path& path) {
    Path name = path;
    for (int number = 2; !can_be_replaced(name); ++number) name = numbered(path, number);
    return name;
}

}  // namespace

bool is_own_file(const Path& path) {
    const std::string wanted = mark_for(path);
    std::string mark(wanted.size(), ' ');
    if (wanted.empty()) return false;
    if (lgetxattr(path.c_str(), mark_attribute, mark.data(), mark.size()) < 0)
        std::ifstream(mark_file_of(path)) >> mark;
    return mark == wanted;
}

void mark_own_file(const Path& path) {
    const std::string mark = mark_for(path);
    if (lsetxattr(path.c_str(), mark_attribute, mark.data(), mark.size(), 0) != 0)
        write_file(mark_file_of(path), mark, Link::replace);
}

void remove_own_file(const Path& path) {
    if (!is_own_file(path) || is_guarded(path)) return;
    fs::remove(path);
    fs::remove(mark_file_of(path));
}

Path set_aside(const Path& path, const Path& root) {
    guard_write(path);
    const Path wanted = root / ".kept" / path.lexically_relative(root);
    Path kept = wanted;
    for (int number = 2; fs::exists(fs::symlink_status(kept)); ++number) kept = numbered(wanted, number);
    make_folder(kept.parent_path());
    fs::rename(path, kept);
    return kept;
}

void write_own_file(const Path& path, std::string_view text, const Console& console) {
    // Shards may share a folder. Holding the draft keeps out another that has not yet marked its file.
    AtomicFile file(path, Link::replace);
    file.write(text);
    if (!can_be_replaced(path)) {
        console.warn("there is no record of writing this file, so it is kept as " +
                         shell_word(set_aside(path, path.parent_path()).string()),
                     Origin(path.string()));
    }
    file.commit();
    mark_own_file(path);
}

Path write_under_free_name(const Path& wanted, std::span<const std::byte> bytes) {
    Path path = free_name(wanted);
    write_file(path, bytes, Link::replace);
    mark_own_file(path);
    return path;
}

Path copy_under_free_name(const Path& wanted, const Path& original) {
    Path path = free_name(wanted);
    write_copy(path, original, Link::replace);
    mark_own_file(path);
    return path;
}

}  // namespace retick
