#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sim/engine/schedule/setup.hpp"

namespace retick {

/// Something of the state that is of use outside a run. `export --out F.json` writes each under its name.
struct Document {
    std::string name;
    std::function<Value(const View&)> write;
};

/// A system adds to these from its constructor: `setup.shared<Documents>().add(...)`.
class Documents {
public:
    explicit Documents(Setup& /*setup*/) {}

    void add(Document document) const { all_->push_back(std::move(document)); }

    /// A table with the present content of each.
    static Value of(const View& view) {
        Value table = Value::table();
        if (const auto* documents = view.find_shared<Documents>()) {
            for (const Document& document : *documents->all_) table.set(document.name, document.write(view));
        }
        return table;
    }

private:
    std::unique_ptr<std::vector<Document>> all_ = std::make_unique<std::vector<Document>>();
};

}  // namespace retick
