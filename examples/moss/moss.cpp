#include <retick.hpp>

using namespace retick;

namespace {

constexpr Grid2<Fixed> cover{"moss.cover"};
constexpr Fixed full = Fixed::whole(1);

bool is_growing(Fixed moss) {
    return moss > Fixed{} && moss < full;
}

/// Moss grows in fits and starts wherever it is sown, until it covers its column.
class Moss final : public System {
public:
    static constexpr SystemInfo info{.name = "moss", .about = "Grows where it is sown", .phase = Phase::life};

    explicit Moss(Setup& setup) : sleep_(setup.sleeps({.chunks_of = cover, .watches = {cover}})) {
        const Parameter rate = Parameter::number("rate", "0.01", 10, "1/s", "mean growth").otherwise("0.5");
        spurt_max_ = (setup.setting(rate).number() * 2 / ticks_per_second).fixed();
        setup.owns(cover, "The share of each column that moss covers");
        setup.command({"moss.sow", "Sows moss on a column", {Parameter::column("at", "where to sow")}, sow});
        setup.probe({"moss.cover", "The share that is covered", {Parameter::column("at", "where")}, measure});
    }

    void step(Tick& tick) const override {
        const auto moss = tick.read(cover);
        const auto growing =
            tick.awake(sleep_, [&](ChunkId id) { return std::ranges::any_of(moss.tile(id), is_growing); });
        const Random random = tick.random("moss growth");
        tick.for_each_chunk(cover, growing, [&](ChunkId id, std::span<Fixed> tile) {
            for (int cell = 0; cell < tile_cells; ++cell) {
                if (!is_growing(tile[cell])) continue;
                tile[cell] = std::min(full, tile[cell] + random.with(id).with(cell).between(Fixed{}, spurt_max_));
            }
        });
    }

private:
    static void sow(Tick& tick, const Value& arguments) {
        const Int3 at = arguments["at"].point();
        tick.write(cover).set(at.x, at.y, Fixed::ratio(1, 100));
    }
    static Decimal measure(const View& view, const Value& arguments) {
        const Int3 at = arguments["at"].point();
        return Decimal::of(view.read(cover).at(at.x, at.y));
    }

    Sleep sleep_;
    Fixed spurt_max_;
};

}  // namespace

int main(int argc, char** argv) {
    return run_program(argc, argv, {system_type<Moss>()});
}
