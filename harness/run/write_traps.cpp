#include "harness/run/write_traps.hpp"

#include <execinfo.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <map>

#include "harness/run/line_tables.hpp"
#include "sim/engine/state/chunk_memory.hpp"

namespace retick {

#ifdef __x86_64__
namespace {

/// In EFLAGS: the processor raises SIGTRAP after each instruction.
constexpr greg_t trap_flag = 0x100;
constexpr int stack_frames_max = 96;
constexpr std::size_t logged_writes_max = std::size_t{1} << 16;
/// A few seconds' worth.
constexpr std::int64_t traps_max = 1'000'000;

/// Whole pages, which nothing else shares.
class Pages {
public:
    Pages() = default;
    explicit Pages(std::size_t bytes) : size_(bytes) {
        void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) throw std::bad_alloc();
        data_ = static_cast<std::byte*>(memory);
    }
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;
    ~Pages() {
        if (data_ != nullptr) munmap(data_, size_);
    }

    std::byte* data() const { return data_; }
    bool holds(const void* address) const { return address >= data_ && address < data_ + size_; }
    void allow_writes(bool allowed) const { mprotect(data_, size_, allowed ? PROT_READ | PROT_WRITE : PROT_READ); }
    /// Keeps as much of the content as fits.
    void resize(std::size_t bytes) {
        if (bytes == size_) return;
        Pages other(bytes);
        std::copy_n(data_, std::min(bytes, size_), other.data_);
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
    }

private:
    std::byte* data_ = nullptr;
    std::size_t size_ = 0;
};

struct TrappedCell {
    std::uint32_t index = 0;
    std::uint32_t record = 0;
    const Column* column = nullptr;
    std::optional<std::int64_t> value;
};

struct TrappedChunk {
    const Field* field = nullptr;
    ChunkId id = 0;
    std::vector<TrappedCell> cells;
    Pages pages;
    /// Whether the instruction that is being stepped may write to it.
    bool is_open = false;

    std::optional<std::int64_t> value_of(const TrappedCell& cell) const {
        const std::span<const std::byte> bytes = field->bytes(id);
        if (cell.record >= bytes.size() / field->record_bytes()) return std::nullopt;
        return cell.column->load(&bytes[cell.record * field->record_bytes()]);
    }
};

/// What the watcher, the fields' memories and the signal handlers share. The handlers may allocate, since a signal
/// comes only from a write to the state, and never from within the allocator.
struct TrapLog {
    std::map<std::pair<const Field*, ChunkId>, TrappedChunk> chunks;
    bool is_on = false;
    /// The instruction that is being stepped, or 0.
    std::uintptr_t stepping = 0;
    std::int64_t traps = 0;
    std::vector<CellWrite> writes;
    /// For each write, an index into `stacks`.
    std::vector<std::size_t> stack_of_write;
    std::vector<CallStack> stacks;

    bool is_full() const { return traps > traps_max || writes.size() > logged_writes_max; }

    /// Logs the cells that have changed. `stack` is called if there are any.
    template <class ValueOf, class Stack>
    void note_changes(TrappedChunk& chunk, ValueOf value_of, Stack stack) {
        const std::size_t before = writes.size();
        for (TrappedCell& cell : chunk.cells) {
            const std::optional<std::int64_t> value = value_of(cell);
            if (std::exchange(cell.value, value) != value) writes.push_back({cell.index, value});
        }
        if (writes.size() == before) return;
        stack_of_write.resize(writes.size(), stacks.size());
        stacks.push_back(stack());
    }
};

TrapLog* active_log = nullptr;
struct sigaction usual_on_fault {};
struct sigaction usual_on_step {};

/// The calls that led to the frame at `from`, innermost first. From 0, all that led here.
CallStack callers_beyond(std::uintptr_t from) {
    std::array<void*, stack_frames_max> frames{};
    const int count = backtrace(frames.data(), stack_frames_max);
    CallStack stack;
    for (void* frame : std::span(frames).first(count)) {
        const auto address = reinterpret_cast<std::uintptr_t>(frame);
        // A return address is just past its call, and may belong to the next line.
        if (from == 0) stack.push_back(address - 1);
        if (address == from) from = 0;
    }
    return stack;
}

void on_write_fault(int /*signal*/, siginfo_t* info, void* context) {
    greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    for (auto& [key, chunk] : active_log->chunks) {
        if (chunk.is_open || !chunk.pages.holds(info->si_addr)) continue;
        chunk.pages.allow_writes(true);
        if (active_log->is_full()) return;
        chunk.is_open = true;
        active_log->stepping = registers[REG_RIP];
        registers[REG_EFL] |= trap_flag;
        return;
    }
    sigaction(SIGSEGV, &usual_on_fault, nullptr);  // a real crash, which now comes again
}

void on_stepped(int /*signal*/, siginfo_t* /*info*/, void* context) {
    greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    TrapLog& log = *active_log;
    const auto next = static_cast<std::uintptr_t>(registers[REG_RIP]);
    if (next == log.stepping) return;  // `rep movs` stops after each item
    registers[REG_EFL] &= ~trap_flag;
    ++log.traps;
    for (auto& entry : log.chunks) {
        TrappedChunk& chunk = entry.second;
        if (!std::exchange(chunk.is_open, false)) continue;
        chunk.pages.allow_writes(false);
        const auto stack = [&] {
            CallStack calls = callers_beyond(next);
            calls.insert(calls.begin(), log.stepping);
            return calls;
        };
        log.note_changes(
            chunk, [&](const TrappedCell& cell) { return chunk.value_of(cell); }, stack);
    }
    log.stepping = 0;
}

class TrappedMemory final : public ChunkMemory {
public:
    TrappedMemory(const Field& field, std::shared_ptr<TrapLog> log) : field_(&field), log_(std::move(log)) {}

