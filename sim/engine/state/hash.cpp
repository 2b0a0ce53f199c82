#include "sim/engine/state/hash.hpp"

#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>  // redirects XXH3_64bits
#else
#include <xxhash.h>
#endif

#include <algorithm>
#include <bit>

#include "sim/engine/math/modular.hpp"

namespace retick {
namespace {

/// Less than this is hashed sooner than another thread can be woken for it.
constexpr std::size_t bytes_per_task = std::size_t{256} << 10;
constexpr std::uint32_t footprints_max = 1U << 15;

/// The second mix keeps equal edits in two places from cancelling in a sum.
std::uint64_t chunk_digest_of(std::uint64_t content, std::uint64_t field_key, ChunkId chunk) {
    return modular::reduce(mix(content ^ mix(field_key + chunk)));
}

/// A sum of products modulo the prime. It is reduced once at the end, as reducing each term is a large part of what
/// a chunk costs beyond XXH3.
class ProductSum {
public:
    void add(std::uint64_t a, std::uint64_t b) {
        const UInt128 product = UInt128{a} * b;
        low_ += static_cast<std::uint64_t>(product);
        high_ += static_cast<std::uint64_t>(product >> 64);
    }
    /// 2^64 is `gap` modulo the prime.
    std::uint64_t reduced() const { return static_cast<std::uint64_t>((low_ + high_ * modular::gap) % modular::prime); }

private:
    UInt128 low_ = 0;
    UInt128 high_ = 0;
};

/// `Region::of(layout, chunk).number()`, with a short cut for tiles, each of which has a region of its own.
std::uint64_t region_number(const Layout& layout, ChunkId chunk) {
    if (layout.kind() != FieldKind::grid2) return Region::of(layout, chunk).number();
    const std::uint32_t across = layout.tiles().x;
    const std::uint32_t row = chunk / across % layout.tiles().y;
    return Region{Region::Kind::footprint, chunk % across * layout.cell_size(), row * layout.cell_size()}.number();
}

}  // namespace

std::uint64_t digest_bytes(std::span<const std::byte> bytes) {
    return XXH3_64bits(bytes.data(), bytes.size());
}

Region Region::of(const Layout& layout, ChunkId chunk) {
    if (layout.is_grid()) {
        const Int3 voxel = layout.origin(chunk) * layout.cell_size();
        return {Kind::footprint, static_cast<std::uint32_t>(voxel.x / tile_side),
                static_cast<std::uint32_t>(voxel.y / tile_side)};
    }
    if (layout.kind() == FieldKind::global) return {};
    if (layout.kind() == FieldKind::array)
        return {Kind::elements, chunk * layout.slots(), static_cast<std::uint32_t>(std::countr_zero(layout.slots()))};
    return {layout.kind() == FieldKind::table ? Kind::block : Kind::blob, chunk};
}

std::optional<Region> differing_region(const StateSums& a, const StateSums& b) {
    const auto difference = [](std::uint64_t x, std::uint64_t y) {
        return modular::subtract(modular::reduce(x), modular::reduce(y));
    };
    const std::uint64_t number = modular::divide(difference(a.placed, b.placed), difference(a.hash, b.hash));
    // With several regions the ratio is a random number, and fewer than one in 10^9 of those is a region's.
    const std::uint64_t kind = number >> 44;
    if (kind < 1 || kind > static_cast<std::uint64_t>(Region::Kind::elements)) return std::nullopt;
    const Region region{static_cast<Region::Kind>(kind), static_cast<std::uint32_t>(number % Layout::id_limit),
                        static_cast<std::uint32_t>(number >> 28 & 0xffff)};
    if (region.kind == Region::Kind::elements) {
        const bool is_a_chunk =
            region.y < std::uint32_t{std::bit_width(Layout::id_limit)} && region.x % (1U << region.y) == 0;
        return is_a_chunk ? std::optional(region) : std::nullopt;
    }
    const bool real = region.kind == Region::Kind::footprint
                          ? std::max(region.x, region.y) < footprints_max
                          : region.y == 0 && (region.kind != Region::Kind::globals || region.x == 0);
    return real ? std::optional(region) : std::nullopt;
}

StateHash::StateHash(const State& state) : state_(&state), fields_(state.size()) {
    for (std::size_t index = 0; index < state.size(); ++index) {
        fields_[index].key = name_key(state[index].info().name);
        fields_[index].default_content = digest_bytes(state[index].bytes(~ChunkId{0}));
    }
}

StateSums StateHash::update(const ParallelFor& parallel_for, const KnownDigests& known_digests) {
    for (std::size_t index = 0; index < fields_.size(); ++index) {
        const Field& field = (*state_)[index];
        field.collect_changes(fields_[index].cursor, changed_);
        if (changed_.empty()) continue;
        digest_contents(field, known_digests ? known_digests(field) : std::span<const std::uint64_t>(), parallel_for);
        commit(field, fields_[index]);
    }
    return sums_;
}

void StateHash::digest_contents(const Field& field, std::span<const std::uint64_t> known,
                                const ParallelFor& parallel_for) {
    contents_.resize(changed_.size());
    const auto digest_range = [&](std::size_t first, std::size_t end) {
        // Uniform chunks of one value share their memory, and come in long runs.
        const std::byte* last_data = nullptr;
        for (std::size_t index = first; index < end; ++index) {
            if (!known.empty() && known[changed_[index]] != 0) {
                contents_[index] = known[changed_[index]];
                last_data = nullptr;
                continue;
            }
            const std::span<const std::byte> bytes = field.bytes(changed_[index]);
            contents_[index] = bytes.data() == last_data ? contents_[index - 1] : digest_bytes(bytes);
            last_data = bytes.data();
        }
    };
    const std::size_t per_task =
        divide_up(bytes_per_task, std::max<std::size_t>(field.info().chunk_bytes(), leaf_cells));
    if (!parallel_for || changed_.size() < 2 * per_task) {
        digest_range(0, changed_.size());
        return;
    }
    parallel_for(divide_up(changed_.size(), per_task), [&](std::size_t task) {
        digest_range(task * per_task, std::min(changed_.size(), (task + 1) * per_task));
    });
}

void StateHash::commit(const Field& field, FieldSums& sums) {
    // The leaves of a box share a region, unless the cells are coarse, and it takes divisions to find it.
    const bool region_by_box = field.layout().kind() == FieldKind::grid3 && field.layout().cell_size() == 1;
    const std::size_t chunk_bytes = field.info().chunk_bytes();
    std::uint64_t field_change = 0;
    ProductSum placed_change;
    for (std::size_t index = 0; index < changed_.size();) {
        const ChunkId first = changed_[index];
        const std::size_t box_index = first / box_chunks;
        if (box_index >= sums.boxes.size()) sums.boxes.resize(box_index + 1);
        if (!sums.boxes[box_index]) sums.boxes[box_index] = std::make_unique<BoxSums>();
        BoxSums& box = *sums.boxes[box_index];

        std::uint64_t change = 0;
        do {
            const ChunkId chunk = changed_[index];
            const std::uint64_t content = contents_[index++];
            const std::uint64_t digest =
                content == sums.default_content ? 0 : chunk_digest_of(content, sums.key, chunk);
            change =
                modular::add(change, modular::subtract(digest, std::exchange(box.digests[chunk % box_chunks], digest)));
            bytes_hashed_ += chunk_bytes != 0 ? chunk_bytes : field.bytes(chunk).size();
        } while (region_by_box && index < changed_.size() && changed_[index] / box_chunks == box_index);

        box.sum = modular::add(box.sum, change);
        field_change = modular::add(field_change, change);
        placed_change.add(change, region_number(field.layout(), first));
    }
    sums_.placed = modular::add(sums_.placed, placed_change.reduced());
    sums.sum = modular::add(sums.sum, field_change);
    sums_.hash = modular::add(sums_.hash, field_change);
}

std::vector<StateHash::Node> StateHash::boxes(std::size_t field) const {
    std::vector<Node> nodes;
    const auto& all = fields_[field].boxes;
    for (std::uint32_t box = 0; box < all.size(); ++box) {
        if (all[box] && all[box]->sum != 0) nodes.push_back({box, all[box]->sum});
    }
    return nodes;
}

std::vector<StateHash::Node> StateHash::chunks(std::size_t field, std::uint32_t box) const {
    std::vector<Node> nodes;
    if (box >= fields_[field].boxes.size()) return nodes;
    for (ChunkId chunk = box * box_chunks; chunk < (box + 1) * box_chunks; ++chunk) {
        if (const std::uint64_t digest = chunk_digest(field, chunk); digest != 0) nodes.push_back({chunk, digest});
    }
    return nodes;
}

std::uint64_t StateHash::chunk_digest(std::size_t field, ChunkId chunk) const {
    const auto& all = fields_[field].boxes;
    const std::size_t box = chunk / box_chunks;
    return box < all.size() && all[box] ? all[box]->digests[chunk % box_chunks] : 0;
}

LooseHash::LooseHash(std::span<const FieldInfo> fields) {
    for (const FieldInfo& info : fields)
        fields_.push_back({info.layout, name_key(info.name), digest_bytes(std::vector<std::byte>(info.chunk_bytes()))});
}

void LooseHash::clear() {
    sums_ = {};
    for (FieldSum& field : fields_) field.sum = 0;
}

void LooseHash::add(std::size_t field, ChunkId chunk, std::span<const std::byte> bytes) {
    FieldSum& to = fields_[field];
    const std::uint64_t content = digest_bytes(bytes);
    if (content == to.default_content) return;
    const std::uint64_t digest = chunk_digest_of(content, to.key, chunk);
    to.sum = modular::add(to.sum, digest);
    sums_.hash = modular::add(sums_.hash, digest);
    sums_.placed = modular::add(sums_.placed, modular::multiply(digest, region_number(to.layout, chunk)));
}

}  // namespace retick
