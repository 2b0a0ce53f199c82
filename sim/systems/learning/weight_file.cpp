#include "sim/systems/learning/weight_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/json.hpp"
#include "sim/engine/data/text.hpp"

namespace retick::learning {
namespace {

/// The items of a list that must have `count` of `what`.
std::span<const Value> sized(const Value& list, int count, const std::string& place, std::string_view what) {
    const bool is_list = list.type() == Value::Type::list;
    if (is_list && std::ssize(list.items()) == count) return list.items();
    throw InputError(fmt::format("{} must be a list of {} {}, but {}", place, count, what,
                                 is_list          ? fmt::format("it has {}", list.items().size())
                                 : list.is_none() ? "it is missing"
                                                  : "it is not a list"));
}

Fixed read_weight(const Value& weight, const std::string& place) {
    const Decimal most = Decimal::of(weight_max);
    if (weight.type() == Value::Type::number && weight.number() >= -most && weight.number() <= most)
        return weight.fixed();
    throw InputError(fmt::format("{0} holds {1}; a weight is a number from -{2} to {2}", place,
                                 weight.is_none() ? "null" : excerpt(weight.to_string()), most.to_string()));
}

std::vector<Fixed> read_network(const Task& task, const Value& network) {
    const Shape& shape = task.shape;
    const std::string name = fmt::format("{}.{}", document_name, task.name);
    const std::span<const Value> layers = sized(network, shape.layers, name, "layers");
    std::vector<Fixed> values;
    for (int layer = 0; layer < shape.layers; ++layer) {
        const std::string place = fmt::format("{}[{}]", name, layer);
        if (layers[layer].type() != Value::Type::table)
            throw InputError(place + " must be an object with weights and biases");
        const int neurons = shape.widths[layer + 1];
        const auto rows = sized(layers[layer]["weights"], neurons, place + ".weights", "rows, one for each neuron");
        const auto biases = sized(layers[layer]["biases"], neurons, place + ".biases", "numbers, one for each neuron");
        for (int neuron = 0; neuron < neurons; ++neuron) {
            const std::string row = fmt::format("{}.weights[{}]", place, neuron);
            for (const Value& weight : sized(rows[neuron], shape.widths[layer], row, "numbers, one for each input"))
                values.push_back(read_weight(weight, row));
            values.push_back(read_weight(biases[neuron], place + ".biases"));
        }
    }
    return values;
}

Value write_layer(const Shape& shape, int layer, std::span<const Fixed> values) {
    Value rows = Value::list();
    Value biases = Value::list();
    for (int neuron = 0; neuron < shape.widths[layer + 1]; ++neuron) {
        const auto own = values.subspan(shape.start_of(layer) + neuron * shape.row_of(layer), shape.row_of(layer));
        Value row = Value::list();
        for (const Fixed weight : own.first(own.size() - 1)) row.append(Decimal::of(weight));
        rows.append(std::move(row));
        biases.append(Decimal::of(own.back()));
    }
    return Value::table({{"weights", rows}, {"biases", biases}});
}

}  // namespace

AllWeights read_weights(std::string_view json) {
    const Value file = parse_json(json);
    const Value networks = file.type() == Value::Type::table ? file[document_name] : Value();
    if (networks.type() != Value::Type::table || networks.keys().empty())
        throw InputError("it holds no networks; write one with `export --out F.json` from a run that has trained");
    AllWeights all;
    for (const std::string& name : networks.keys()) {
        const auto* task = std::ranges::find(tasks, name, &Task::name);
        if (task == tasks.end())
            throw InputError(fmt::format("unknown network {}; use stress, fracture or debris", excerpt(name)));
        all[task->id] = read_network(*task, networks[name]);
    }
    return all;
}

Value write_weights(const View& view) {
    Value networks = Value::table();
    for (const Task& task : tasks) {
        const std::span<const Fixed> values = view.read(weights).get(task.id);
        if (values.size() != task.shape.weight_count()) continue;
        Value layers = Value::list();
        for (int layer = 0; layer < task.shape.layers; ++layer) layers.append(write_layer(task.shape, layer, values));
        networks.set(task.name, std::move(layers));
    }
    return networks;
}

}  // namespace retick::learning
