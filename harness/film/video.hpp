#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/io/files.hpp"

namespace retick {

inline constexpr Decimal fps_min = Decimal::ratio(1, 100);
inline constexpr Decimal fps_max = 1000;

/// Whether a path ends in .mp4.
bool is_video(const Path& path);

/// Throws InputError when `out` is named as a picture, a film or the like, and ends in none of these extensions.
void require_format(const Path& out, const std::vector<std::string>& extensions);

/// Throws EnvironmentError unless ffmpeg can be run.
void require_ffmpeg();

/// Encodes PNG files as H.264, one frame each, through ffmpeg. An odd width or height is padded by a pixel.
/// `sound` is a WAV file, or empty for a silent film.
void write_video(std::span<const Path> frames, const Path& out, Decimal fps, const Path& sound);

}  // namespace retick
