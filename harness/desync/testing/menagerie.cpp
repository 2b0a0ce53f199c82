#include "harness/desync/testing/menagerie.hpp"

namespace retick {
namespace {

struct Beast {
    Vec3 position;
    std::uint32_t age = 0;

    static void columns(Columns<Beast>& add) {
        add("position", &Beast::position);
        add("age", &Beast::age);
    }
};

class Menagerie final : public System {
public:
    static constexpr SystemInfo info{.name = "menagerie", .about = "Has a field of every kind"};
    static constexpr Grid3<std::uint16_t> scent{"menagerie.scent"};
    static constexpr Grid2<std::int64_t> tracks{"menagerie.tracks"};
    static constexpr Table<Beast> beasts{"menagerie.beasts"};
    static constexpr Global<std::uint64_t> births{"menagerie.births"};
    static constexpr Blob<std::int16_t> genes{"menagerie.genes"};

    explicit Menagerie(Setup& setup) {
        setup.owns(scent, "Where beasts were born", {.cell_size = 2});
        setup.owns(tracks, "When", {.layers = 3});
        setup.owns(beasts, "Enough to fill several blocks");
        setup.owns(births, "How many there have been");
        setup.owns(genes, "Of every length");
    }

    void step(Tick& tick) const override {
        constexpr int litter = 25;
        const auto table = tick.write(beasts);
        for (const RowId id : table.ids()) ++table.edit(id).age;
        for (int cub = 0; cub < litter; ++cub) {
            const Random random = tick.random("birth").with(cub);
            const Int3 size = tick.world().size;
            const Int3 at{random.with(0).below(size.x), random.with(1).below(size.y), random.with(2).below(size.z)};
            const RowId id = table.insert({Vec3::centre_of(at)});
            tick.write(scent).set({at.x / 2, at.y / 2, at.z / 2}, static_cast<std::uint16_t>(id));
            tick.write(tracks).set(at.x, at.y, -tick.number(), cub % 3);
            tick.write(genes).set(id, std::vector<std::int16_t>(cub + 1, static_cast<std::int16_t>(-at.x)));
        }
        tick.write(births).set(tick.read(births) + litter);
    }
};

}  // namespace

SystemType menagerie_system() {
    return system_type<Menagerie>();
}

}  // namespace retick
