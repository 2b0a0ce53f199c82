#include "harness/desync/testing/scribbler.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "sim/engine/state/draft.hpp"

namespace retick {
namespace {

class Scribbler final : public System {
public:
    struct Pen {
        Vec3 position;
        std::int32_t ink = 0;

        static void columns(Columns<Pen>& add) {
            add("position", &Pen::position);
            add("ink", &Pen::ink);
        }
    };
    struct Blot {
        std::int32_t size = 0;
    };

    static constexpr SystemInfo info{.name = "scribbler", .about = "Writes in every way, and slips when told to"};
    static constexpr Grid2<std::int32_t> paper{"scribbler.paper"};
    static constexpr Grid2<std::int32_t> copy{"scribbler.copy"};
    static constexpr Grid3<std::uint8_t> block{"scribbler.block"};
    static constexpr Table<Pen> pens{"scribbler.pens"};
    static constexpr Blob<std::int32_t> words{"scribbler.words"};
    static constexpr Global<std::int64_t> count{"scribbler.count"};
    static constexpr Global<std::int64_t> blots{"scribbler.blots"};

    explicit Scribbler(Setup& setup) {
        if (const char* slip = std::getenv("RETICK_SLIP")) slip_ = slip;
        if (const char* when = std::getenv("RETICK_WHEN")) when_ = Decimal::parse(when).value().scaled(1);
        setup.owns(paper, "Written cell by cell");
        setup.owns(copy, "Written from a draft");
        setup.owns(block, "Filled");
        setup.owns(pens, "Rows");
        setup.owns(words, "An array");
        setup.owns(count, "A number");
        setup.owns(blots, "Written by a listener");
        setup.on<Blot>([](Tick& tick, const Blot& blot) {
            tick.write(blots).set(blot.size);  // listener
        });
    }

    void start(Tick& tick) const override {
        tick.write(pens).insert({});
        tick.write(pens).insert({});
    }

    void step(Tick& tick) const override {
        write_grids(tick);
        write_the_rest(tick);
    }

private:
    /// 1 for the write that slips now, and otherwise 0.
    std::int32_t slip(const Tick& tick, std::string_view name) const {
        return tick.number() == when_ && slip_ == name ? 1 : 0;
    }

    void write_grids(Tick& tick) const {
        const auto now = static_cast<std::int32_t>(tick.number());
        const std::array<ChunkId, 1> first{0};
        const std::int32_t in_pass = slip(tick, "span");
        tick.for_each_chunk(paper, first, [&](ChunkId /*id*/, std::span<std::int32_t> tile) {
            for (std::size_t cell = 0; cell < 8; ++cell) {
                tile[cell] = now + in_pass;  // span
            }
        });
        const auto sheet = tick.write(paper);
        sheet.set(9, 1, now + slip(tick, "first of two"));  // first of two
        sheet.set(9, 1, sheet.at(9, 1) * 2);
        sheet.set(9, 2, now);
        if (slip(tick, "extra") != 0) sheet.set(9, 2, -now);  // extra
        sheet.set(9, 2, sheet.at(9, 2) + 100);
        std::ranges::fill(sheet.edit(0).subspan(320, 16), now + slip(tick, "algorithm"));  // algorithm

        // It comes first by name, and follows from what was written before.
        TileDraft<std::int32_t> draft{};
        load_draft(sheet, 0, draft);
        draft[1] += slip(tick, "draft");
        commit(tick.write(copy), 0, draft);  // draft

        const auto cube = tick.write(block);
        cube.fill({{0, 0, 0}, {7, 7, 7}}, static_cast<std::uint8_t>(now % 5 + slip(tick, "uniform")));  // uniform
        if (slip(tick, "fresh") != 0) cube.set({12, 3, 4}, 9);                                          // fresh
    }

    void write_the_rest(Tick& tick) const {
        const auto now = static_cast<std::int32_t>(tick.number());
        const auto rows = tick.write(pens);
        Pen& pen = rows.edit(1);
        pen.ink += 1 + slip(tick, "reference");                                    // reference
        rows.edit(1).position.y += Fixed::ratio(1 + slip(tick, "operator"), 100);  // operator
        if (slip(tick, "insert") != 0) rows.insert({});                            // insert
        if (slip(tick, "erase") != 0) rows.erase(2);                               // erase
        tick.write(count).set(now + slip(tick, "global"));                         // global
        tick.send(Blot{now + slip(tick, "listener")});
        const std::vector<std::int32_t> text(3 + slip(tick, "blob"), now);
        tick.write(words).set(5, text);  // blob
    }

    std::string slip_;
    std::int64_t when_ = 7;
};

}  // namespace

SystemType scribbler_system() {
    return system_type<Scribbler>();
}

}  // namespace retick
