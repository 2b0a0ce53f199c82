#include "harness/testing/ageing_system.hpp"

#include <type_traits>

#include "sim/engine/migration/migration.hpp"

namespace retick {
namespace {

struct BucketInLitres {
    std::int32_t litres = 0;
    std::int32_t paint = 0;

    static void columns(Columns<BucketInLitres>& add) {
        add("litres", &BucketInLitres::litres);
        add("paint", &BucketInLitres::paint);
    }
};

struct BucketInMillilitres {
    std::int32_t is_heavy = 0;
    std::int32_t millilitres = 0;

    static void columns(Columns<BucketInMillilitres>& add) {
        add("is_heavy", &BucketInMillilitres::is_heavy);
        add("millilitres", &BucketInMillilitres::millilitres);
    }
};

constexpr Account well_drawn{"ledger.well_drawn"};
constexpr int heavy_litres = 10;

/// Every bucket fills at a steady rate.
template <int Version>
class Well final : public System {
public:
    static constexpr SystemInfo info{.name = "well", .rules_version = Version};

    explicit Well(Setup& setup) {
        const auto number = [](const char* name, int usual) {
            return Parameter::integer(name, 0, 100'000, "", "").otherwise(usual);
        };
        const std::string unit = is_first ? "litres" : "millilitres";
        inflow_ = setup.setting(number(is_first ? "inflow" : "inflow_ml", litre)).int32();
        const Value& springs = setup.data("springs");
        for (const std::string& name : springs.keys()) {
            inflow_ += setup.check(springs[name], {number(unit.c_str(), 0)}, name)[unit].int32();
        }
        std::vector<Parameter> parameters{number(unit.c_str(), 0)};
        if (is_first) {
            setup.setting(number("creak", 1));
            parameters.push_back(number("paint", 7));
        }
        setup.owns(buckets, "");
        setup.books(well_drawn, "well water", "");
        setup.counts("well water", total);
        setup.command({is_first ? "well.hang" : "well.lower", "", parameters, [unit](Tick& tick, const Value& keys) {
                           Bucket bucket;
                           if constexpr (is_first) bucket.paint = keys["paint"].int32();
                           pour(tick, tick.write(buckets).insert(bucket), keys[unit].int32());
                       }});
        setup.probe({is_first ? "well.total" : "well.litres", "", {}, [](const View& view, const Value&) {
                         return Decimal::ratio(total(view), litre);
                     }});
    }

    void step(Tick& tick) const override {
        for (const RowId id : tick.read(buckets).ids()) pour(tick, id, inflow_);
    }

    static void migrations(Migrations& add) {
        if (Version != 2) return;
        const auto thousandfold = [](const Value& litres) { return Value(litres.integer() * 1000); };
        add.rename_setting("inflow", "inflow_ml", thousandfold);
        add.retire_setting("creak", "the winch is oiled");
        add.rename_data("springs.*.litres", "millilitres", thousandfold);
        add.rename_command("well.hang", "well.lower");
        add.rename_argument("well.lower", "litres", "millilitres", thousandfold);
        add.retire_argument("well.lower", "paint", "all buckets are grey");
        add.rename_probe("well.total", "well.litres");
        add.state(1, [](Migration& state) {
            state.rename_field("well.pails", "well.buckets");
            state.derive("well.buckets", "is_heavy",
                         [](const OldRecord& old) { return old["litres"] >= heavy_litres; });
            state.rename_column("well.buckets", "litres", "millilitres");
            state.rescale("well.buckets", "millilitres", 1000);
            state.rescale("ledger.well_drawn", "value", 1000);
            state.drop_column("well.buckets", "paint");
        });
    }

private:
    static constexpr bool is_first = Version == 1;
    static constexpr int litre = is_first ? 1 : 1000;
    using Bucket = std::conditional_t<is_first, BucketInLitres, BucketInMillilitres>;
    static constexpr Table<Bucket> buckets{is_first ? "well.pails" : "well.buckets"};

    static void pour(Tick& tick, RowId id, std::int32_t amount) {
        Bucket& bucket = tick.write(buckets).edit(id);
        if constexpr (is_first) {
            bucket.litres += amount;
        } else {
            bucket.millilitres += amount;
            bucket.is_heavy = bucket.millilitres >= heavy_litres * litre ? 1 : 0;
        }
        tick.book(well_drawn, amount);
    }

    static std::int64_t total(const View& view) {
        std::int64_t sum = 0;
        view.read(buckets).for_each([&](RowId /*id*/, const Bucket& bucket) {
            if constexpr (is_first) {
                sum += bucket.litres;
            } else {
                sum += bucket.millilitres;
            }
        });
        return sum;
    }

    std::int32_t inflow_ = 0;
};

}  // namespace

SystemType well_system(int version) {
    if (version == 1) return system_type<Well<1>>();
    return version == 2 ? system_type<Well<2>>() : system_type<Well<3>>();
}

}  // namespace retick
