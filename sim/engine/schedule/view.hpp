#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <typeinfo>

#include "sim/engine/data/value.hpp"
#include "sim/engine/math/random.hpp"
#include "sim/engine/schedule/world.hpp"
#include "sim/engine/state/global.hpp"
#include "sim/engine/state/grid.hpp"
#include "sim/engine/state/table.hpp"

namespace retick {

class State;
struct Engine;

/// A simulation as probes, presenters and parallel passes see it: all of it can be read, from any thread.
class View {
public:
    /// The engine makes these.
    explicit View(const Engine& engine) : engine_(&engine) {}

    /// The tick that is running, or that ran last. The world is built in tick 0.
    std::int64_t number() const;
    /// Its size and scale.
    const World& world() const;
    /// Whether the scenario runs a system.
    bool is_on(std::string_view system) const;
    /// Every field, without its type. It is for the harness.
    const State& state() const;

    /// A reader for any system's field, or the value of a global. The fields of a system that is off read as zeros.
    /// It looks the name up, so take a reader before a loop and not inside it.
    template <class Declaration>
    auto read(const Declaration& declaration) const {
        const Field& found = field(declaration, Declaration::kind, sizeof(typename Declaration::Record));
        if constexpr (Declaration::kind == FieldKind::global) {
            return *reinterpret_cast<const typename Declaration::Record*>(found.data(0));
        } else {
            return typename Declaration::Reader(found);
        }
    }

    /// Random numbers for one purpose that are new on every tick. Go on with `.at(cell)` or `.with(id)`.
    Random random(std::string_view purpose) const { return lasting_random(purpose).with(number()); }
    /// Random numbers for one purpose that are the same on every tick.
    Random lasting_random(std::string_view purpose) const;

    /// What `Setup::shared` made, or null if no system that is on asked for it.
    template <class T>
    const T* find_shared() const {
        return static_cast<const T*>(shared_object(typeid(T)));
    }
    /// The same, where it must have been made.
    template <class T>
    const T& shared() const {
        const T* found = find_shared<T>();
        RETICK_ASSERT(found != nullptr, std::string("no system shares ") + typeid(T).name());
        return *found;
    }

    /// The simulation's one object of a type, for an index that follows the state and that all its readers share. As
    /// with `Tick::cache`, it may be replaced with a new `T()` before any turn. Fetch it and bring it up to date
    /// outside parallel passes, and on one thread.
    template <class T>
    T& derived() const {
        std::shared_ptr<void>& slot = derived_slot(typeid(T));
        if (!slot) slot = std::make_shared<T>();
        return *static_cast<T*>(slot.get());
    }

    /// The content of the file that a checked `Parameter::file` names.
    std::span<const std::byte> asset(const Value& name) const;

protected:
    const Field& field(const FieldName& name, FieldKind kind, std::size_t record_bytes) const;

private:
    const void* shared_object(const std::type_info& type) const;
    std::shared_ptr<void>& derived_slot(const std::type_info& type) const;

    const Engine* engine_;
};

}  // namespace retick
