#include "render/tracer/world_buffer.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "render/tracer/tone.hpp"
#include "sim/engine/error.hpp"

namespace retick::render {
namespace {

void send_heap(Gpu& gpu, std::size_t address, Heap& heap, bool in_step, FrameStats& stats) {
    std::vector<Heap::Range> ranges = heap.take_changes();
    if (!in_step) ranges = {{0, heap.words().size()}};
    for (const Heap::Range& range : ranges) {
        const auto bytes = std::as_bytes(heap.words().subspan(range.first, range.count));
        gpu.write(shader::binding_world, address + range.first, bytes);
        stats.uploaded_bytes += std::ssize(bytes);
    }
}

}  // namespace

shader::WorldMap WorldBuffer::upload(Gpu& gpu, const std::shared_ptr<BrickStore>& store, const FrameTables& tables,
                                     std::size_t most_words, FrameStats& stats) {
    const std::array<std::span<const std::byte>, 6> parts{std::as_bytes(std::span(tone_table())),
                                                          tables.nodes,
                                                          tables.instances,
                                                          tables.mists,
                                                          tables.bunches,
                                                          tables.lamps};
    std::size_t table_words = 0;
    for (const auto& part : parts) table_words += part.size() / Gpu::word_bytes;

    // Should anything below fail, the next frame starts afresh.
    const bool is_known = std::exchange(uploaded_store_, {}).lock() == store && seen_uploads_ == store->uploads;
    const bool moved = make_room(*store, table_words, most_words);
    const bool lost = gpu.reserve(shader::binding_world, words_);
    seen_uploads_ = ++store->uploads;
    stats.uploaded_bricks = std::exchange(store->changed_bricks, 0);
    send_heap(gpu, 0, store->shapes, is_known && !lost, stats);
    send_heap(gpu, shapes_room_, store->contents, is_known && !lost && !moved, stats);
    uploaded_store_ = store;

    std::array<int, parts.size()> rows{};
    std::size_t address = shapes_room_ + contents_room_;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        rows.at(index) = static_cast<int>(address / Gpu::row_words);
        gpu.write(shader::binding_world, address, parts.at(index));
        address += parts.at(index).size() / Gpu::word_bytes;
    }
    return {.page_words = static_cast<int>(gpu.limits().page_words),
            .contents = static_cast<int>(shapes_room_),
            .tone = static_cast<int>(shapes_room_ + contents_room_),
            .nodes = rows[1],
            .instances = rows[2],
            .mists = rows[3],
            .bunches = rows[4],
            .lamps = rows[5]};
}

bool WorldBuffer::make_room(const BrickStore& store, std::size_t table_words, std::size_t most_words) {
    const std::size_t shapes = store.shapes.words().size();
    const std::size_t contents = store.contents.words().size();
    const std::size_t before = shapes_room_;
    const auto fits = [&] {
        words_ = shapes_room_ + contents_room_ + table_words;
        return shapes <= shapes_room_ && contents <= contents_room_ && words_ <= most_words;
    };
    // With an eighth to spare, a scene that grows is seldom sent again.
    for (const std::size_t eighths : {9, 8}) {
        if (fits()) break;
        shapes_room_ = Gpu::row_words * divide_up(shapes * eighths / 8, Gpu::row_words);
        contents_room_ = Gpu::row_words * divide_up(contents * eighths / 8, Gpu::row_words);
    }
    if (fits()) return shapes_room_ != before;
    constexpr std::size_t mebibyte_words = std::size_t{1} << 18;
    throw EnvironmentError(fmt::format(
        "the world has too much detail to draw on this device, which has room for {} MiB of its {} MiB; use a smaller "
        "world, another --device, or --no-frames",
        most_words / mebibyte_words, divide_up(words_, mebibyte_words)));
}

}  // namespace retick::render
