// Beavers fell trees, drag the logs to a stream and dam it. Lengths are in voxels, times in ticks and angles in turns.

#include <ranges>
#include <retick.hpp>

#include "beaver_files.hpp"

using namespace retick;

namespace {

/// What beavers and logs have in common.
struct Motion {
    /// The middle of its underside.
    Vec3 position;
    Vec3 velocity;
    /// From east towards north.
    Fixed heading;

    space::Pose pose() const { return space::Pose{position}.turned(heading); }

    static void columns(Columns<Motion>& add) {
        add("position", &Motion::position);
        add("velocity", &Motion::velocity);
        add("heading", &Motion::heading);
    }
};

struct Beaver {
    Motion motion;
    /// The log that it drags, or 0.
    RowId log = 0;
    /// How long it has gnawed at its tree, and how much longer it goes sideways round an obstacle.
    std::int32_t gnawed = 0;
    std::int32_t detour = 0;

    static void columns(Columns<Beaver>& add) {
        add("", &Beaver::motion);
        add("log", &Beaver::log);
        add("gnawed", &Beaver::gnawed);
        add("detour", &Beaver::detour);
    }
};

struct Log {
    Motion motion;
    /// Its voxels, from 1 to `log_length`.
    std::int32_t wood = 0;
    /// The beaver that drags it, or 0.
    RowId hauler = 0;

    static void columns(Columns<Log>& add) {
        add("", &Log::motion);
        add("wood", &Log::wood);
        add("hauler", &Log::hauler);
    }
};

constexpr Table<Beaver> colony{"beavers.colony"};
constexpr Table<Log> logs{"beavers.logs"};
constexpr Account hauled{"ledger.beavers_hauled"};
constexpr Account eaten{"ledger.beavers_eaten"};

constexpr int log_length = 6;
constexpr int detour_ticks = 30;
constexpr Fixed reach = Fixed::whole(5);
constexpr Fixed climb = Fixed::whole(4);
constexpr Vec3 beaver_size = Vec3::of(Int3{3, 3, 3});
constexpr Vec3 log_size = Vec3::of(Int3{1, 1, 1});
constexpr Fixed wet_shade = Fixed::ratio(7, 10);

Vec3 level(Vec3 way) {
    return {way.x, way.y, {}};
}

/// The cells of a beaver, with x forward: a flat tail, a round body, and a head.
std::shared_ptr<const space::VoxelShape> beaver_shape(MaterialId fur, MaterialId tail) {
    const auto at = [=](Int3 cell) {
        const int off_middle = std::abs(2 * cell.y + 1) + std::abs(2 * cell.z - 5);
        if (cell.x < -4) return terrain::Voxel{cell.z == 1 && off_middle < 7 ? tail : air};
        return terrain::Voxel{off_middle <= (cell.x < 3 ? 8 : 4) ? fur : air};
    };
    return std::make_shared<space::VoxelShape>(space::VoxelShape{{{-9, -3, 0}, {5, 2, 5}}, Fixed::ratio(1, 2), at});
}

space::Occupant occupant_of(const Motion& motion, const std::shared_ptr<const space::VoxelShape>& shape,
                            MaterialId material, std::int64_t mass_g) {
    return {.bounds = motion.pose().bounds_of(shape->bounds()),
            .pose = motion.pose(),
            .velocity = motion.velocity,
            .mass_g = mass_g,
            .material = material,
            .shape = shape};
}

/// How the rows of either table answer a push, be it of a blast, the water or the wind.
template <class Row>
space::Responses thrown(const Table<Row>& table) {
    return {.push = [table](Tick& tick, RowId id, const space::Impulse& impulse) {
        const std::int64_t mass_g = space::Occupants(tick, table).find(impulse.target)->mass_g;
        tick.write(table).edit(id).motion.velocity += impulse.velocity_gain(tick.world(), mass_g);
    }};
}

class Beavers final : public System {
public:
    static constexpr SystemInfo info{.name = "beavers", .about = "Fell trees and dam streams", .phase = Phase::life};

