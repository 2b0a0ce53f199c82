#include "sim/systems/bodies/separate.hpp"

#include <algorithm>

#include "sim/systems/bodies/blast.hpp"
#include "sim/systems/bodies/debris.hpp"
#include "sim/systems/bodies/features.hpp"

namespace retick::bodies {
namespace {

/// In m/s: how fast the corner of a cell bursts away at the highest stress, and how far a piece strays from that.
constexpr Fixed burst_speed = Fixed::whole(2);
constexpr Fixed stray_speed = Fixed::ratio(1, 4);
/// Radians a second for each m/s.
constexpr int tumble_rate = 12;

/// The exact rule: pieces burst from the middle of their cell and out of its open side, and tumble as they go.
Launch launch_of(const Substance& substance, Fixed stress, Vec3 offset, Vec3 outward, Random random) {
    const auto stray = [&](int first) {
        const auto part = [&](int key) { return random.with(first + key).between(-stray_speed, stray_speed); };
        return Vec3{part(0), part(1), part(2)};
    };
    const Fixed speed = burst_speed * squashed(stress) * (Fixed::ratio(1, 2) + substance.brittleness.fixed());
    return {(offset + outward) * speed + stray(0), (cross(offset, outward) * speed + stray(3)) * tumble_rate};
}

/// The direction in which a cell has no neighbours.
Vec3 open_side(const Shape& shape, std::size_t cell) {
    const auto open = [&](int face) { return shape.neighbours[cell][face] == Shape::none ? 1 : 0; };
    return Vec3::corner_of({open(1) - open(0), open(3) - open(2), open(5) - open(4)});
}

/// Breaks one body.
class Breaker {
public:
    Breaker(const Store& store, const Mover& mover, const Damage& damage)
        : store_(store), rules_(store.rules), mover_(mover), shape_(*mover.shape), damage_(damage) {}

    /// Returns the cells that are to be debris.
    std::vector<std::int32_t> separate(Charges& charges, std::int64_t& room) {
        std::vector<std::int32_t> loose;
        if (damage_.broken.empty()) {
            store_.put(mover_.id, body_of(shape_, shape_.cells_in(shape_.bounds)), mover_.shape);
            return loose;
        }
        for (std::size_t cell = 0; cell < shape_.cells.size(); ++cell) {
            if (damage_.broken[cell] != 0) loose.push_back(static_cast<std::int32_t>(cell));
        }
        store_.add_to_tally(&Tally::cells_broken, std::ssize(loose));
        return split(std::move(loose), charges, room);
    }

    /// Makes bodies of what the broken cells leave, and adds the parts that are too small or too many to `loose`.
    std::vector<std::int32_t> split(std::vector<std::int32_t> loose, Charges& charges, std::int64_t& room) {
        std::vector<std::vector<std::int32_t>> parts = connected_parts(shape_, damage_.broken);
        std::ranges::stable_sort(parts, std::ranges::greater{}, [](const auto& part) { return part.size(); });
        ++room;
        for (const std::vector<std::int32_t>& part : parts) {
            if (part.size() > 1 && room > 0) {
                add_part(part);
                --room;
            } else {
                loose.insert(loose.end(), part.begin(), part.end());
            }
        }
        share_joints();
        store_.contacts.erase(mover_.id);
        if (parts_.empty()) store_.erase(mover_.id);
        store_.wake_near(mover_.body.bounds.box());
        std::erase_if(loose, [&](std::int32_t cell) { return detonates(cell, charges); });
        return loose;
    }

