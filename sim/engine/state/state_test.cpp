#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <xxhash.h>

#include "sim/engine/state/diff.hpp"
#include "sim/engine/state/fresh_digests.hpp"
#include "sim/engine/state/global.hpp"
#include "sim/engine/state/grid.hpp"
#include "sim/engine/state/snapshot.hpp"
#include "sim/engine/state/table.hpp"

namespace retick {
namespace {

constexpr Grid3<std::uint16_t> rock{"test.rock"};
constexpr Grid2<std::int32_t> pond{"test.pond"};
constexpr Table<Int3> birds{"test.birds"};
constexpr Global<std::int64_t> wind{"test.wind"};
constexpr Blob<std::uint8_t> notes{"test.notes"};
constexpr Int3 extent{70, 40, 20};

/// Each number is the seed of one random edit.
using Edits = std::vector<std::uint32_t>;

/// A state with a field of each kind.
struct Store {
    explicit Store(const Edits& edits = {}) {
        add(rock, extent);
        add(pond, {extent.x, extent.y, 2});
        add(birds);
        add(wind);
        add(notes);
        apply(edits);
    }

    template <class Declaration>
    void add(const Declaration& field, Int3 size = {}) {
        state.add({.name = std::string(field.name),
                   .layout = Layout(Declaration::kind, size),
                   .columns = detail::columns_of<typename Declaration::Record>()});
    }
    template <class Declaration>
    typename Declaration::Writer write(const Declaration& field) {
        return typename Declaration::Writer(*state.find(field));
    }
    StateSums from_scratch() const { return StateHash(state).update(); }

    void apply(const Edits& edits) {
        for (const std::uint32_t seed : edits) edit(Random(seed, "edit"));
    }
    /// Values are few, so that chunks often return to the default or to what they were.
    void edit(Random random) {
        const Int3 at{random.with(1).below(extent.x), random.with(2).below(extent.y), random.with(3).below(extent.z)};
        const auto value = random.with(4).below<std::uint8_t>(3);
        const auto row = random.with(5).below(write(birds).last_id() + 1);
        switch (random.below(9)) {
            case 0: return write(rock).set(at, value);
            case 1: return write(rock).fill(Box{at, at}.grown(random.with(5).below(14)), value);
            case 2: return write(pond).set(at.x, at.y, -value, at.z % 2);
            case 3: return write(pond).compact(write(pond).layout().tile_of(at.x, at.y));
            case 4: return write(birds).erase(row);
            case 5: return write(wind).set(value);
            case 6: return write(notes).set(at.z % 3 * 3000, std::vector<std::uint8_t>(at.x % 3, value));
            case 7: return write(birds).find(row) != nullptr ? write(birds).set(row, at) : void();
            default:
                for (int count = 0; count < at.y; ++count) write(birds).insert(at);
        }
    }

