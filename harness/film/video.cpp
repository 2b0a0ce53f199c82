#include "harness/film/video.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <utility>

#include "harness/io/quoting.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// A program that is written to. While it lives, its early death is a failed write and not the end of us.
class Feed {
public:
    explicit Feed(const std::string& command)
        : pipe_(popen(command.c_str(), "we")),  // NOLINT(bugprone-command-processor): every word is ours or quoted
          handler_(std::signal(SIGPIPE, SIG_IGN)) {}
    Feed(const Feed&) = delete;
    Feed& operator=(const Feed&) = delete;
    ~Feed() {
        finish();
        std::signal(SIGPIPE, handler_);
    }

    bool write(const Bytes& bytes) {
        return pipe_ != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), pipe_) == bytes.size();
    }
    /// Whether it succeeded.
    bool finish() { return pipe_ != nullptr && pclose(std::exchange(pipe_, nullptr)) == 0; }

private:
    std::FILE* pipe_;
    void (*handler_)(int);
};

}  // namespace

bool is_video(const Path& path) {
    return lower_case(path.extension().string()) == ".mp4";
}

void require_ffmpeg() {
    if (!Feed("command -v ffmpeg >/dev/null").finish()) {
        throw EnvironmentError("a film needs the program ffmpeg; install it, or give --out a folder for PNG frames");
    }
}

void write_video(std::span<const Path> frames, const Path& out, Decimal fps) {
    require_ffmpeg();
    AtomicFile file(out);
    // Without the colour tags, players guess the matrix from the frame's size.
    Feed ffmpeg(fmt::format(
        "ffmpeg -loglevel error -y -f image2pipe -c:v png -framerate {} -i - "
        "-vf 'pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p' -c:v libx264 -crf 16 "
        "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -movflags +faststart -f mp4 {} >&2",
        fps.to_string(), shell_word("file:" + file.draft().string())));
    bool written = true;
    for (const Path& frame : frames) written = written && ffmpeg.write(read_file(frame));
    if (!ffmpeg.finish() || !written)
        throw EnvironmentError(fmt::format("ffmpeg could not write {}; its own message is above", out.string()));
    file.commit();
}

}  // namespace retick
