#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

#include "sim/engine/data/parameter.hpp"
#include "sim/engine/schedule/tick.hpp"

namespace retick {

/// How a field is laid out, where the defaults do not serve.
struct FieldOptions {
    /// Of a grid: the side of a cell, from 1 to 64 voxels.
    int cell_size = 1;
    /// Of a 2D grid: 1 or more.
    int layers = 1;
    /// Of a grid, in cells, when it does not simply cover the world. A 2D grid ignores z.
    Int3 extent;
    /// The other valid value that `--fault` puts in place of a record's first value. By default it goes one step
    /// towards zero, and from zero to one.
    std::function<std::int64_t(std::int64_t)> fault;
    /// Of a table: a power of two from 64 to 2^28. It holds one row fewer than this at once, and any number over time.
    std::uint32_t slots = Layout::id_limit;
    /// Of blobs: the table, declared before them, with whose rows they go.
    std::optional<FieldName> rows_of;
};

/// Something that a scenario, a player or a peer can ask for. `arguments` have been checked against the parameters.
struct Command {
    /// Lower case, and unlike that of any other command. Begin it with the system's, as in `moss.sow`.
    std::string name;
    /// One line, for `describe`.
    std::string about;
    /// The keys of its arguments.
    std::vector<Parameter> parameters;
    /// Does it, in a turn of its system at the start of a tick.
    std::function<void(Tick&, const Value& arguments)> apply;
    /// Optional. Runs at load, and refuses (`Value::refuse`) what the parameters alone cannot. It reads no field.
    std::function<void(const View&, const Value& arguments)> check;
};

/// A named measurement of the state.
struct Probe {
    /// Lower case, and unlike that of any other probe.
    std::string name;
    /// One line, which gives the unit of its reading.
    std::string about;
    /// The keys of its arguments.
    std::vector<Parameter> parameters;
    /// Gives the reading. It changes nothing.
    std::function<Decimal(const View&, const Value& arguments)> measure;
    /// For a probe of something that its arguments name: false while there is no such thing. A run in which there
    /// never is one ends in an error, so that a misspelt name cannot pass for a reading of 0.
    std::function<bool(const View&, const Value& arguments)> is_present;
    /// What kind of thing that is, for the error: "body".
    std::string named;
};

/// Something that fills space though no 3D grid holds it, for `export`.
struct ExportVolume {
    /// Gives all the voxels of a box one value.
    using Paint = std::function<void(const Box&, Fixed value)>;

    /// Of the grid in the exported file.
    std::string name;
    /// One line, which gives the unit of its values.
    std::string about;
    /// Paints each voxel whose value is not zero, once.
    std::function<void(const View&, const Paint&)> sample;
};

/// Which chunks a system steps, and what can wake them: see `Setup::sleeps`.
struct SleepRule {
    /// The grid whose chunks sleep. A tile stands for all its layers.
    FieldName chunks_of;
    /// Every field that the test reads. A change to one that is not a grid wakes the test for all chunks.
    std::vector<FieldName> watches;
    /// How far beyond a chunk the test reads, in voxels.
    int reach = 0;
};

/// A system's offer to take hand-overs of one type: see `Tick::hand_over`.
template <class Parcel>
struct Taker {
    /// Of the takers that accept a parcel, the one of highest rank gets it. Retick's own have ranks below 100. Two of
    /// one rank are an error.
    int rank = 100;
    /// Optional: whether it wants this parcel. One that is not wanted goes to the next rank.
    std::function<bool(const View&, const Parcel&)> accepts;
    /// Runs in a turn of the taker, which keeps the matter in its fields and calls `Tick::receive` for it.
    std::function<void(Tick&, const Parcel&)> take;
};

/// What a system declares in its constructor. The harness derives all that it does from these declarations.
class Setup {
public:
    /// The engine makes one for each system.
    Setup(Engine& engine, std::size_t system) : engine_(&engine), system_(system) {}

    /// Its size and scale.
    const World& world() const;
    /// Whether the scenario runs a system.
    bool is_on(std::string_view system) const;

    /// Declares a field that this system alone writes. `about` says what it holds, and in what unit.
    template <class Declaration>
    void owns(const Declaration& declaration, std::string about, FieldOptions options = {}) {
        using Record = typename Declaration::Record;
        add_field(declaration, Declaration::kind, detail::columns_of<Record>(), sizeof(Record), std::move(about),
                  std::move(options));
    }

