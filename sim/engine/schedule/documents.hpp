#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sim/engine/schedule/setup.hpp"

namespace retick {

/// Something of the state that is of use outside a run. `export --out F.json` writes each under its name.
struct ExportDocument {
    /// Its key in the file.
    std::string name;
    /// Gives its content.
    std::function<Value(const View&)> write;
};

/// A system adds to these from its constructor: `setup.shared<ExportDocuments>().add(...)`.
class ExportDocuments {
public:
    /// For `Setup::shared`.
    explicit ExportDocuments(Setup& /*setup*/) {}

    /// Declares one.
    void add(ExportDocument document) const { all_->push_back(std::move(document)); }

    /// A table with the present content of each.
    static Value of(const View& view) {
        Value table = Value::table();
        if (const auto* documents = view.find_shared<ExportDocuments>()) {
            for (const ExportDocument& document : *documents->all_) table.set(document.name, document.write(view));
        }
        return table;
    }

private:
    std::unique_ptr<std::vector<ExportDocument>> all_ = std::make_unique<std::vector<ExportDocument>>();
};

}  // namespace retick