    State state;
};

std::map<std::pair<std::size_t, ChunkId>, std::vector<std::byte>> content_of(const State& state) {
    std::map<std::pair<std::size_t, ChunkId>, std::vector<std::byte>> content;
    for (std::size_t field = 0; field < state.size(); ++field) {
        for (const ChunkId chunk : state[field].stored_chunks()) {
            const std::span<const std::byte> bytes = state[field].bytes(chunk);
            content[{field, chunk}].assign(bytes.begin(), bytes.end());
        }
    }
    return content;
}

/// Checks a property of a history, which is batches of edits. The seed is fixed, and a failure is shrunk.
void for_all_histories(const std::function<void(const std::vector<Edits>&)>& property) {
    const rc::detail::TestParams parameters{.seed = 1, .maxSuccess = 40, .maxSize = 16};
    const auto run = [&] {
        property(*rc::gen::container<std::vector<Edits>>(
            rc::gen::container<Edits>(rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>()))));
    };
    const auto result = rc::detail::checkTestable(run, rc::detail::TestMetadata{}, parameters);
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

TEST(StateHash, IncrementalEqualsFromScratch) {
    for_all_histories([](const std::vector<Edits>& history) {
        Store store;
        StateHash hash(store.state);
        for (const Edits& edits : history) {
            store.apply(edits);
            RC_ASSERT(hash.update() == store.from_scratch());
        }
    });
}

TEST(StateHash, IgnoresStorageHistoryAndFieldsOfDefaults) {
    for_all_histories([](const std::vector<Edits>& history) {
        Store store;
        for (const Edits& edits : history) store.apply(edits);
        // The copy has no tiles, stores even its zeros, and has one more field.
        Store copy;
        constexpr Grid3<std::uint8_t> extra{"test.zeros"};
        copy.add(extra, extent);
        copy.write(extra).edit(0);
        for (const auto& [place, bytes] : content_of(store.state)) copy.state[place.first].store(place.second, bytes);
        copy.write(rock).layout().for_each_chunk(Box::of_size(extent),
                                                 [&](ChunkId leaf) { copy.write(rock).edit(leaf); });
        copy.write(pond).edit(1);
        RC_ASSERT(copy.from_scratch() == store.from_scratch());
    });
}

TEST(Snapshots, AnyOfSeveralRestoresItsHashHereOrElsewhere) {
    for_all_histories([](const std::vector<Edits>& history) {
        Store store;
        StateHash hash(store.state);
        Snapshots snapshots(store.state);
        std::vector<std::pair<Snapshot, StateSums>> taken;
        for (const Edits& edits : history) {
            store.apply(edits);
            taken.emplace_back(snapshots.take(0), hash.update());
            store.apply({static_cast<std::uint32_t>(taken.size())});
            const auto& [snapshot, sums] = taken[edits.empty() ? 0 : edits[0] % taken.size()];
            snapshots.restore(snapshot);
            RC_ASSERT(hash.update() == sums);
        }
        Store other({1, 2, 3});
        Snapshots others(other.state);
        for (const auto& [snapshot, sums] : taken) {
            others.restore(snapshot);
            RC_ASSERT(other.from_scratch() == sums);
        }
    });
}

TEST(Snapshots, SomeSurviveTheLossOfOthersAndOfTheirState) {
    for_all_histories([](const std::vector<Edits>& history) {
        std::vector<std::pair<Snapshot, StateSums>> kept;
        Store other;
        Snapshots others(other.state);
        {
            Store store;
            Snapshots snapshots(store.state);
            for (const Edits& edits : history) {
                store.apply(edits);
                kept.emplace_back(snapshots.take(0), store.from_scratch());
                const std::uint32_t choice = edits.empty() ? 0 : edits.back();
                const auto chosen = kept.begin() + static_cast<std::ptrdiff_t>(choice / 4 % kept.size());
                other.apply(edits);
                (choice % 4 == 0 ? snapshots : others).restore(chosen->first);
                RC_ASSERT((choice % 4 == 0 ? store : other).from_scratch() == chosen->second);
                if (choice % 3 != 0) kept.erase(chosen);
            }
        }
        for (; !kept.empty(); kept.erase(kept.begin() + std::ssize(kept) / 2)) {
            others.restore(kept[kept.size() / 2].first);
            RC_ASSERT(other.from_scratch() == kept[kept.size() / 2].second);
        }
    });
}

TEST(Snapshots, ARestoreStampsOnlyWhatDiffers) {
    Store store({1, 2, 3, 4, 5, 6, 7, 8, 9});
    Store other;
    Snapshots snapshots(store.state);
    Snapshots others(other.state);
    others.restore(snapshots.take(0));
    StateHash hash(other.state);
    hash.update();
    const std::uint64_t hashed = hash.bytes_hashed();
    store.write(pond).set(1, 1, 77);
    others.restore(snapshots.take(1));
    EXPECT_EQ(hash.update(), store.from_scratch());
    EXPECT_EQ(hash.bytes_hashed(), hashed + 4096);
}

TEST(FreshDigests, AreTrustedUntilTheNextWrite) {
    Store store;
    StateHash hash(store.state);
    FreshDigests fresh;
    const Field& field = *store.state.find(pond);
    const auto update = [&] { return hash.update({}, [&](const Field& asked) { return fresh.known_of(asked); }); };
    store.write(pond).set(1, 1, 77);
    fresh.of(field)[0] = 1;
    EXPECT_NE(update(), store.from_scratch()) << "a wrong digest shows that it is used";

    store.write(pond).set(1, 1, 78);
    fresh.of(field)[0] = digest_bytes(field.bytes(0));
    EXPECT_EQ(update(), store.from_scratch());
    store.write(pond).set(1, 1, 79);
    fresh.of(field)[0] = digest_bytes(field.bytes(0));
    store.write(pond).set(1, 1, 80);
    EXPECT_EQ(update(), store.from_scratch());
}

TEST(StateHash, CostsWhatChangedAsDoSnapshots) {
    Store store({1, 2, 3, 4, 5, 6, 7, 8, 9});
    StateHash hash(store.state);
    Snapshots snapshots(store.state);
    const auto cost = [&] {
        hash.update();
        snapshots.take(0);
        return std::pair(hash.bytes_hashed(), snapshots.bytes_copied());
    };
    const auto [hashed, copied] = cost();
    store.write(pond).set(1, 1, 77);
    EXPECT_EQ(cost(), std::pair(hashed + 4096, copied + 4096));
}

TEST(StateHash, HasAPinnedValue) {
    Store store;
    store.write(rock).set({9, 2, 3}, 0x0102);
    store.write(wind).set(-2);

    const auto digest = [](std::string_view name, ChunkId chunk, const std::vector<std::uint8_t>& bytes) {
        return UInt128{mix(XXH3_64bits(bytes.data(), bytes.size()) ^ mix(name_key(name) + chunk))};
    };
    std::vector<std::uint8_t> leaf(1024);
    leaf[166] = 0x02;  // x = 1, y = 2 and z = 3 make cell 83
    leaf[167] = 0x01;
    const UInt128 of_rock = digest("test.rock", 16, leaf);
    const UInt128 of_wind = digest("test.wind", 0, {0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff});
    const std::uint64_t prime = 18'446'744'073'709'551'557U;
    EXPECT_EQ(store.from_scratch().hash, static_cast<std::uint64_t>((of_rock + of_wind) % prime));
    EXPECT_EQ(store.from_scratch().placed, static_cast<std::uint64_t>(((of_rock << 45) + (of_wind << 44)) % prime));
    EXPECT_EQ(store.from_scratch().hash, 0x40bdcd18804d42a5) << "a new value needs a new hash_version";
}

TEST(StateHash, EqualEditsInTwoPlacesNeitherCancelNorCommute) {
    std::set<std::uint64_t> hashes;
    for (std::uint16_t first = 0; first < 8; ++first) {
        for (std::uint16_t second = 0; second < 8; ++second) {
            Store store;
            store.write(rock).set({0, 0, 0}, first);
            store.write(rock).set({8, 0, 0}, second);
            hashes.insert(store.from_scratch().hash);
        }
    }
    EXPECT_EQ(hashes.size(), 64);
}

TEST(StateHash, NamesOneDifferingRegionAndRefusesTwo) {
    using Kind = Region::Kind;
    const std::vector<std::pair<Region, std::function<void(Store&)>>> changes{
        {{Kind::footprint, 2, 1},
         [](Store& store) {
             store.write(rock).set({69, 33, 19}, 9);
             store.write(pond).set(64, 39, 9, 1);
         }},
        {{Kind::footprint, 0, 0}, [](Store& store) { store.write(pond).set(31, 31, 9); }},
        {{Kind::block, 0}, [](Store& store) { store.write(birds).edit(1).x = -9; }},
        {{Kind::blob, 77}, [](Store& store) { store.write(notes).set(77, std::vector<std::uint8_t>{0}); }},
        {{Kind::globals}, [](Store& store) { store.write(wind).set(9); }},
    };
    for (std::uint16_t trial = 0; trial < 100; ++trial) {
        Store store;
        store.write(birds).insert({});
        store.write(rock).set({1, 1, 1}, trial);
        store.write(wind).set(10 + trial);
        const StateSums before = store.from_scratch();
        EXPECT_EQ(differing_region(before, before), std::nullopt);
        changes[trial % 5].second(store);
        EXPECT_EQ(differing_region(before, store.from_scratch()), changes[trial % 5].first);
        changes[(trial + 1 + trial / 5 % 4) % 5].second(store);
        EXPECT_EQ(differing_region(before, store.from_scratch()), std::nullopt);
    }
}

TEST(StateHash, PlacesCoarseCellsByTheirVoxels) {
    for (const FieldKind kind : {FieldKind::grid2, FieldKind::grid3}) {
        State state;
        Field& field = state.add({.name = "test.smoke", .layout = Layout(kind, {70, 70, 2}, 4), .columns = {{}}});
        *field.edit(field.layout().locate({64, 32, 1}).value().chunk) = std::byte{1};
        EXPECT_EQ(differing_region({}, StateHash(state).update()), (Region{Region::Kind::footprint, 8, 4}));
    }
}

TEST(Diff, NamesTheExactCell) {
    for_all_histories([](const std::vector<Edits>& history) {
        Store ours;
        Store theirs;
        for (Store* store : {&ours, &theirs}) {
            for (const Edits& edits : history) store->apply(edits);
            store->write(birds).insert({});
        }
        const Int3 at = *rc::gen::build<Int3>(rc::gen::set(&Int3::x, rc::gen::element(0, 31, 32, 69)),
                                              rc::gen::set(&Int3::y, rc::gen::element(7, 8, 39)));
        const RowId row = theirs.write(birds).last_id();
        theirs.write(birds).edit(row).y = 9;
        theirs.write(notes).set(5, std::vector<std::uint8_t>{9});
        theirs.write(pond).set(at.x, at.y, 9, 1);
        theirs.write(rock).set({at.x, at.y, 19}, 9);
        theirs.write(wind).set(9);
        StateHash our_hash(ours.state);
        StateHash their_hash(theirs.state);
        RC_ASSERT(!(our_hash.update() == their_hash.update()));
        std::vector<Place> places;
        for (const FieldDifference& field : diff(our_hash, their_hash, 10)) {
            RC_ASSERT(field.cells.size() == 1U && field.cells[0].theirs == 9 && field.cells[0].ours != 9);
            RC_ASSERT(field.cells[0].column.name == (places.empty() ? "y" : "value"));
            places.push_back(field.cells[0].at);
        }
        RC_ASSERT(places == std::vector<Place>({{row}, {5, 0}, {at.x, at.y, 1}, {at.x, at.y, 19}, {}}));
    });
}

TEST(Field, CursorsAreIndependent) {
    Store store;
    Field& field = *store.state.find(rock);
    std::array<Cursor, 3> cursors{};
    std::array<std::set<ChunkId>, 3> unseen;
    for (int round = 0; round < 3000; ++round) {
        const ChunkId chunk = Random(round, "chunk").below(40);
        field.edit(chunk);
        for (std::size_t reader = 0; reader < cursors.size(); ++reader) {
            unseen[reader].insert(chunk);
            if (round % std::array{2, 7, 900}[reader] != 0) continue;
            ASSERT_EQ(field.changed_since(cursors[reader]), std::vector(unseen[reader].begin(), unseen[reader].end()));
            unseen[reader].clear();
        }
    }
}

TEST(Field, HoldsAnyNumberOfUniformValues) {
    Store store;
    for (std::uint16_t value = 1; value < 600; ++value) {
        store.write(rock).fill({{0, 0, 0}, {15, 7, 7}}, value);
        store.write(rock).set({8, 0, 0}, 0);
        ASSERT_EQ(store.write(rock).at({0, 0, 0}), value);
    }
    EXPECT_THROW(store.state.find(rock)->store(0, std::vector<std::byte>(3)), InputError);
}

TEST(Table, NeverReusesAnId) {
    Store store;
    const auto table = store.write(birds);
    for (int count = 0; count < 70; ++count) table.insert({count});
    for (RowId id = 2; id <= 70; ++id) table.erase(id);
    EXPECT_EQ(table.insert({}), 71);
    EXPECT_EQ(table.ids(), (std::vector<RowId>{1, 71}));
    EXPECT_EQ(table.find(0), nullptr);
}

}  // namespace
}  // namespace retick
