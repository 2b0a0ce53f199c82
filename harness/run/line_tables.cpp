#include "harness/run/line_tables.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <map>

#include "harness/io/child.hpp"
#include "harness/io/files.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/ranges.hpp"
#include "harness/io/self.hpp"

namespace retick {
namespace {

/// It calls every system, so no frame beyond it is a system's.
constexpr std::string_view scheduler_file = "sim/engine/schedule/simulation.cpp";
constexpr std::string_view engine_folder = "sim/engine/";
constexpr std::array<std::string_view, 5> folders_of_libraries{"/usr/include/", "/include/c++/", "/include/hwy/",
                                                               "/lib/gcc/", "/lib/clang/"};
constexpr std::array<std::string_view, 5> runtime_libraries{"libc.", "libstdc++.", "libc++", "libtbb", "libasan."};

struct SourceFrame {
    /// As the linker names it.
    std::string function;
    /// Its line is 0 where the compiler has made one instruction of several lines.
    SourceLine place;
};

/// The lines at each of some addresses in a file: the innermost inlined function first. None where there are no tables.
std::vector<std::vector<SourceFrame>> look_up_lines(const std::string& file, std::span<const std::uintptr_t> offsets) {
    // Without a server's address it reads only the file.
    Launch launch{.words = {"addr2line", "--addresses", "--inlines", "--functions", "-e", file},
                  .errors = Launch::Output::discarded,
                  .environment = {"LC_ALL=C", "DEBUGINFOD_URLS="}};
    for (const std::uintptr_t offset : offsets) launch.words.push_back(hex(offset));
    const ChildResult result = run_child(launch);
    if (result.exit_status == exit_not_found) throw EnvironmentError("that needs addr2line; install binutils");

    // Each address is followed by pairs of lines: a function, and `FILE:LINE (discriminator N)`.
    std::vector<std::vector<SourceFrame>> found;
    const std::vector<std::string_view> lines = split(result.output, '\n');
    for (std::size_t index = 0; index + 1 < lines.size(); ++index) {
        if (lines[index].starts_with("0x")) {
            found.emplace_back();
            continue;
        }
        const std::string_view function = lines[index];
        const std::string_view place = lines[++index];
        const std::string_view path = place.substr(0, place.rfind(':'));
        if (found.empty() || path == place || path.find('/') == std::string_view::npos) continue;
        const std::string_view number = place.substr(path.size() + 1);
        const auto line = static_cast<std::int64_t>(parse_unsigned(number.substr(0, number.find(' '))).value_or(0));
        found.back().push_back({std::string(function), {Path(path).lexically_normal().string(), line}});
    }
    found.resize(offsets.size());
    return found;
}

std::vector<SourceFrame> frames_of(const CallStack& stack) {
    struct InFile {
        std::vector<std::uintptr_t> offsets;
        std::vector<std::size_t> depths;
    };
    std::map<std::string, InFile> files;
    for (std::size_t depth = 0; depth < stack.size(); ++depth) {
        Dl_info info{};
        link_map* object = nullptr;
        void* address = reinterpret_cast<void*>(stack[depth]);  // NOLINT(performance-no-int-to-ptr)
        if (dladdr1(address, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) continue;
        const std::string name = Path(object->l_name).filename().string();
        if (std::ranges::any_of(runtime_libraries, [&](std::string_view each) { return name.starts_with(each); })) {
            continue;
        }
        InFile& in_file = files[name.empty() ? own_executable() : object->l_name];
        in_file.offsets.push_back(stack[depth] - object->l_addr);
        in_file.depths.push_back(depth);
    }
    std::vector<std::vector<SourceFrame>> by_depth(stack.size());
    for (const auto& [file, in_file] : files) {
        std::vector<std::vector<SourceFrame>> found = look_up_lines(file, in_file.offsets);
        for (std::size_t index = 0; index < found.size(); ++index) {
            by_depth[in_file.depths[index]] = std::move(found[index]);
        }
    }
    std::vector<SourceFrame> frames;
    for (std::vector<SourceFrame>& some : by_depth) std::ranges::move(some, std::back_inserter(frames));
    return frames;
}

bool is_of_library(const SourceFrame& frame) {
    const auto lies_in = [&](std::string_view folder) { return frame.place.file.find(folder) != std::string::npos; };
    return std::ranges::any_of(folders_of_libraries, lies_in) || lies_in("/compiler-rt/");
}

bool is_plumbing(const SourceFrame& frame) {
    const std::string& file = frame.place.file;
    const std::size_t engine = file.rfind(engine_folder);
    const bool is_of_engine =
        engine != std::string::npos && file.find('/', engine + engine_folder.size()) != std::string::npos;
    return is_of_engine || is_of_library(frame);
}

}  // namespace

SourceLine line_of_writer(const CallStack& stack) {
    const std::vector<SourceFrame> frames = frames_of(stack);
    const auto scheduler = std::ranges::find_if(
        frames, [](const SourceFrame& frame) { return frame.place.file.ends_with(scheduler_file); });
    const auto writer = std::find_if_not(frames.begin(), scheduler, is_plumbing);
    if (writer == scheduler) {
        const bool is_fault = std::ranges::any_of(
            frames, [](const SourceFrame& frame) { return frame.function.find("plant_fault") != std::string::npos; });
        throw EnvironmentError(is_fault ? "a --fault made that write"
                                        : "that system has no line tables; link retick::retick, and do not strip it");
    }
    SourceLine place = writer->place;
    if (place.line == 0) {
        throw EnvironmentError(
            fmt::format("the compiler has merged several writes of {}; build it with -O0", place.file));
    }
    if (scheduler == frames.end()) return place;
    // Retick's own line tables do not say where it was built, so that its objects are the same in every checkout.
    const std::string& known = scheduler->place.file;
    const std::string top = known.substr(0, known.size() - scheduler_file.size());
    if (place.file.starts_with(top) && (Path(top).is_relative() || place.file.starts_with(top + "sim/"))) {
        place.file.erase(0, top.size());
    }
    return place;
}

std::optional<std::vector<SourceLine>> own_lines_at(const std::string& file, std::uintptr_t offset) {
    try {
        const std::vector<SourceFrame> frames = look_up_lines(file, {&offset, 1}).front();
        if (frames.empty() || frames.front().place.line == 0) return std::nullopt;
        std::vector<SourceLine> lines;
        for (const SourceFrame& frame : frames) {
            if (!is_of_library(frame)) lines.push_back(frame.place);
        }
        return lines;
    } catch (const EnvironmentError&) {
        return std::nullopt;
    }
}

}  // namespace retick
