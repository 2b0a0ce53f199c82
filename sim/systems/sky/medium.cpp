#include "sim/systems/sky/medium.hpp"

#include "sim/space/media.hpp"
#include "sim/systems/sky/calendar.hpp"
#include "sim/systems/sky/fields.hpp"
#include "sim/systems/sky/slant.hpp"
#include "sim/systems/sky/stores.hpp"

namespace retick::sky {
namespace {

class MediumReader final : public space::AirMedium {
public:
    explicit MediumReader(const View& view)
        : view_(view),
          cover_(view),
          rain_(view, *view.shared<SharedRules>().rules),
          air_(view),
          wetness_(view.read(wetness)) {}

    bool is_simulated() const override { return true; }
    Vec3 wind() const override { return view_.read(weather).wind; }
    Fixed rain() const override { return view_.read(weather).rain; }
    Fixed sunlight() const override { return sky::sunlight(view_); }
    bool is_night() const override { return view_.read(heavens).is_night(); }
    Fixed insolation(int ticks) const override {
        return calendar().mean_sun_height(view_.number(), ticks) * (Fixed::whole(1) - view_.read(weather).gloom);
    }
    Fixed temperature() const override { return calendar().temperature(view_.number(), view_.read(weather).gloom); }
    Fixed time_of_year() const override { return calendar().time_of_year(view_.number()); }
    Decimal game_minute() const override { return calendar().minute(); }
    int shelter_height(int x, int y) const override { return cover_.height(x, y); }
    Fixed wetness_of(Int3 voxel) const override { return rain_.wetness_of(voxel); }
    bool may_be_wet(const Box& voxels) const override {
        bool found = false;
        const Box near = voxels.grown(DrivenRain::reach);
        wetness_.layout().for_each_chunk({{near.low.x, near.low.y, 0}, {near.high.x, near.high.y, 0}},
                                         [&](ChunkId tile) { found = found || wetness_.field().is_stored(tile); });
        return found;
    }
    Fixed vapour_at(Int3 voxel) const override {
        return view_.world().bounds().contains(voxel) ? air_.vapour_at(voxel) : Fixed{};
    }

private:
    const Calendar& calendar() const { return *view_.shared<SharedCalendar>().calendar; }

    View view_;
    Cover cover_;
    DrivenRain rain_;
    Air air_;
    Grid2<std::uint8_t>::Reader wetness_;
};

}  // namespace

void provide_medium(Setup& setup) {
    space::provide<space::AirMedium, MediumReader>(setup, {heavens, weather, shelter, wetness, vapour, slant, roof});
}

}  // namespace retick::sky
