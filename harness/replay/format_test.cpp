#include <gmock/gmock.h>
#include <malloc.h>

#include <fstream>

#include "harness/replay/state_codec.hpp"
#include "harness/replay/testing/scribbles.hpp"

namespace retick {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

std::string refusal(const std::function<void()>& work) {
    try {
        work();
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

class Format : public testing::Test {
protected:
    /// Without the wait for the disk that `write_file` has.
    void put(ByteSpan bytes) const {
        std::filesystem::remove(path);
        std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    }

    /// Either what is read is a true prefix that says it is incomplete, or the error names the damage.
    void expect_prefix_or_error(const std::vector<RecordedTick>& truth, std::int64_t* ticks = nullptr) const {
        const std::string error = refusal([&] {
            const Replay replay(path);
            const std::vector<RecordedTick> read = read_everything(replay);
            ASSERT_FALSE(replay.complete());
            ASSERT_TRUE(read.size() <= truth.size() && std::equal(read.begin(), read.end(), truth.begin()));
            if (ticks != nullptr) *ticks = std::ssize(read);
        });
        EXPECT_TRUE(error == "no error" || error.find("damaged") != error.npos || error.find("cut off") != error.npos)
            << error;
    }

    TemporaryFolder folder;
    Path path = folder / "test.rtk";
};

TEST(Codec, ValuesHaveKnownBytesAndComeBack) {
    Encoder out;
    out.value(Value::table({{"a", Value::list({-65, true, Decimal("0.000000002"), "x"})}}));
    const std::vector<std::uint8_t> known{7, 1, 1, 'a', 6, 4, 3, 0x81, 1, 2, 4, 4, 5, 1, 'x'};
    EXPECT_TRUE(std::ranges::equal(out.bytes(), std::as_bytes(std::span(known))));

    const Value value = Value::list({~std::uint64_t{0}, Decimal("-9999999999999999999.5"), "", Value::table(), false});
    out.clear();
    out.value(value);
    EXPECT_EQ(Decoder(out.bytes()).value(), value);
}

TEST(Codec, DeclaredSizesAreBounded) {
    Encoder out;
    out.value(Value::list(std::vector<Value>(100'000)));
    EXPECT_THAT(refusal([&] { Decoder(out.bytes(), Allowance(1 << 20)).value(); }), HasSubstr("memory"));
    EXPECT_THAT(refusal([&] { decompress(compress(Bytes(4 << 20)), Allowance(1 << 20)); }), HasSubstr("memory"));
    out.clear();
    for (int depth = 0; depth < 100'000; ++depth) out.fixed(std::uint16_t{0x0106});
    EXPECT_THAT(refusal([&] { Decoder(out.bytes()).value(); }), HasSubstr("nested"));

    Scribbles world;
    world.state().find("test.blobs")->store(Layout::id_limit - 1, Bytes(2));
    EXPECT_THAT(refusal([&] { decode_state(encode_state(world.state()), Allowance(1 << 20)); }), HasSubstr("memory"));
}

TEST(Codec, AStateTravelsWithItsFields) {
    Scribbles world;
    world.scribble(0, 500);
    const State copy = decode_state(encode_state(world.state()));
    EXPECT_EQ(sums_of(copy), world.hash().sums());

    Scribbles other;
    other.scribble(1, 500);
    EXPECT_THAT(copy_state(copy, other.state()), ElementsAre());
    EXPECT_EQ(other.hash().sums(), world.hash().sums());
    EXPECT_THAT(copy_state(copy, Scribbles({8, 8, 8}).state()), ElementsAre("test.cells", "test.columns"));
}

TEST_F(Format, EverythingReadsBack) {
    const std::vector<RecordedTick> truth = record_scribbles(path, {.first_tick = 1003});
    const Replay replay(path);
    EXPECT_TRUE(replay.complete());
    EXPECT_EQ(replay.last_tick(), 1023);
    EXPECT_EQ(read_everything(replay), truth);
    EXPECT_EQ(*replay.assets().begin()->second, Bytes(100, std::byte{7}));
    const Survey survey = replay.survey();
    EXPECT_THAT(survey.keyframes, ElementsAre(1003, 1008, 1016));
    EXPECT_THAT(survey.notes, ElementsAre(Note{1007, "it begins here", "qa"}));
    EXPECT_EQ(survey.inputs, 8);
    EXPECT_THAT(refusal([&] { replay.read_from(1002); }), HasSubstr("from 1003 to 1023"));
}

TEST_F(Format, EveryTickIsFoundAmongManyKeyframesWithOrWithoutAnEnd) {
    for (const bool finish : {true, false}) {
        std::filesystem::remove(path);
        const auto truth = record_scribbles(path, {.ticks = 700, .keyframe_ticks = 3, .edits = 6, .finish = finish});
        const Replay replay(path);
        EXPECT_EQ(replay.complete(), finish);
        EXPECT_EQ(read_everything(replay), truth);
        for (const RecordedTick& tick : truth) {
            ASSERT_EQ(replay.keyframe_for(tick.tick).tick, tick.tick / 3 * 3);
            ASSERT_EQ(replay.keyframe_from(tick.tick).value_or(Keyframe{.tick = 702}).tick, (tick.tick + 2) / 3 * 3);
            ASSERT_EQ(replay.read_from(tick.tick)->digest, tick.digest);
            ASSERT_EQ(replay.read_from(tick.tick)->camera, tick.camera);
        }
        for (const auto& packs : replay.keyframe_for(700).packs) EXPECT_LE(packs.size(), 18U);
    }
}

TEST_F(Format, AKeyframeCostsWhatChanged) {
    Scribbles world({512, 512, 64});
    Field& cells = *world.state().find("test.cells");
    for (ChunkId chunk = 0; chunk < cells.layout().chunk_limit(); ++chunk) cells.fill(chunk, Bytes(2, std::byte{1}));
    Recorder recorder(path, world.header(0, 1), {});
    const auto cost_of_tick = [&] {
        const std::uintmax_t before = file_size(path);
        recorder.end_tick(world.hash());
        return file_size(path) - before;
    };
    EXPECT_LT(cost_of_tick(), 500U) << "for 32,768 uniform leaves";
    world.scribble(0, 30'000);
    EXPECT_GT(cost_of_tick(), 50'000U);
    cells.edit(5)[0] = std::byte{9};
    EXPECT_LT(cost_of_tick(), 5000U);
    for (const ChunkId chunk : cells.stored_chunks()) cells.edit(chunk);
    EXPECT_LT(cost_of_tick(), 200U) << "for chunks that were written and did not change";
}

TEST_F(Format, MemoryAndHashBytesDoNotGrowWithTheRun) {
    constexpr std::int64_t ticks = 20'000;
    const auto heap_bytes = [] { return static_cast<std::int64_t>(mallinfo2().uordblks); };
    Scribbles world;
    Recorder recorder(path, world.header(0, 10), {});
    std::int64_t early = 0;
    for (std::int64_t tick = 0; tick <= ticks; ++tick) {
        world.scribble(tick, 2);
        recorder.end_tick(world.hash());
        if (tick == ticks / 10) early = heap_bytes();
    }
    // Eight bytes kept for each tick would be 144 kB, and the state itself varies by some tens.
    EXPECT_LT(heap_bytes() - early, 100'000);
    recorder.finish();

    early = heap_bytes();
    const Replay replay(path);
    TickReader reader = replay.read_from(0);
    while (reader.next()) {
    }
    EXPECT_LT(heap_bytes() - early, 100'000);
    EXPECT_LE(replay.survey().hash_bytes, ticks * (32U + 2 * 2));
}

TEST_F(Format, ACutAtAnyByteLeavesAPrefixOrAnError) {
    const std::vector<RecordedTick> truth = record_scribbles(path);
    const Bytes whole = read_file(path);
    std::int64_t most = 0;
    for (std::size_t size = 0; size < whole.size() && !HasFailure(); ++size) {
        SCOPED_TRACE(size);
        put(std::span(whole).first(size));
        std::int64_t ticks = 0;
        expect_prefix_or_error(truth, &ticks);
        EXPECT_GE(ticks, std::exchange(most, ticks)) << "a longer cut has fewer ticks";
    }
    EXPECT_EQ(most, std::ssize(truth));
}

TEST_F(Format, AChangeOfAnyByteLeavesAPrefixOrAnError) {
    const std::vector<RecordedTick> truth = record_scribbles(path);
    Bytes bytes = read_file(path);
    for (std::size_t at = 0; at < bytes.size() && !HasFailure(); ++at) {
        SCOPED_TRACE(at);
        for (const std::byte change : {std::byte{0x80}, static_cast<std::byte>(1 + mix(at) % 127)}) {
            bytes[at] ^= change;
            put(bytes);
            expect_prefix_or_error(truth);
            bytes[at] ^= change;
        }
    }
}

TEST_F(Format, EveryCutIsUnfinishedAndNoOtherEndIs) {
    record_scribbles(path);
    const Bytes whole = read_file(path);
    const std::size_t first = Replay(path).keyframe_for(0).offset;
    const auto survey_of = [&](ByteSpan bytes) {
        put(bytes);
        return refusal([&] { Replay(path).survey(); });
    };
    for (std::size_t at = first; at < whole.size() && !HasFailure(); ++at) {
        SCOPED_TRACE(at);
        EXPECT_EQ(survey_of(std::span(whole).first(at)), "no error");
        for (const std::byte filler : {std::byte{0}, std::byte{0xff}}) {
            Bytes filled = whole;
            std::fill(filled.begin() + static_cast<std::ptrdiff_t>(at), filled.end(), filler);
            // A size that now reaches past the end, with nothing sound behind it, is just what a cut leaves.
            const bool could_be_a_size = filler != std::byte{0} && whole.size() - at < 6;
            if (filled != whole && !could_be_a_size) {
                EXPECT_THAT(survey_of(filled), HasSubstr("damaged"));
            }
        }
        Bytes flipped = whole;
        flipped[at] ^= std::byte{0x80};
        EXPECT_THAT(survey_of(flipped), HasSubstr("damaged"));
    }
}

TEST_F(Format, TheSoundPartEndsAtTheFirstDamageWhereverThatIs) {
    const std::vector<RecordedTick> truth = record_scribbles(path);
    Bytes bytes = read_file(path);
    std::int64_t most = 0;
    for (std::size_t at = Replay(path).keyframe_for(8).offset; at < bytes.size() && !HasFailure(); at += 3) {
        SCOPED_TRACE(at);
        bytes[at] ^= std::byte{4};
        put(bytes);
        bytes[at] ^= std::byte{4};
        const Replay sound = Replay(path).sound_part();
        const std::vector<RecordedTick> read = read_everything(sound);
        EXPECT_TRUE(sound.is_salvaged() && !sound.complete());
        EXPECT_TRUE(read.size() <= truth.size() && std::equal(read.begin(), read.end(), truth.begin()));
        EXPECT_GE(sound.last_tick(), std::exchange(most, sound.last_tick()));
    }
    EXPECT_EQ(most, 20);
}

TEST_F(Format, WhatLiesBeforeOrAfterDamageCanBeRead) {
    const std::vector<RecordedTick> truth = record_scribbles(path, {.ticks = 60});
    Bytes bytes = read_file(path);
    bytes[Replay(path).keyframe_for(32).offset + 9] ^= std::byte{1};
    put(bytes);
    const Replay replay(path);
    EXPECT_THAT(refusal([&] { replay.survey(); }), ContainsRegex("damaged.*byte [0-9]+.*trim .* --ticks 0:32"));
    EXPECT_EQ(replay.read_from(20)->digest, truth[20].digest);
    EXPECT_EQ(replay.read_from(50)->digest, truth[50].digest);
}

TEST_F(Format, UnknownBlocksAreSkippedAndANewerFormatIsRefused) {
    const std::vector<RecordedTick> truth = record_scribbles(path, {.finish = false});
    Encoder out;
    out.raw(read_file(path));
    encode_block(out, out.bytes().size(), BlockKind{'z'}, Bytes(300));
    encode_block(out, out.bytes().size(), BlockKind::end, {});
    put(out.bytes());
    EXPECT_TRUE(Replay(path).complete());
    EXPECT_EQ(read_everything(Replay(path)), truth);

    put(encode_preamble(replay_format_version + 1));
    EXPECT_THAT(refusal([&] { Replay{path}; }), ContainsRegex("format version 2.*use a newer retick"));
}

TEST_F(Format, InputsAreInTheFileBeforeTheirTickAndAKeyframeComesOnDemand) {
    Scribbles world;
    Recorder recorder(path, world.header(0, 0), {});
    EXPECT_FALSE(Replay(path).has_ticks());
    recorder.end_tick(world.hash());
    const auto model = std::make_shared<const Bytes>(3);
    recorder.add_assets({{asset_name(*model), model}});
    const std::vector<Input> inputs{{1, 2, 3, Value::table({{"do", "import"}})}};
    recorder.begin_tick(inputs);
    EXPECT_EQ(Replay(path).unfinished_inputs(), inputs);
    EXPECT_THAT(refusal([&] { Replay(path).add_note({}); }), HasSubstr("still being recorded"));

    world.scribble(1, 9);
    recorder.end_tick(world.hash());
    recorder.keyframe(world.hash());
    const Replay replay(path);
    EXPECT_EQ(sums_of(replay.state_of(replay.keyframe_for(1))), world.hash().sums());
    EXPECT_TRUE(replay.assets().contains(asset_name(*model)));
}

TEST_F(Format, ANoteChangesNothingElse) {
    for (const bool finish : {true, false}) {
        std::filesystem::remove(path);
        const std::vector<RecordedTick> truth = record_scribbles(path, {.finish = finish});
        Replay(path).add_note({2, "earlier", ""});
        const Replay replay(path);
        EXPECT_EQ(replay.complete(), finish);
        EXPECT_EQ(read_everything(replay), truth);
        EXPECT_THAT(replay.survey().notes, ElementsAre(Note{2, "earlier", ""}, Note{4, "it begins here", "qa"}));
    }
}

TEST_F(Format, AFileIsReplacedOnlyByAFinishedOne) {
    const auto files = [&] { return std::distance(std::filesystem::directory_iterator(folder.path()), {}); };
    write_file(path, "old");
    Recorder(path, Scribbles().header(0, 0), {}).discard();
    { const Recorder unfinished(path, Scribbles().header(0, 0), {}, Publish::at_end); }
    EXPECT_EQ(read_text(path), "old");
    EXPECT_EQ(files(), 1);

    record_scribbles(path, {.finish = false});
    EXPECT_EQ(read_text(path), "old");
    EXPECT_EQ(Replay(folder / "test.rtk.incomplete").last_tick(), 20);
    record_scribbles(path);
    EXPECT_TRUE(Replay(path).complete());
    EXPECT_EQ(files(), 2);
}

}  // namespace
}  // namespace retick
