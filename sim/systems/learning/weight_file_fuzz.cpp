#include "sim/systems/learning/weight_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace retick;
    try {
        const learning::AllWeights all = learning::read_weights({reinterpret_cast<const char*>(data), size});
        for (const learning::Task& task : learning::tasks) {
            RETICK_ASSERT(all[task.id].empty() || all[task.id].size() == task.shape.weight_count(),
                          "a network of the wrong shape was let in");
        }
    } catch (const InputError&) {
        return 0;
    }
    return 0;
}