    std::byte* allocate(ChunkId id, std::size_t bytes) override {
        const auto found = log_->chunks.find({field_, id});
        if (found == log_->chunks.end()) return others_->allocate(id, bytes);
        Pages& pages = found->second.pages;
        pages.resize(bytes);
        pages.allow_writes(!log_->is_on);
        return pages.data();
    }

    /// Here values change without a write to the chunk.
    void make_uniform(ChunkId id, std::span<const std::byte> record) override {
        const auto caller = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
        others_->make_uniform(id, record);
        const auto found = log_->chunks.find({field_, id});
        if (found == log_->chunks.end() || !log_->is_on) return;
        const auto value_of = [&](const TrappedCell& cell) -> std::optional<std::int64_t> {
            if (field_->info().chunk_bytes() == 0) return std::nullopt;
            return record.empty() ? 0 : cell.column->load(record.data());
        };
        log_->note_changes(found->second, value_of, [&] { return callers_beyond(caller); });
    }

private:
    const Field* field_;
    std::shared_ptr<TrapLog> log_;
    std::unique_ptr<ChunkMemory> others_ = make_heap_memory();
};

class WriteTraps final : public WriteWatcher {
public:
    WriteTraps(State& state, std::span<const CellAddress> cells) {
        for (std::uint32_t index = 0; index < cells.size(); ++index) {
            const CellAddress& cell = cells[index];
            Field* field = state.find(cell.field);
            if (field == nullptr || cell.column >= field->info().columns.size()) {
                throw InputError("there is no such cell to watch");
            }
            field->keep_chunks_in(std::make_unique<TrappedMemory>(*field, log_));
            TrappedChunk& chunk = log_->chunks[{field, cell.record.chunk}];
            chunk.field = field;
            chunk.id = cell.record.chunk;
            chunk.cells.push_back({index, cell.record.record, &field->info().columns[cell.column]});
        }
    }
    WriteTraps(const WriteTraps&) = delete;
    WriteTraps& operator=(const WriteTraps&) = delete;
    ~WriteTraps() override { turn_off(); }

    void begin() override {
        RETICK_ASSERT(active_log == nullptr, "two watchers have begun");
        callers_beyond(0);  // the first call loads the unwinder, which a signal handler must not
        active_log = log_.get();
        log_->is_on = true;
        struct sigaction action {};
        action.sa_flags = SA_SIGINFO;
        action.sa_sigaction = on_write_fault;
        sigaction(SIGSEGV, &action, &usual_on_fault);
        action.sa_sigaction = on_stepped;
        sigaction(SIGTRAP, &action, &usual_on_step);
        for (auto& [key, chunk] : log_->chunks) {
            for (TrappedCell& cell : chunk.cells) cell.value = chunk.value_of(cell);
            chunk.pages.allow_writes(false);
        }
    }

    std::vector<CellWrite> end() override {
        turn_off();
        if (log_->is_full()) throw EnvironmentError("that turn writes there too often to follow");
        return log_->writes;
    }

    SourceLine line_of(std::size_t write) const override {
        if (write >= log_->writes.size()) throw InputError("there is no such write");
        return line_of_writer(log_->stacks[log_->stack_of_write[write]]);
    }

private:
    void turn_off() {
        if (!std::exchange(log_->is_on, false)) return;
        for (const auto& [key, chunk] : log_->chunks) chunk.pages.allow_writes(true);
        sigaction(SIGSEGV, &usual_on_fault, nullptr);
        sigaction(SIGTRAP, &usual_on_step, nullptr);
        active_log = nullptr;
    }

    std::shared_ptr<TrapLog> log_ = std::make_shared<TrapLog>();
};

}  // namespace

std::unique_ptr<WriteWatcher> trap_writes(State& state, std::span<const CellAddress> cells) {
    return std::make_unique<WriteTraps>(state, cells);
}
#else
std::unique_ptr<WriteWatcher> trap_writes(State& /*state*/, std::span<const CellAddress> /*cells*/) {
    return nullptr;
}
#endif

}  // namespace retick