    /// Declares a key of this system's table in a scenario, and returns its checked value.
    Value setting(Parameter parameter);
    /// A top-level table of the data files, with the scenario's own laid over the built-in ones.
    const Value& data(std::string_view table);
    /// Checks a data entry: see Parameter. `what` names the entry in errors.
    Value check(const Value& table, const std::vector<Parameter>& parameters, std::string_view what);
    /// The content of the file that a checked `Parameter::file` names.
    std::span<const std::byte> asset(const Value& name) const;

    /// One constant `T(Setup&)` for the whole simulation, made when a system first asks. It is for tables that are
    /// read from data and that several systems or a presenter need: see `View::shared`.
    template <class T>
    const T& shared() {
        std::shared_ptr<const void>& slot = shared_slot(typeid(T));
        if (!slot) slot = std::make_shared<const T>(*this);
        return *static_cast<const T*>(slot.get());
    }

    /// One `T()` for the whole simulation, to which any system may add while it is set up. From then on it is constant,
    /// and `View::find_shared` gives it.
    template <class T>
    T& registry() {
        std::shared_ptr<const void>& slot = shared_slot(typeid(T));
        if (!slot) slot = std::make_shared<T>();
        return *static_cast<T*>(const_cast<void*>(slot.get()));
    }

    /// Declares a command. Throws InputError when another has its name.
    void command(Command command);
    /// Declares a probe. Throws InputError when another has its name.
    void probe(Probe probe);
    /// Adds a line to what `inspect --at` says of a voxel. `none` leaves it out.
    void reading(std::string name, std::function<Value(const View&, Int3 voxel)> read);
    /// Declares a volume for `export`.
    void volume(ExportVolume volume);

    /// Adds work that runs in this system's turn, just before each of its steps. `ticks` is the system's period.
    void before_step(std::function<void(Tick&, int ticks)> work);

    /// Listens for events of a type: `handle(Tick&, const Event&)` runs in a turn of this system.
    template <class Event, class Handle>
    void on(Handle handle) {
        listen(typeid(Event), [handle = std::move(handle)](Tick& tick, const void* event) {
            handle(tick, *static_cast<const Event*>(event));
        });
    }

    /// Offers to take hand-overs of a type. Listening with `on` only watches them.
    template <class Parcel>
    void takes(Taker<Parcel> taker) {
        const auto of = [](const void* parcel) -> const Parcel& { return *static_cast<const Parcel*>(parcel); };
        add_taker(
            typeid(Parcel), taker.rank,
            [of, accepts = std::move(taker.accepts)](const View& view, const void* parcel) {
                return !accepts || accepts(view, of(parcel));
            },
            [of, take = std::move(taker.take)](Tick& tick, const void* parcel) { take(tick, of(parcel)); });
    }

    /// Declares a line of the ledger for a substance. Its name begins with `ledger.`. `scale` is how many of its units
    /// make one unit of a hand-over, from 1 to 2^30.
    void books(const Account& account, const std::string& substance, std::string about, std::int64_t scale = 1);
    /// Says how much of a substance this system's fields hold. All counts must add up to all that was booked.
    void counts(const std::string& substance, std::function<std::int64_t(const View&)> count);

    /// Declares chunks that are stepped only while they have work: see `Tick::awake`.
    Sleep sleeps(SleepRule rule);
    /// Makes a field part of a group. A sleep rule that watches the group's name watches all its fields, whichever
    /// system adds them and whenever.
    void groups(const FieldName& group, const FieldName& field);

private:
    void add_field(const FieldName& name, FieldKind kind, std::vector<Column> columns, std::size_t record_bytes,
                   std::string about, FieldOptions options);
    std::shared_ptr<const void>& shared_slot(const std::type_info& type);
    void listen(const std::type_info& type, std::function<void(Tick&, const void*)> handle);
    void add_taker(const std::type_info& type, int rank, std::function<bool(const View&, const void*)> accepts,
                   std::function<void(Tick&, const void*)> take);

    Engine* engine_;
    std::size_t system_;
};

}  // namespace retick