    /// Broken cells split in thirds while `spare` pieces allow.
    void scatter(std::span<const std::int32_t> loose, std::int64_t& spare, std::vector<Piece>& all) const {
        const Random random = store_.tick.random("bodies.launch").with(mover_.id);
        const std::size_t first = all.size();
        const Predictor* predictor = PredictorSocket::find(store_.tick);
        const bool is_sampled = predictor != nullptr && predictor->wants_samples(store_.tick, true);
        const bool is_driven = predictor != nullptr && predictor->drives(store_.tick, Question::debris);
        std::vector<DebrisFeatures> features;
        std::vector<Launch> launches;
        for (const std::int32_t cell : loose) {
            const Fixed stress = damage_.strains[cell].stress;
            const Vec3 outward = open_side(shape_, cell);
            const Piece whole = piece_of(cell);
            const bool splits =
                damage_.broken[cell] != 0 && substance(cell).fracture_depth > 0 && spare >= pieces_per_split - 1;
            if (splits) spare -= pieces_per_split - 1;
            Box::of_size({1, 1, 1}).grown(splits ? 1 : 0).for_each([&](Int3 third) {
                const Vec3 offset = Vec3::corner_of(third) * Fixed::ratio(2, 3);
                all.push_back(splits ? third_of(whole, mover_.axes, third) : whole);
                if (is_sampled || is_driven)
                    features.push_back(debris_features(substance(cell), stress, offset, outward));
                if (is_sampled || !is_driven)
                    launches.push_back(
                        launch_of(substance(cell), stress, offset, outward, random.with(cell).at(third)));
            });
        }
        const std::span<Piece> pieces = std::span(all).subspan(first);
        if (pieces.empty()) return;
        if (is_sampled) send_samples(pieces, features, launches);
        launches.resize(pieces.size());
        if (is_driven) predictor->predict_debris(store_.tick, store_.tick.may_use_simd(), features, launches);
        for (std::size_t index = 0; index < pieces.size(); ++index) {
            pieces[index].velocity += mover_.axes * Vector::of(launches[index].velocity) * rules_.metre_per_second;
            pieces[index].spin += mover_.axes * Vector::of(launches[index].spin) / Rules::substeps_per_second;
        }
    }

private:
    struct Part {
        RowId id = 0;
        std::shared_ptr<const Shape> shape;
    };

    const Substance& substance(std::int32_t cell) const { return rules_[shape_.cells[cell].material()]; }
    Vector kick(std::int32_t cell) const { return damage_.kicks.empty() ? Vector{} : damage_.kicks[cell]; }
    bool settles() const { return mover_.body.settles != 0 || rules_.settling == Settling::all; }

    /// A part moves on as it did within the whole, and gains what blasts gave its own cells.
    Body body_of(const Shape& part, std::span<const std::int32_t> cells) const {
        const Vector arm = mover_.axes * (part.centre - shape_.centre);
        Vector push;
        Vector torque;
        for (std::size_t index = 0; index < cells.size() && !damage_.kicks.empty(); ++index) {
            const Vector share = kick(cells[index]) * part.shares[index];
            push += share;
            torque += cross(part.arm(index), share);
        }
        Body body = mover_.body;
        body.position += arm;
        body.velocity = mover_.velocity_at(arm) + mover_.axes * push;
        body.spin += rules_.planar ? Vector::along(1, torque.y / part.inertia[1].y)
                                   : mover_.axes * (part.inverse_inertia * torque);
        return body;
    }

    void add_part(std::span<const std::int32_t> indices) {
        std::vector<Cell> cells;
        std::vector<Strain> strains;
        std::uint32_t breaks_at = 0;
        for (const std::int32_t cell : indices) {
            cells.push_back(shape_.cells[cell]);
            const Strain& strain = strains.emplace_back(damage_.strains[cell]);
            if (strain.breaks_at != 0 && (breaks_at == 0 || strain.breaks_at < breaks_at)) breaks_at = strain.breaks_at;
        }
        const auto shape = std::make_shared<const Shape>(cells, shape_.grade, rules_);
        Body body = body_of(*shape, indices);
        body.breaks_at = breaks_at;
        body.peak_stress = std::ranges::max(strains, {}, &Strain::stress).stress;
        if (!parts_.empty()) {
            body.name = 0;
            body.hold = Hold::free;
        }
        if (body.name == 0 && settles()) body.settles = 1;
        parts_.push_back({store_.put(parts_.empty() ? mover_.id : 0, body, shape), shape});
        store_.strains.set(parts_.back().id, strains);
    }

