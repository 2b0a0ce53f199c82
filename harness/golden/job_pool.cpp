#include "harness/golden/job_pool.hpp"

#include <vector>

namespace retick {

void JobPool::run() {
    std::vector<std::pair<Child, End>> running;
    while (!waiting_.empty() || !running.empty()) {
        for (; !waiting_.empty() && std::ssize(running) < jobs_; waiting_.pop_front())
            running.emplace_back(waiting_.front().first(), std::move(waiting_.front().second));
        std::vector<Child*> children;
        for (auto& [child, end] : running) children.push_back(&child);
        const auto ended = running.begin() + static_cast<std::ptrdiff_t>(Child::wait_for_any(children, meanwhile_));
        ended->second(ended->first.finish());
        running.erase(ended);
    }
}

}  // namespace retick
