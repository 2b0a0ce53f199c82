#include "render/scene/volume.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "render/tracer/interface.hpp"
#include "sim/engine/error.hpp"
#include "sim/engine/math/rounding.hpp"

namespace retick::render {
namespace {

constexpr std::size_t entry_words = 2;
constexpr std::size_t label_words = brick_cells / sizeof(std::uint32_t);
constexpr Box one_brick = Box::of_size({brick_side, brick_side, brick_side});

static_assert(std::endian::native == std::endian::little, "labels are read as bytes of words");
static_assert(Heap::first_address >= shader::label_limit);
static_assert(static_cast<int>(CellKind::filled) == shader::kind_filled);
static_assert(static_cast<int>(CellKind::partial) == shader::kind_partial);

Int3 in_eights(Int3 size) {
    return {divide_up(size.x, brick_side), divide_up(size.y, brick_side), divide_up(size.z, brick_side)};
}

Int3 checked(Int3 size) {
    RETICK_ASSERT(!Box::of_size(size).empty(), "a volume has at least one voxel");
    if (std::max({size.x, size.y, size.z}) > Volume::longest_side) {
        throw InputError(fmt::format("{}x{}x{} voxels cannot be drawn; keep each side within {}, or use --no-frames",
                                     size.x, size.y, size.z, Volume::longest_side));
    }
    return size;
}

}  // namespace

Volume::Volume(std::shared_ptr<BrickStore> store, Int3 size)
    : store_(std::move(store)),
      size_(checked(size)),
      bricks_(in_eights(size)),
      directory_(store_->shapes.allocate(entry_words * bricks().volume())),
      slots_(bricks().volume()) {
    store_->shapes.write(directory_, std::vector<std::uint32_t>(entry_words * slots_.size()));
    Box::of_size(in_eights(bricks_)).for_each([&](Int3 group) { stale_groups_.insert(stale_groups_.end(), group); });
}

Volume::~Volume() {
    bricks().for_each([&](Int3 at) {
        release_labels(at);
        set_content(at, {}, 0);
    });
    store_->shapes.release(directory_, entry_words * slots_.size());
}

std::uint32_t Volume::label_at(Int3 cell) const {
    if (!Box::of_size(size_).contains(cell)) return 0;
    const Int3 brick = brick_holding(cell);
    const CellKind kind = slots_[index_of(brick)].kind;
    if (kind != CellKind::partial) return static_cast<std::uint32_t>(kind);
    const std::span<const std::uint32_t> shapes = store_->shapes.words();
    const int place = place_in_brick(cell);
    return shapes[shapes[entry_of(brick)] + place / 4] >> (place % 4 * 8) & 0xff;
}

CellKind Volume::kind_at(Int3 cell) const {
    return static_cast<CellKind>(label_at(cell) & 3);
}

std::span<const std::uint32_t> Volume::record_at(Int3 cell, std::size_t words) const {
    const std::uint32_t content = store_->shapes.words()[entry_of(brick_holding(cell)) + 1];
    const auto packed = store_->contents.words().subspan(content >> shader::width_code_bits);
    const int width = (1 << (content & ((1 << shader::width_code_bits) - 1))) / 2;
    const int bit = place_in_brick(cell) * width;
    const std::size_t index = packed[bit / 32] >> (bit % 32) & ((1U << width) - 1);
    return packed.subspan(brick_cells * width / 32 + index * words, words);
}

std::optional<Paint> Volume::paint_at(Int3 cell) const {
    const std::uint32_t label = label_at(cell);
    const auto kind = static_cast<CellKind>(label & 3);
    if (kind == CellKind::empty) return std::nullopt;
    return Paint{record_at(cell, 1)[0], static_cast<std::uint8_t>(kind == CellKind::partial ? label >> 2 : 0)};
}

void Volume::for_each_cell(const std::function<void(Int3)>& visit) const {
    bricks().for_each([&](Int3 at) {
        if (is_empty(at)) return;
        Box{at * brick_side, at * brick_side + one_brick.high}.for_each([&](Int3 cell) {
            if (kind_at(cell) != CellKind::empty) visit(cell);
        });
    });
}

void Volume::set_brick(Int3 at, const Brick& brick) {
    RETICK_ASSERT(bricks().contains(at), "the brick is outside the volume");
    const bool reshaped = set_shape(at, brick);
    const bool repainted = set_content(at, brick.packed_content(), brick.index_width_code());
    if (reshaped || repainted) ++store_->changed_bricks;
}

void Volume::paint(const std::function<std::optional<Paint>(Int3)>& paint_for) {
    bricks().for_each([&](Int3 at) {
        Brick brick;
        const Int3 corner = at * brick_side;
        Box{corner, corner + one_brick.high}.clipped(Box::of_size(size_)).for_each([&](Int3 cell) {
            if (const std::optional<Paint> paint = paint_for(cell)) brick.set(place_in_brick(cell), *paint);
        });
        set_brick(at, brick);
    });
}

void Volume::clear() {
    const Brick empty;
    bricks().for_each([&](Int3 at) {
        if (!is_empty(at)) set_brick(at, empty);
    });
}

void Volume::settle() {
    if (stale_groups_.empty()) return;
    Box held;
    bricks().for_each([&](Int3 at) {
        if (!is_empty(at)) held = held.joined({at, at});
    });
    occupied_ = held.empty()
                    ? Box()
                    : Box{held.low * brick_side, held.high * brick_side + one_brick.high}.clipped(Box::of_size(size_));
    for (const Int3 group : stale_groups_) label_group(group);
    stale_groups_.clear();
}

std::size_t Volume::index_of(Int3 brick) const {
    return (static_cast<std::size_t>(brick.x) * bricks_.y + brick.y) * bricks_.z + brick.z;
}

Heap::Address Volume::entry_of(Int3 brick) const {
    return static_cast<Heap::Address>(directory_ + entry_words * index_of(brick));
}

Brick::Kinds Volume::clipped_kinds(Int3 at, const Brick& brick) const {
    Brick::Kinds kinds = brick.kinds();
    const Box inside = Box::of_size(size_ - at * brick_side);
    if (inside.contains(one_brick)) return kinds;
    one_brick.for_each([&](Int3 cell) {
        if (!inside.contains(cell)) kinds[place_in_brick(cell)] = CellKind::empty;
    });
    return kinds;
}

bool Volume::set_shape(Int3 at, const Brick& brick) {
    const Brick::Kinds kinds = clipped_kinds(at, brick);
    Heap& shapes = store_->shapes;
    const bool alike = std::equal(kinds.begin() + 1, kinds.end(), kinds.begin());
    const CellKind kind = alike ? kinds[0] : CellKind::partial;
    Slot& slot = slots_[index_of(at)];
    const bool changed_kind = kind != slot.kind;
    if (changed_kind) {
        const std::uint32_t shape = kind == CellKind::partial ? shapes.allocate(label_words) : 0;
        release_labels(at);
        shapes.write(entry_of(at), {&shape, 1});
        slot.kind = kind;
        stale_groups_.insert(brick_holding(at));
    }
    if (kind != CellKind::partial) return changed_kind;
    std::array<std::uint8_t, brick_cells> labels = label_blocks(kinds);
    for (int place = 0; place < brick_cells; ++place) {
        if (kinds[place] != CellKind::partial) continue;
        labels[place] |= static_cast<std::uint8_t>(brick.form(place) << 2);
        forms_ |= std::uint64_t{1} << brick.form(place);
    }
    const auto words = std::bit_cast<std::array<std::uint32_t, label_words>>(labels);
    return shapes.write(shapes.words()[entry_of(at)], words) || changed_kind;
}

bool Volume::set_content(Int3 at, const std::vector<std::uint32_t>& words, std::uint32_t width_code) {
    Heap& contents = store_->contents;
    Slot& slot = slots_[index_of(at)];
    Heap::Address address = store_->shapes.words()[entry_of(at) + 1] >> shader::width_code_bits;
    const bool resized = words.size() != slot.content_words;
    if (resized) {
        const Heap::Address fresh = words.empty() ? 0 : contents.allocate(words.size());
        if (slot.content_words != 0) contents.release(address, slot.content_words);
        address = fresh;
        slot.content_words = static_cast<std::uint16_t>(words.size());
    }
    const std::uint32_t content = address << shader::width_code_bits | width_code;
    store_->shapes.write(entry_of(at) + 1, {&content, 1});
    return contents.write(address, words) || resized;
}

void Volume::release_labels(Int3 at) {
    if (slots_[index_of(at)].kind != CellKind::partial) return;
    store_->shapes.release(store_->shapes.words()[entry_of(at)], label_words);
}

void Volume::label_group(Int3 group) {
    const Int3 corner = group * brick_side;
    const Box members = Box{corner, corner + one_brick.high}.clipped(bricks());
    Brick::Kinds kinds{};
    members.for_each([&](Int3 at) { kinds[place_in_brick(at)] = slots_[index_of(at)].kind; });
    const auto labels = label_blocks(kinds);
    members.for_each([&](Int3 at) {
        const std::uint32_t label = labels[place_in_brick(at)];
        if (kinds[place_in_brick(at)] != CellKind::partial) store_->shapes.write(entry_of(at), {&label, 1});
    });
}

}  // namespace retick::render