    explicit Beavers(Setup& setup)
        : dam_(setup.setting(Parameter::box("dam", "the voxels that the dam is to fill").optional())),
          timber_(setup.shared<Materials>().named("peeled_wood").id),
          gravity_(space::gravity_per_tick(setup.world())) {
        const Value speed = setup.setting(Parameter::number("speed", "0.1", 3, "m/s", "on foot").otherwise("1.5"));
        speed_ = setup.world().voxels_per_tick(speed.number());
        gnaw_ticks_ = setup.setting(Parameter::integer("gnaw", 1, 3600, "ticks", "for a tree").otherwise(90)).int32();

        setup.owns(colony, "The beavers", {.slots = 256});
        setup.owns(logs, "Felled wood on its way to the dam", {.slots = 4096});
        publish(setup);

        setup.books(hauled, "solid", "Voxels taken from trees, less those laid in the dam");
        setup.books(eaten, "solid", "Voxels of leaves and twigs that beavers ate");
        setup.counts("solid", [](const View& view) {
            std::int64_t wood = 0;
            view.read(logs).for_each([&](RowId /*id*/, const Log& log) { wood += log.wood; });
            return wood;
        });
        setup.takes<collapse::Detached>(
            {.accepts = [this](const View& view, const collapse::Detached& chunk) { return is_ours(view, chunk); },
             .take = cut_up});

        setup.command({"beavers.release", "Releases a beaver", {Parameter::point("at", "where")}, release});
        setup.probe({"beavers.logs", "The logs that lie about or are dragged", {}, [](const View& view, const Value&) {
                         return Decimal(static_cast<int>(view.read(logs).ids().size()));
                     }});
    }

