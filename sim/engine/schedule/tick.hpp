#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

#include "sim/engine/schedule/view.hpp"

namespace retick {

/// One line of the ledger: the net amount of a substance that has entered the world in one way.
using Account = Global<std::int64_t>;

/// Names a rule that `Setup::sleeps` declared.
struct Sleep {
    /// Among the rules that were declared, from 0.
    std::size_t index = 0;
};

/// What a system may do in its turn. Only the functions of View may be called inside a parallel pass.
class Tick : public View {
public:
    /// The engine makes one for each turn.
    Tick(Engine& engine, std::size_t system) : View(engine), engine_(&engine), system_(system) {}

    /// A writer for one of this system's own fields.
    template <class Declaration>
    typename Declaration::Writer write(const Declaration& declaration) {
        return typename Declaration::Writer(
            owned_field(declaration, Declaration::kind, sizeof(typename Declaration::Record)));
    }

    /// Books matter that entered the world; a negative amount left it.
    void book(const Account& account, std::int64_t amount);

    /// Queues an event for the systems that listen for its type (`Setup::on`). Events arrive in the order sent, as soon
    /// as the present command or step ends. One that nobody listens for is dropped.
    template <class Event>
    void send(Event event) {
        send_event(typeid(Event), std::make_shared<const Event>(std::move(event)));
    }
    /// Whether any system listens for a type of event, so that one that is dear to make can be left unmade.
    template <class Event>
    bool is_heard() const {
        return has_listeners(typeid(Event));
    }

    /// Gives away matter that this system has just taken out of its fields. It arrives like an event, at exactly one
    /// taker (`Setup::takes`), after which any listeners hear of it. The giver books nothing: `from`, one of its
    /// accounts, is debited when the taker calls `receive`, so what nobody receives shows in `ledger.error`.
    template <class Parcel>
    void hand_over(const Account& from, Parcel parcel) {
        send_parcel(from, typeid(Parcel), std::make_shared<const Parcel>(std::move(parcel)));
    }
    /// For a taker: moves an amount, in the hand-over's unit, from the giver's account to one of its own.
    void receive(const Account& into, std::int64_t amount);

    /// Runs `work(index)` for each index below `count`, in any order and on any threads. Each call writes only what is
    /// its own; join the results afterwards, in order of index. `grain` is how many calls are worth waking a thread
    /// for.
    void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t grain = 1);

    /// The chunks that have work, in order. `has_work` is a pure test of the fields that the rule watches, and is asked
    /// again only where they changed. With sleep turned off this is every chunk, so stepping one that has no work must
    /// change nothing. The list holds until the next call for the same rule.
    std::span<const ChunkId> awake(Sleep rule, const std::function<bool(ChunkId)>& has_work);

    /// Stamps some chunks of an owned grid, then calls `work(ChunkId, span of cells)` for each in parallel.
    template <class Grid, class Work>
    void for_each_chunk(const Grid& grid, std::span<const ChunkId> chunks, Work&& work) {
        constexpr std::size_t chunks_per_task = 8;
        const typename Grid::Writer writer = write(grid);
        std::vector<typename Grid::Writer::Chunk> cells;
        cells.reserve(chunks.size());
        for (const ChunkId chunk : chunks) cells.push_back(writer.edit(chunk));
        parallel_for(
            chunks.size(), [&](std::size_t index) { work(chunks[index], cells[index]); }, chunks_per_task);
    }

    /// This system's one object of a type, for scratch memory or for what can be derived from the state. The scheduler
    /// may replace it with a new `T()` before any turn, and no result may depend on whether it did.
    template <class T>
    T& cache() {
        std::shared_ptr<void>& slot = cache_slot(typeid(T));
        if (!slot) slot = std::make_shared<T>();
        return *static_cast<T*>(slot.get());
    }

    /// The run's own implementation of an interface that the system defines, or null when the CPU must do the work. The
    /// results are the same. It is made when first asked for, and may keep nothing that affects a later call.
    template <class Interface>
    Interface* accelerator() {
        return static_cast<Interface*>(find_accelerator(typeid(Interface)));
    }

    /// Reports that the present command could not take effect. It must have changed nothing.
    void decline(std::string reason);
    /// Tells the user that something was left undone, such as when a limit is hit.
    void warn(std::string message);
    /// Adds to an exact measure of work done, such as "contacts". It is no part of the state.
    void count(std::string_view counter, std::int64_t amount);
    /// False when the plain instructions must be used in place of vector ones. The results are the same.
    bool may_use_simd() const;

private:
    Field& owned_field(const FieldName& name, FieldKind kind, std::size_t record_bytes);
    void send_event(const std::type_info& type, std::shared_ptr<const void> event);
    void send_parcel(const Account& from, const std::type_info& type, std::shared_ptr<const void> parcel);
    bool has_listeners(const std::type_info& type) const;
    std::shared_ptr<void>& cache_slot(const std::type_info& type);
    void* find_accelerator(const std::type_info& interface);

    Engine* engine_;
    std::size_t system_;
};

}  // namespace retick
