#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>

#include "sim/engine/state/hash.hpp"
#include "sim/engine/state/snapshot.hpp"

namespace retick {
namespace {

/// A field of random values, in which the same run of chunks changes again and again.
class ChangingField {
public:
    /// Tiles of 4 KiB, or leaves of 512 bytes.
    ChangingField(FieldKind kind, std::int64_t changing)
        : field_(
              &state_.add({.name = "bench.cells",
                           .layout = Layout(kind, kind == FieldKind::grid2 ? Int3{2048, 2048, 1} : Int3{256, 256, 128}),
                           .columns = {{.bytes = static_cast<std::uint8_t>(kind == FieldKind::grid2 ? 4 : 1)}}})),
          changing_(static_cast<ChunkId>(changing)) {
        for (ChunkId chunk = 0; chunk < field_->layout().chunk_limit(); ++chunk) {
            for (std::byte& byte : std::span(field_->edit(chunk), chunk_bytes())) byte = next_byte();
        }
    }

    State& state() { return state_; }
    std::size_t chunk_bytes() const { return field_->info().chunk_bytes(); }

    /// Writes to every cache line, as a system would have done, and returns the changed chunks.
    const std::vector<std::span<std::byte>>& change() {
        changed_.clear();
        for (ChunkId chunk = 0; chunk < changing_; ++chunk) {
            const std::span<std::byte> bytes = changed_.emplace_back(field_->edit(chunk), chunk_bytes());
            for (std::size_t at = 0; at < bytes.size(); at += 64) bytes[at] = next_byte();
        }
        return changed_;
    }

private:
    std::byte next_byte() { return static_cast<std::byte>(mix(++writes_)); }

    State state_;
    Field* field_;
    ChunkId changing_;
    std::uint64_t writes_ = 0;
    std::vector<std::span<std::byte>> changed_;
};

/// Times both in turns, each after a fresh change, so that they meet the same caches and the same noise.
template <class Ours, class Bare>
void compare(benchmark::State& run, ChangingField& field, Ours ours, Bare bare) {
    const auto seconds = [&](auto& work) {
        const auto& changed = field.change();
        const auto start = std::chrono::steady_clock::now();
        work(changed);
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    seconds(ours);
    double ours_s = 0;
    double bare_s = 0;
    for ([[maybe_unused]] const auto iteration : run) {
        bare_s += seconds(bare);
        ours_s += seconds(ours);
    }
    run.counters["ratio"] = ours_s / bare_s;
    run.counters["ns_per_chunk"] = ours_s * 1e9 / static_cast<double>(run.iterations() * run.range());
}

void hash_against_xxh3(benchmark::State& run, FieldKind kind) {
    ChangingField field(kind, run.range());
    StateHash hash(field.state());
    compare(
        run, field, [&](const auto& /*changed*/) { benchmark::DoNotOptimize(hash.update()); },
        [](const auto& changed) {
            for (const std::span<std::byte> bytes : changed) benchmark::DoNotOptimize(digest_bytes(bytes));
        });
}

void snapshot_against_memcpy(benchmark::State& run, FieldKind kind) {
    ChangingField field(kind, run.range());
    Snapshots snapshots(field.state());
    // Each side keeps its last copy while it makes the next, as a rollback would.
    Snapshot kept;
    std::vector<std::byte> copy(run.range() * field.chunk_bytes());
    std::vector<std::byte> kept_copy(copy.size());
    compare(
        run, field, [&](const auto& /*changed*/) { kept = snapshots.take(0); },
        [&](const auto& changed) {
            std::byte* end = copy.data();
            for (const std::span<std::byte> bytes : changed) end = std::ranges::copy(bytes, end).out;
            benchmark::DoNotOptimize(end);
            copy.swap(kept_copy);
        });
}

BENCHMARK_CAPTURE(hash_against_xxh3, tiles, FieldKind::grid2)->Arg(16)->Arg(1024);
BENCHMARK_CAPTURE(hash_against_xxh3, leaves, FieldKind::grid3)->Arg(16)->Arg(1024);
BENCHMARK_CAPTURE(snapshot_against_memcpy, tiles, FieldKind::grid2)->Arg(16)->Arg(1024);
BENCHMARK_CAPTURE(snapshot_against_memcpy, leaves, FieldKind::grid3)->Arg(16)->Arg(1024);

}  // namespace
}  // namespace retick
