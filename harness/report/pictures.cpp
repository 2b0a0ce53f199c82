#include "harness/report/pictures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "harness/io/quoting.hpp"
#include "harness/report/changed_areas.hpp"
#include "harness/report/page.hpp"
#include "render/image.hpp"

namespace retick {
namespace {

/// A frame's `expected`, `actual` or `difference`.
struct ComparedImage {
    std::string_view kind;
    std::vector<std::byte> png;
    Image image;
    /// Why it cannot be shown. Empty when it can.
    std::string problem;

    bool is_there() const { return problem.empty(); }
};

ComparedImage read_picture(const Path& folder, const Json& frame, std::string_view kind) {
    if (frame[kind].is_null()) return {.kind = kind, .problem = "is missing from its shard's folder"};
    const Path path = folder / Path(frame[kind].text()).filename();
    std::error_code absent;
    if (!std::filesystem::exists(path, absent)) return {.kind = kind, .problem = "is missing from " + folder.string()};
    try {
        ComparedImage picture{.kind = kind, .png = read_file(path)};
        picture.image = decode_png(picture.png);
        return picture;
    } catch (const InputError& error) {
        return {.kind = kind, .problem = fmt::format("cannot be used, as {}: {}", path.string(), error.what())};
    }
}

std::string size_text(std::int64_t width, std::int64_t height) {
    return fmt::format("{}×{}", width, height);
}

std::string size_text(const Json& size) {
    const std::vector<Json> sides = size.items();
    return size_text(sides.at(0).integer(), sides.at(1).integer());
}

std::string layer(const ComparedImage& picture) {
    return fmt::format(
        R"(<div class="layer {0}"><img alt="{0}" width="{1}" height="{2}" src="data:image/png;base64,{3}"></div>)",
        picture.kind, picture.image.width, picture.image.height, base64(picture.png));
}

/// A picture by itself, at the scale at which one of `widest` pixels fills its place.
std::string lone_picture(const ComparedImage& picture, int widest) {
    if (!picture.is_there()) {
        return fmt::format(R"(<p class="missing">The {} picture {}</p>)", picture.kind, xml_text(picture.problem));
    }
    return fmt::format(
        R"(<figure><figcaption>{}, {}</figcaption><div class="picture" style="width:{:.4f}%">{}</div></figure>)",
        picture.kind, size_text(picture.image.width, picture.image.height), 100.0 * picture.image.width / widest,
        layer(picture));
}

/// For the element that lays out pictures of up to this size. A narrow one must not be enlarged to many screens'
/// height.
std::string frames_style(int width, int height) {
    constexpr int enlarged_height_max = 720;
    return fmt::format("--width:{}px;--factor-max:{}", width, std::max(1, enlarged_height_max / height));
}

std::string side_by_side(std::span<const ComparedImage> pictures) {
    int widest = 1;
    int tallest = 1;
    for (const ComparedImage& picture : pictures) {
        widest = std::max(widest, picture.image.width);
        tallest = std::max(tallest, picture.image.height);
    }
    std::string figures;
    for (const ComparedImage& picture : pictures) figures += lone_picture(picture, widest);
    return fmt::format(R"(<div class="frames" style="{}">{}</div>)", frames_style(widest, tallest), figures);
}

std::string slider_and_zoom(const ComparedImage& expected, const ComparedImage& actual,
                            const ComparedImage& difference) {
    const Image& map = difference.image;
    std::string rings;
    std::string buttons;
    for (const ChangedArea& area : changed_areas(map)) {
        rings += fmt::format(R"(<i class="ring" style="inset:{:.4f}% {:.4f}% {:.4f}% {:.4f}%"></i>)",
                             100.0 * area.top / map.height, 100.0 * (map.width - 1 - area.right) / map.width,
                             100.0 * (map.height - 1 - area.bottom) / map.height, 100.0 * area.left / map.width);
        buttons += fmt::format(R"(<button data-x="{}" data-y="{}">{} at column {}, row {}: {}</button>)", area.peak_x,
                               area.peak_y, size_text(area.width(), area.height()), area.left, area.top,
                               counted(area.pixels, "pixel"));
    }
    return fmt::format(
        R"(<div class="comparison"><div class="frames" style="{}"><figure class="compare">)"
        R"(<figcaption><span>◂ expected</span><span>actual ▸</span></figcaption><div class="picture stack">{}{}</div>)"
        R"(<div class="controls"><input type="range" min="0" max="100" value="50" autocomplete="off" )"
        R"(aria-label="Share of the width that shows the expected frame">)"
        R"(<button class="blink" aria-pressed="false">Blink</button></div></figure>)"
        R"(<figure><figcaption>difference, from red (slight) to yellow</figcaption><div class="picture">{}{}</div>)"
        R"(<div class="areas" role="group" aria-label="Changed areas">{}</div></figure></div></div>)",
        frames_style(map.width, map.height), layer(actual), layer(expected), layer(difference), rings, buttons);
}

bool have_one_size(const ComparedImage& a, const ComparedImage& b) {
    return a.is_there() && b.is_there() && a.image.width == b.image.width && a.image.height == b.image.height;
}

std::string frame_comparison(const Path& folder, const Json& frame) {
    const auto headed = [&](const std::string& how, const std::string& body) {
        return fmt::format("<h3>{} {}</h3>{}", xml_text(frame["name"].text()), how, body);
    };
    std::vector<ComparedImage> pictures{read_picture(folder, frame, "actual")};
    if (frame["expected_size"].is_null()) return headed("has no golden that can be read", side_by_side(pictures));

    pictures.insert(pictures.begin(), read_picture(folder, frame, "expected"));
    if (frame["pixels"].is_null()) {
        return headed(
            fmt::format("is {}, and its golden {}", size_text(frame["size"]), size_text(frame["expected_size"])),
            side_by_side(pictures));
    }

    pictures.push_back(read_picture(folder, frame, "difference"));
    const std::string how = "differs in " + counted(frame["pixels"].integer(), "pixel");
    const ComparedImage& expected = pictures[0];
    const ComparedImage& actual = pictures[1];
    ComparedImage& difference = pictures[2];
    if (!have_one_size(expected, actual)) return headed(how, side_by_side(pictures));
    if (!have_one_size(difference, actual)) {
        difference.image = compare_images(expected.image, actual.image).map;
        difference.png = encode_png(difference.image);
    }
    return headed(how, slider_and_zoom(expected, actual, difference));
}

}  // namespace

std::string frame_comparisons(const Path& folder, const CheckResult& result) {
    std::string html;
    for (const Json& frame : result.differing_frames.items()) html += frame_comparison(folder, frame);
    return html;
}

}  // namespace retick
