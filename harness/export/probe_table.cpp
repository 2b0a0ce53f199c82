#include "harness/export/probe_table.hpp"

#include "harness/export/npz.hpp"
#include "harness/io/names.hpp"
#include "harness/io/quoting.hpp"

namespace retick {
namespace {

class CsvProbes final : public ProbeTable {
public:
    CsvProbes(const Path& path, std::span<const std::string> probes) : file_(path) {
        file_.write("tick");
        for (const std::string& probe : probes) file_.write("," + csv_cell(probe));
        file_.write("\n");
    }

    void add(std::int64_t tick, std::span<const Decimal> values) override {
        file_.write(std::to_string(tick));
        for (const Decimal value : values) file_.write("," + value.to_string());
        file_.write("\n");
    }

    void commit() override { file_.commit(); }

private:
    AtomicFile file_;
};

/// An array's length comes before it, so the values wait in memory.
class NpzProbes final : public ProbeTable {
public:
    NpzProbes(const Path& path, std::vector<std::string> probes)
        : file_(path), probes_(std::move(probes)), values_(probes_.size()) {}

    void add(std::int64_t tick, std::span<const Decimal> values) override {
        ticks_.push_back(tick);
        for (std::size_t probe = 0; probe < values.size(); ++probe) values_[probe].push_back(to_double(values[probe]));
    }

    void commit() override {
        file_.add<std::int64_t>({"tick", "<i8", {std::ssize(ticks_)}}, ticks_);
        for (std::size_t probe = 0; probe < probes_.size(); ++probe)
            file_.add<double>({probe_array_name(probes_[probe]), "<f8", {std::ssize(ticks_)}}, values_[probe]);
        file_.commit();
    }

private:
    NpzFile file_;
    std::vector<std::string> probes_;
    std::vector<std::int64_t> ticks_;
    std::vector<std::vector<double>> values_;
};

}  // namespace

std::unique_ptr<ProbeTable> ProbeTable::open(const Path& path, std::vector<std::string> probes) {
    if (extension_of(path) == ".npz") return std::make_unique<NpzProbes>(path, std::move(probes));
    return std::make_unique<CsvProbes>(path, probes);
}

}  // namespace retick
