#include "sim/systems/animals/animals.hpp"

#include "sim/space/edit.hpp"
#include "sim/space/loads.hpp"
#include "sim/space/publishing.hpp"
#include "sim/systems/animals/commands.hpp"
#include "sim/systems/animals/drifting.hpp"
#include "sim/systems/animals/flock.hpp"
#include "sim/systems/animals/gait.hpp"
#include "sim/systems/animals/senses.hpp"
#include "sim/systems/animals/system.hpp"

namespace retick::animals {
namespace {

constexpr std::size_t animals_per_task = 256;
/// More than the largest world holds.
constexpr std::uint32_t slots = 1 << 19;
constexpr int whim_ticks = 16;
/// A sitting walker holds a glance for longer than a flier holds a whim.
constexpr int walker_whim_ticks = 70;

/// One animal's turn: its rows, which only that turn writes, and the work that it did.
struct Actor {
    RowId id = 0;
    Animal* animal = nullptr;
    Gait* gait = nullptr;
    std::int64_t looks = 0;
    /// The thing that it stands on, or null.
    const space::Occupant* footing = nullptr;
};

void hear(Tick& tick, const terrain::Edited& edit) {
    const bool is_loud = edit.cause == terrain::Cause::tool || edit.cause == terrain::Cause::impact ||
                         edit.cause == terrain::Cause::collapse;
    if (is_loud && tick.number() > 0) tick.write(noises).insert({edit.bounds.low, edit.bounds.high});
}

void hear_blast(Tick& tick, const space::Blast& blast) {
    const Box reach = space::Aabb{blast.at, blast.at}.grown(std::max(blast.radius, one)).cells();
    tick.write(noises).insert({reach.low, reach.high});
}

std::optional<space::Occupant> describe(const View& view, RowId /*id*/, const Animal& animal) {
    const Species* species = view.shared<Fauna>().find(animal.species);
    if (species == nullptr || animal.activity == Activity::away) return std::nullopt;
    const Vec3 feet = species->way == Way::swim ? animal.position - up * (species->height / 2) : animal.position;
    return space::Occupant{.bounds = bounds_of(animal, *species),
                           .pose = space::Pose{feet}.turned(animal.heading),
                           .velocity = animal.velocity,
                           .mass_g = species->mass_g,
                           .is_solid = false};
}

Mate mate_of(const Actor& actor) {
    return {actor.animal->position, actor.animal->velocity, actor.id};
}

Gait* gait_of(Tick& tick, RowId id, const Animal& animal, const Species& species) {
    const auto all = tick.write(gaits);
    if (all.get(id).empty()) all.set(id, std::array{standing(animal, species)});
    return all.edit(id).data();
}

/// The animals of each species, in order of id. One of a species that no data defines stays as it is.
std::vector<std::vector<Actor>> muster(Tick& tick, const Fauna& fauna) {
    std::vector<std::vector<Actor>> actors(fauna.species().size());
    const auto rows = tick.write(creatures);
    for (const RowId id : rows.ids()) {
        const Species* species = fauna.find(rows.find(id)->species);
        if (species == nullptr) continue;
        Animal& animal = rows.edit(id);
        Gait* gait = species->way == Way::walk ? gait_of(tick, id, animal, *species) : nullptr;
        actors[species - fauna.species().data()].push_back({id, &animal, gait});
    }
    return actors;
}

/// The animals as they were at the start of the tick. Fliers pay no heed to one that is landing or has left.
Flock flock_of(const Species& species, std::span<const Actor> actors) {
    std::vector<Mate> mates;
    mates.reserve(actors.size());
    for (const Actor& actor : actors) {
        const Activity activity = actor.animal->activity;
        if (species.way != Way::fly || activity == Activity::roaming || activity == Activity::fleeing)
            mates.push_back(mate_of(actor));
    }
    return {species, mates};
}

void move_all(Tick& tick, const Species& species, std::span<Actor> actors, const Habitat& habitat,
              const Senses& senses) {
    const Flock flock = flock_of(species, actors);
    const Random random = tick.random("animals.turn");
    const Random whims = tick.lasting_random("animals.whim");
    const std::int64_t now = tick.number();
    const int whim_length = species.way == Way::walk ? walker_whim_ticks : whim_ticks;
    const auto act = [&](std::size_t index) {
        Actor& actor = actors[index];
        Animal& animal = *actor.animal;
        animal.patience = std::max(animal.patience - 1, 0);
        senses.alert(animal, species, habitat);
        const Turn turn{species, habitat, random.with(actor.id),
                        whims.with(actor.id).with((now + actor.id) / whim_length),
                        flock.pull_on(mate_of(actor), actor.looks)};
        switch (species.way) {
            case Way::walk: actor.footing = walk(animal, *actor.gait, turn); break;
            case Way::fly: fly(animal, turn); break;
            case Way::swim: swim(animal, turn); break;
        }
    };
    tick.parallel_for(actors.size(), act, animals_per_task);
    std::int64_t looks = 0;
    for (const Actor& actor : actors) {
        looks += actor.looks;
        if (actor.footing == nullptr) continue;
        const space::Aabb paws = space::Aabb::standing(actor.animal->position, Vec3::all(species.nose));
        tick.send(space::Load{actor.footing->id, space::footprint_of(paws), species.mass_g});
    }
    tick.count("moved", std::ssize(actors));
    tick.count("looks", looks);
}

}  // namespace

AnimalsSystem::AnimalsSystem(Setup& setup) {
    setup.owns(creatures, "Each animal: its place and velocity in voxels and ticks, and what it is doing",
               {.slots = slots});
    setup.owns(gaits, "The feet, hips and springs of each animal that walks, under its id", {.rows_of = creatures});
    setup.owns(noises, "The boxes of the digging and the blasts that animals have yet to notice");
    setup.on<terrain::Edited>(hear);
    setup.on<space::Blast>(hear_blast);
    space::publish(setup, creatures,
                   {.noun = "animal",
                    .describe = describe,
                    .responses = {.push = throw_animal, .feels_fluids = true, .sends_loads = true},
                    .can_be_solid = false});
    declare_commands(setup);
    declare_probes(setup);
}

void AnimalsSystem::step(Tick& tick) const {
    if (tick.read(creatures).last_id() != 0) {
        const auto& fauna = tick.shared<Fauna>();
        const Habitat habitat(tick);
        const Senses senses(tick);
        std::vector<std::vector<Actor>> actors = muster(tick, fauna);
        for (std::size_t kind = 0; kind < actors.size(); ++kind) {
            if (!actors[kind].empty()) move_all(tick, fauna.species()[kind], actors[kind], habitat, senses);
        }
    }
    if (tick.number() % glance_ticks != 0) return;
    const auto heard = tick.write(noises);
    for (const RowId id : heard.ids()) heard.erase(id);
}

SystemType system() {
    return system_type<AnimalsSystem>();
}

}  // namespace retick::animals