    void step(Tick& tick) const override {
        const space::Space space(tick);
        const std::vector<Int3> gaps = gaps_in_dam(space.ground());
        bool may_build = true;  // One log a tick, as terrain changes only once this step has ended.
        for (const RowId id : tick.read(colony).ids()) {
            Beaver beaver = *tick.read(colony).find(id);
            std::optional<Vec3> goal;
            if (!gaps.empty()) goal = beaver.log != 0 ? haul(tick, beaver, gaps, may_build) : fetch(tick, id, beaver);
            walk(space, space::OccupantId::of(colony, id), beaver, goal);
            tick.write(colony).set(id, beaver);
        }
        for (const RowId id : tick.read(logs).ids()) {
            Log log = *tick.read(logs).find(id);
            std::optional<Vec3> pull;
            if (const Beaver* hauler = tick.read(colony).find(log.hauler)) {
                const Vec3 rope = level(hauler->motion.position - log.motion.position);
                pull = length(rope) > reach ? with_length(rope, speed_ * 2) : Vec3{};
            }
            move(space, space::OccupantId::of(logs, id), log.motion, log_size, pull);
            tick.write(logs).set(id, log);
        }
    }

private:
    /// Shows beavers and logs to all other systems, which then meet them, push them, burn them and let the viewer pick
    /// them.
    void publish(Setup& setup) const {
        const auto& materials = setup.shared<Materials>();
        const MaterialId fur = materials.named("beaver_fur").id;
        const auto body = beaver_shape(fur, materials.named("beaver_tail").id);
        const auto of_beaver = [=](const View&, RowId, const Beaver& beaver) {
            return occupant_of(beaver.motion, body, fur, 18'000);
        };
        space::publish(setup, colony, {.noun = "beaver", .describe = of_beaver, .responses = thrown(colony)});

        const auto wood = [timber = timber_](Int3 /*cell*/) { return terrain::Voxel{timber}; };
        const Box cells{{-log_length, -1, 0}, {log_length - 1, 0, 1}};
        const auto trunk =
            std::make_shared<const space::VoxelShape>(space::VoxelShape{cells, Fixed::ratio(1, 2), wood});
        const auto of_log = [trunk, timber = timber_](const View&, RowId, const Log& log) {
            space::Occupant occupant = occupant_of(log.motion, trunk, timber, std::int64_t{600} * log.wood);
            occupant.is_solid = log.hauler == 0;
            return occupant;
        };
        space::publish(setup, logs, {.noun = "log", .describe = of_log, .responses = thrown(logs)});
    }

    static void release(Tick& tick, const Value& arguments) {
        const Vec3 at = Vec3::centre_of(arguments["at"].point());
        const Beaver beaver{{space::Ground(tick).within_walls(at, beaver_size)}};
        if (tick.write(colony).try_insert(beaver) == 0) tick.decline("the colony is full");
    }

    /// The open voxels of the dam, lowest first.
    std::vector<Int3> gaps_in_dam(const space::Ground& ground) const {
        std::vector<Int3> gaps;
        if (dam_.is_none()) return gaps;
        dam_.box().for_each([&](Int3 voxel) {
            if (ground.is_open(voxel)) gaps.push_back(voxel);
        });
        std::ranges::stable_sort(gaps, {}, &Int3::z);
        return gaps;
    }

    /// Takes up the nearest free log, or else gnaws at the nearest tree. Returns where to go for that.
    std::optional<Vec3> fetch(Tick& tick, RowId id, Beaver& beaver) const {
        const Vec3 here = beaver.motion.position;
        std::optional<Vec3> nearest;
        RowId chosen = 0;
        tick.read(logs).for_each([&](RowId log_id, const Log& log) {
            if (log.hauler != 0 || (nearest && length(log.motion.position - here) >= length(*nearest - here))) return;
            nearest = log.motion.position;
            chosen = log_id;
        });
        if (nearest) {
            beaver.gnawed = 0;
            if (length(*nearest - here) > reach) return nearest;
            beaver.log = chosen;
            tick.write(logs).edit(chosen).hauler = id;
            return std::nullopt;
        }
        const plants::Tree* tree = plants::nearest_tree(tick, here.cell(), std::mem_fn(&plants::Tree::is_standing));
        if (tree == nullptr) return std::nullopt;
        if (length(level(Vec3::centre_of(tree->foot) - here)) > reach) return Vec3::centre_of(tree->foot);
        if (++beaver.gnawed % gnaw_ticks_ == 0) tick.send(terrain::Loosen{plants::voxels_of(tick, *tree)});
        return std::nullopt;
    }

    /// Whether a chunk is of a tree that a beaver has just gnawed through. All others fall as they would without us.
    bool is_ours(const View& view, const collapse::Detached& chunk) const {
        bool is_gnawed = false;
        view.read(colony).for_each([&](RowId /*id*/, const Beaver& beaver) {
            const bool is_through = beaver.gnawed > 0 && beaver.gnawed % gnaw_ticks_ == 0;
            is_gnawed |= is_through && chunk.bounds.grown(reach.floor() + 1).contains(beaver.motion.position.cell());
        });
        return is_gnawed && view.read(logs).room() > chunk.voxels.size() / log_length;
    }

    /// Makes logs of a tree's wood, each where its first voxel was. The rest is eaten.
    static void cut_up(Tick& tick, const collapse::Detached& chunk) {
        tick.receive(hauled, std::ssize(chunk.voxels));
        const auto table = tick.write(logs);
        RowId last = 0;
        for (const auto& [at, voxel] : chunk.voxels) {
            if (!tick.shared<Materials>().is_solid(voxel.material)) {
                tick.book(eaten, -1);
                continue;
            }
            if (last == 0 || table.find(last)->wood == log_length) {
                const Random random = tick.random("beavers: a log's fall").at(at);
                const Fixed heading = random.between(Fixed{}, Fixed::whole(1));
                last = table.insert({{Vec3::centre_of(at), space::Pose{}.turned(heading).y / 8, heading}});
            }
            ++table.edit(last).wood;
        }
    }

    /// Lays a beaver's log in the dam once it is there. Returns where to go until then.
    std::optional<Vec3> haul(Tick& tick, Beaver& beaver, const std::vector<Int3>& gaps, bool& may_build) const {
        const Vec3 site = Vec3::centre_of(gaps.front());
        const Vec3 way = level(site - beaver.motion.position);
        if (length(way) > reach || !may_build) return site;

        Log& log = tick.write(logs).edit(beaver.log);
        terrain::Deposit laid;
        for (const Int3 gap : gaps | std::views::take(log.wood)) laid.patches.push_back({{gap, gap}, {timber_}});
        log.wood -= static_cast<int>(laid.patches.size());
        log.hauler = 0;
        if (log.wood == 0) tick.write(logs).erase(beaver.log);
        tick.hand_over(hauled, std::move(laid));
        beaver.log = 0;
        may_build = false;
        return std::nullopt;
    }

    /// Steps towards a goal, round what it cannot climb, and off the back of another beaver.
    void walk(const space::Space& space, space::OccupantId self, Beaver& beaver, std::optional<Vec3> goal) const {
        Vec3 stride = goal ? with_length(level(*goal - beaver.motion.position), speed_) : Vec3{};
        if (beaver.detour > 0) {
            stride = {-stride.y, stride.x, {}};
            --beaver.detour;
        }
        const space::Sweep went = move(space, self, beaver.motion, beaver_size, stride);
        if (went.contacts[2].occupant.is_in(colony)) beaver.motion.velocity += beaver.motion.pose().x * speed_;
        const bool is_stuck = length(level(went.moved)) < length(stride) / 4;
        if (is_stuck && (went.contacts[0].is_blocked || went.contacts[1].is_blocked)) beaver.detour = detour_ticks;
    }

    /// Moves a thing by one tick. It falls, and is stopped by all that is solid.
    /// `drive` is the velocity that it is after, which it gains while it has ground or water to push against.
    space::Sweep move(const space::Space& space, space::OccupantId self, Motion& motion, Vec3 size,
                      std::optional<Vec3> drive) const {
        motion.velocity.z -= gravity_;
        const space::Sweep went = space.sweep(space::Aabb::standing(motion.position, size), motion.velocity,
                                              {.self = self, .step_height = drive ? climb : Fixed{}});
        motion.position = went.end;
        motion.velocity = went.slide(motion.velocity);
        if (went.is_supported || (drive && space.medium_at(motion.position).water_depth > Fixed{}))
            motion.velocity -= level(motion.velocity - drive.value_or(Vec3{})) / 2;
        if (drive && *drive != Vec3{}) motion.heading = atan2(drive->y, drive->x);
        return went;
    }

    Value dam_;
    MaterialId timber_;
    /// In voxels a tick, and what is added to that in a tick.
    Fixed speed_;
    Fixed gravity_;
    int gnaw_ticks_ = 0;
};

/// Draws beavers and logs in their shapes, and darker while they are in the water.
class BeaverPresenter final : public Presenter {
    void present(const View& view, render::Scene& scene) override {
        const space::Media media(view);
        for (const FieldName& table : std::initializer_list<FieldName>{colony, logs}) {
            for (const space::Occupant* thing : space::Occupants(view, table).all()) {
                render::Instance& drawn = models_.draw(view, *thing, scene);
                if (media.at(thing->pose.origin).water_share > Fixed{}) drawn.tint = render::Rgb::grey(wet_shade);
            }
        }
    }

    render::OccupantModels models_;
};

}  // namespace

int main(int argc, char** argv) {
    return run_program(argc, argv,
                       {system_type<Beavers>().with_files(beaver_files()).with(render::presenter<BeaverPresenter>())});
}