    /// A fixed joint holds every part that has cells in its patch, and a hinge the largest of them.
    void share_joints() const {
        for (const RowId id : store_.joints.ids()) {
            Joint joint = *store_.joints.find(id);
            const int end = joint.ends[0] == mover_.id ? 0 : 1;
            if (joint.ends[end] != mover_.id) continue;
            joint.impulse = joint.twist = {};
            int held = 0;
            for (const Part& part : parts_) {
                if (part.shape->cells_in(joint.patches[end].box()).empty()) continue;
                joint.ends[end] = part.id;
                if (held++ == 0) {
                    store_.joints.set(id, joint);
                } else if (joint.kind == JointKind::fixed && store_.joints.try_insert(joint) == 0) {
                    store_.tick.warn("there are too many joints, so a fragment came loose");
                }
            }
            store_.wake(joint.ends[1 - end]);
            if (held > 0) continue;
            store_.joints.erase(id);
            store_.add_to_tally(&Tally::joints_broken, 1);
        }
    }

    bool detonates(std::int32_t cell, Charges& charges) const {
        if (substance(cell).power == zero) return false;
        charges.add(piece_of(cell).position, substance(cell), shape_.side * shape_.side * shape_.side);
        store_.tick.book(detonated, -matter_of(shape_.grade));
        return true;
    }

    Piece piece_of(std::int32_t cell) const {
        const Vector arm = mover_.axes * shape_.arm(cell);
        return {.position = mover_.body.position + arm,
                .rotation = mover_.body.rotation,
                .velocity = mover_.velocity_at(arm) + mover_.axes * kick(cell),
                .spin = mover_.body.spin,
                .colour = shape_.cells[cell].colour,
                .stroke = mover_.body.stroke,
                .material = shape_.cells[cell].material(),
                .grade = mover_.body.grade,
                .settles = settles()};
    }

    void send_samples(std::span<const Piece> pieces, std::span<const DebrisFeatures> features,
                      std::span<const Launch> launches) const {
        const auto weight = [&](std::size_t piece) { return rules_[pieces[piece].material].ml_weight.fixed(); };
        store_.tick.send(samples_of<DebrisSamples>(mover_.id, features, launches, weight));
    }

    const Store& store_;
    const Rules& rules_;
    const Mover& mover_;
    const Shape& shape_;
    const Damage& damage_;
    std::vector<Part> parts_;
};

}  // namespace

void break_apart(const Store& store, const Stage& stage, std::span<const Damage> damages) {
    const auto is_harmed = [](const Damage& damage) { return !damage.broken.empty() || !damage.kicks.empty(); };
    if (std::ranges::none_of(damages, is_harmed)) return;
    Charges charges;
    std::vector<Piece> pieces;
    std::int64_t room = store.room();
    std::int64_t spare = spare_pieces(store);
    for (const Damage& damage : damages) {
        if (!is_harmed(damage)) continue;
        Breaker breaker(store, stage.movers[damage.slot], damage);
        const std::vector<std::int32_t> loose = breaker.separate(charges, room);
        spare -= std::ssize(loose);
        breaker.scatter(loose, spare, pieces);
    }
    add_debris(store, pieces);
    charges.light(store);
}

void remove_cells(const Store& store, RowId id, std::vector<std::uint8_t> gone) {
    Mover mover{.id = id, .body = *store.bodies.find(id), .shape = store.shape(id)};
    mover.orient(store.rules);
    const std::span<const Strain> strains = store.strains.get(id);
    Damage damage{.strains = {strains.begin(), strains.end()}, .broken = std::move(gone)};
    damage.strains.resize(damage.broken.size());
    Breaker breaker(store, mover, damage);
    Charges charges;
    std::int64_t room = store.room();
    std::int64_t spare = 0;
    std::vector<Piece> pieces;
    breaker.scatter(breaker.split({}, charges, room), spare, pieces);
    add_debris(store, pieces);
    charges.light(store);
}

}  // namespace retick::bodies
