#include "harness/film/video.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/io/child.hpp"
#include "harness/io/names.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// Whoever ends a name in one of these wants such a file, and not a folder.
constexpr auto media_extensions = std::to_array<std::string_view>(
    {".3gp",  ".apng", ".avi",  ".avif", ".bmp", ".dds",  ".dpx",  ".exr", ".flv",  ".gif",  ".h264", ".hdr",
     ".heic", ".heif", ".ico",  ".j2k",  ".jp2", ".jpe",  ".jpeg", ".jpg", ".jxl",  ".ktx",  ".ktx2", ".m4v",
     ".mkv",  ".mov",  ".mp4",  ".mpeg", ".mpg", ".mxf",  ".ogg",  ".ogv", ".pam",  ".pbm",  ".pdf",  ".pfm",
     ".pgm",  ".png",  ".pnm",  ".ppm",  ".psd", ".qoi",  ".svg",  ".tga", ".tif",  ".tiff", ".webm", ".webp",
     ".wmv",  ".y4m",  ".html", ".json", ".rtk", ".toml", ".zip",  ".aac", ".flac", ".mp3",  ".wav"});

}  // namespace

bool is_video(const Path& path) {
    return extension_of(path) == ".mp4";
}

void require_format(const Path& out, const std::vector<std::string>& extensions) {
    const std::string extension = extension_of(out);
    std::error_code absent;
    if (std::ranges::count(extensions, extension) > 0 || std::ranges::count(media_extensions, extension) == 0 ||
        std::filesystem::is_directory(out, absent))
        return;
    const std::string mend = extensions.empty()
                                 ? "give --out a folder"
                                 : fmt::format("end --out in {}, or name a folder", join(extensions, " or "));
    throw InputError(fmt::format("this command cannot write a {} file; {}", extension, mend), Origin(out.string()));
}

void require_ffmpeg() {
    if (!run_child(Launch::shell("command -v ffmpeg")).succeeded()) {
        throw EnvironmentError("a film needs the program ffmpeg; install it, or give --out a folder for PNG frames");
    }
}

void write_video(std::span<const Path> frames, const Path& out, Decimal fps, const Path& sound) {
    require_ffmpeg();
    AtomicFile file(out);
    // Without the colour tags, players guess the matrix from the frame's size.
    Launch launch = Launch::shell(
        R"(exec ffmpeg -loglevel error -y -f image2pipe -c:v png -framerate "$1" -i - ${3:+-f wav -i "file:$3" -c:a aac -b:a 192k} )"
        "-vf 'pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p' -c:v libx264 -crf 16 "
        R"(-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -movflags +faststart -f mp4 "file:$2")",
        {fps.to_string(), file.draft().string(), sound.string()});
    launch.input = Launch::Input::written;
    launch.output = Launch::Output::our_errors;
    Child ffmpeg(launch);
    bool written = true;
    for (const Path& frame : frames) written = written && ffmpeg.write(read_file(frame));
    if (!ffmpeg.finish().succeeded() || !written)
        throw EnvironmentError(fmt::format("ffmpeg could not write {}; its own message is above", out.string()));
    file.commit();
}

}  // namespace retick
