#include "sim/engine/state/history.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

namespace retick {
namespace {

constexpr std::align_val_t line_alignment{64};

void put_back(Field& field, ChunkId chunk, std::span<const std::byte> bytes) {
    const std::span<const std::byte> now = field.bytes(chunk);
    if (bytes.empty() || bytes.size() < field.info().chunk_bytes()) {
        field.fill(chunk, bytes);
    } else if (bytes.size() != now.size() || std::memcmp(bytes.data(), now.data(), now.size()) != 0) {
        field.store(chunk, bytes);
    }
}

}  // namespace

void History::Free::operator()(std::byte* memory) const {
    ::operator delete(memory, line_alignment);
}

History::Version& History::Shelf::newest(ChunkId chunk) {
    const std::size_t page = chunk / box_chunks;
    if (page >= pages.size()) pages.resize(page + 1);
    if (!pages[page]) pages[page] = std::make_unique<std::array<Version, box_chunks>>();
    return (*pages[page])[chunk % box_chunks];
}

const History::Version* History::Shelf::find(ChunkId chunk) const {
    const std::size_t page = chunk / box_chunks;
    return page < pages.size() && pages[page] ? &(*pages[page])[chunk % box_chunks] : nullptr;
}

History::Buffer History::Shelf::make(std::size_t bytes) {
    if (bytes == 0) return nullptr;
    if (bytes != chunk_bytes || spare.empty())
        return Buffer(static_cast<std::byte*>(::operator new(bytes, line_alignment)));
    Buffer buffer = std::move(spare.back());
    spare.pop_back();
    return buffer;
}

void History::Shelf::recycle(Version& version) {
    if (version.data && version.size == chunk_bytes) spare.push_back(std::move(version.data));
}

std::size_t History::record(std::size_t field, const Field& source, std::span<const ChunkId> chunks) {
    const std::scoped_lock lock(mutex_);
    Shelf& shelf = shelves_[field];
    shelf.chunk_bytes = source.info().chunk_bytes();
    const auto last_held = held_.rbegin();
    std::size_t copied = 0;
    for (std::size_t index = 0; index < chunks.size(); ++index) {
        // A tick has pushed all of this out of the cache, and a copy is too long for the processor to look beyond it.
        if (index + 2 < chunks.size()) __builtin_prefetch(shelf.find(chunks[index + 2]));
        if (index + 1 < chunks.size()) __builtin_prefetch(source.data(chunks[index + 1]));
        if (shelf.spare.size() > 1) __builtin_prefetch(shelf.spare[shelf.spare.size() - 2].get());
        const ChunkId chunk = chunks[index];
        std::span<const std::byte> bytes = source.bytes(chunk);
        if (source.is_uniform(chunk)) bytes = bytes.first(source.is_stored(chunk) ? source.record_bytes() : 0);
        Version& version = shelf.newest(chunk);
        if (!held_.empty() && version.born <= last_held->first) {
            last_held->second.push_back({static_cast<std::uint32_t>(field), chunk, std::exchange(version, {})});
        }
        if (version.size != bytes.size()) {
            shelf.recycle(version);
            version = {shelf.make(bytes.size()), bytes.size()};
        }
        version.born = open_;
        if (!bytes.empty()) std::memcpy(version.data.get(), bytes.data(), bytes.size());
        copied += bytes.size();
    }
    return copied;
}

History::Generation History::close_generation() {
    const std::scoped_lock lock(mutex_);
    held_.emplace_hint(held_.end(), open_, std::exchange(spare_list_, {}));
    return open_++;
}

void History::release(Generation generation) {
    const std::scoped_lock lock(mutex_);
    const auto found = held_.find(generation);
    const auto heir = found == held_.begin() ? held_.end() : std::prev(found);
    for (Replaced& replaced : found->second) {
        if (heir != held_.end() && replaced.version.born <= heir->first) {
            heir->second.push_back(std::move(replaced));
        } else {
            shelves_[replaced.field].recycle(replaced.version);
        }
    }
    spare_list_ = std::move(found->second);
    spare_list_.clear();
    held_.erase(found);
}

void History::add_all(Places& places) const {
    const std::scoped_lock lock(mutex_);
    for (std::size_t field = 0; field < fields(); ++field) {
        const auto& pages = shelves_[field].pages;
        for (ChunkId page = 0; page < pages.size(); ++page) {
            for (ChunkId place = 0; pages[page] && place < box_chunks; ++place) {
                if ((*pages[page])[place].born != 0) places[field].push_back(page * box_chunks + place);
            }
        }
    }
}

void History::add_differences(Generation a, Generation b, Places& places) const {
    const std::scoped_lock lock(mutex_);
    const Generation earlier = std::min(a, b);
    // What the earlier one sees and the later does not belongs to a generation from the one up to before the other.
    for (auto held = held_.find(earlier); held->first != std::max(a, b); ++held) {
        for (const Replaced& replaced : held->second) {
            if (replaced.version.born <= earlier) places[replaced.field].push_back(replaced.chunk);
        }
    }
}

void History::restore(Generation generation, Places places, State& target) const {
    const std::scoped_lock lock(mutex_);
    // The chunks that have been replaced since stay in `places`, and are looked for in the later generations.
    std::size_t missing = 0;
    for (std::size_t field = 0; field < fields(); ++field) {
        std::vector<ChunkId>& chunks = places[field];
        std::ranges::stable_sort(chunks);
        chunks.erase(std::unique(chunks.begin(), chunks.end()), chunks.end());
        std::vector<ChunkId> replaced;
        for (const ChunkId chunk : chunks) {
            const Version* version = shelves_[field].find(chunk);
            if (version == nullptr) {
                put_back(target[field], chunk, {});
            } else if (version->born <= generation) {
                put_back(target[field], chunk, {version->data.get(), version->size});
            } else {
                replaced.push_back(chunk);
            }
        }
        chunks = std::move(replaced);
        missing += chunks.size();
    }
    for (auto held = held_.find(generation); missing > 0; ++held) {
        RETICK_ASSERT(held != held_.end(), "a version that a snapshot sees has been lost");
        for (const auto& [field, chunk, version] : held->second) {
            if (version.born > generation || !std::ranges::binary_search(places[field], chunk)) continue;
            put_back(target[field], chunk, {version.data.get(), version.size});
            --missing;
        }
    }
}

}  // namespace retick
