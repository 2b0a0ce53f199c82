#pragma once

#include <string>
#include <vector>

#include "render/presenter.hpp"

namespace retick::render {

/// A named view of some grids.
struct DebugView {
    std::string name;
    std::string about;
    /// Each is FIELD or FIELD:COLUMN. A view with none is drawn by a presenter, which finds its name in `Look::view`.
    std::vector<std::string> fields;
};

/// Those that the modules which are on declare, and `awake`. Of two with one name, the later holds. Throws InputError
/// for a declaration that is wrong.
std::vector<DebugView> debug_views(const View& view);

/// Shows the field that `Look::view` names in false colours, from blue at zero to red at its largest magnitude in this
/// frame. Throws InputError when the view names no grid.
class DebugViewPresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;
};

}  // namespace retick::render
