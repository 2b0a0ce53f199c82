// A game for tests, with every kind of state and input. Its first argument says how it goes wrong, if at all, and a
// second one names a file to write.
#define _POSIX_C_SOURCE 200809L
#include <fenv.h>
#include <math.h>
#include <retick/game.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    int8_t small;
    void* pointer;
    float narrow;
    double wide;
    uint64_t large;
} Set;

typedef struct {
    int32_t amount;
} Add;

static const char* how = "";
static Set last;
static int32_t total;
static int32_t added;
static uint16_t* trail;
static size_t trail_length;

static int is(const char* name) {
    return strcmp(how, name) == 0;
}

static void* locate_trail(void* user, size_t* count) {
    (void)user;
    *count = trail_length;
    return trail;
}

static void resize_trail(void* user, size_t count) {
    (void)user;
    trail = realloc(trail, (count + 1) * sizeof *trail);
    while (trail_length < count) trail[trail_length++] = 0;
    trail_length = count;
}

static void save_total(void* user, retick_game* game) {
    (void)user;
    retick_write(game, &total, sizeof total);
}

static int load_total(void* user, const void* data, size_t bytes) {
    (void)user;
    if (bytes == sizeof total) memcpy(&total, data, bytes);
    return bytes == sizeof total;
}

static void set(void* user, const void* input) {
    (void)user;
    last = *(const Set*)input;
}

static int32_t descend(int32_t depth) {
    volatile char frame[4000] = {0};
    return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}

static void add(void* user, const void* input) {
    (void)user;
    const int32_t amount = ((const Add*)input)->amount;
    if (is("crash") && amount == 9) raise(SIGSEGV);
    if (is("overflow") && amount == 9) total = descend(0);
    while (is("hang") && amount == 9) pause();
    if (is("exit") && amount == 9) exit(0);
    total += amount;
}

static double read_total(void* user) {
    (void)user;
    if (is("probe-writes")) last.small ^= 1;
    return is("probe-nan") ? NAN : (double)total;
}

static void step(retick_game* game) {
    const int64_t tick = retick_tick(game);
    // It grows over several chunks, and shrinks again.
    resize_trail(NULL, (size_t)(tick % 8 * 6000));
    if (trail_length > 0) trail[trail_length - 1] = (uint16_t)(total + 1);
    memset((char*)&last + 1, (int)getpid(), offsetof(Set, narrow) - 1);  // padding and the pointer
    RETICK_MARK(game, "trail");
    if (tick == 12 && is("element")) trail[20000] = 5;
    if (tick == 12) last.wide = is("nan") ? NAN : is("minus-zero") ? -0.0 : 0.0;
    if (tick == 12) last.narrow = is("ulps") ? nextafterf(nextafterf(0.1F, 1), 1) : 0.1F;
    if (tick == 12 && is("upward")) fesetround(FE_UPWARD);
    if (tick == 13) last.wide = 1 / (double)(trail_length + 9);
    if (tick == 12) ++added;
    RETICK_MARK(game, "floats");
    if (is("chatty")) printf("tick %d\n", (int)tick);
}

/// As a player would.
static void give(retick_game* game, retick_verb* sets, retick_verb* adds) {
    const int64_t tick = retick_tick(game);
    const Set odd[] = {
        {-128, &last, 1e-42F, -0.0, UINT64_MAX}, {127, NULL, -NAN, 1.0 / 3, 1}, {0, NULL, 0.1F, INFINITY, 0}};
    if (tick >= 2 && tick <= 4) retick_give(sets, &odd[tick - 2]);
    if (tick % 5 == 0) retick_give(adds, &(Add){tick == 15 ? 9 : 1});
    if (is("sound") && !retick_driven(game) && retick_give(adds, &(Add){10})) abort();
}

int main(int argc, char** argv) {
    how = argc > 1 ? argv[1] : "";
    const char* file = argc > 2 ? argv[2] : NULL;
    retick_game* game = RETICK_OPEN("toy", is("version-3") ? 3 : 1 + is("version-2"), NULL);
    retick_part* part = retick_struct(game, "last", &last, sizeof last);
    RETICK_COLUMN(part, Set, small, RETICK_INT);
    RETICK_COLUMN(part, Set, wide, RETICK_FLOAT);
    RETICK_COLUMN(part, Set, narrow, RETICK_FLOAT);
    RETICK_COLUMN(part, Set, large, RETICK_UINT);
    if (is("overlap")) RETICK_COLUMN(part, Set, large, RETICK_INT);
    RETICK_VALUES(retick_array(game, "trail", sizeof *trail, locate_trail, resize_trail), uint16_t, RETICK_UINT);
    if (is("version-3")) RETICK_VALUES(retick_struct(game, "added", &added, sizeof added), int32_t, RETICK_INT);
    retick_saved(game, "total", save_total, is("no-load") ? NULL : load_total);
    retick_verb* sets = retick_input(game, "set", sizeof(Set), set);
    RETICK_KEY(sets, Set, small, RETICK_INT, 0, 0);
    RETICK_KEY(sets, Set, narrow, RETICK_FLOAT, 0, 0);
    RETICK_KEY(sets, Set, wide, RETICK_FLOAT, 0, 0);
    RETICK_KEY(sets, Set, large, RETICK_UINT, 0, 0);
    retick_verb* adds = retick_input(game, "add", sizeof(Add), add);
    RETICK_KEY(adds, Add, amount, RETICK_INT, 1, 9);
    retick_probe(game, "total", read_total);
    total = (int32_t)retick_setting(game, "first", 0) + (int32_t)strlen(retick_text_setting(game, "level", ""));
    if (is("version-2")) ++total;

    const int keeps_recent = argc > 3;
    if (keeps_recent) retick_keep_recent(game, 10);
    if (file != NULL && !keeps_recent && !is("late") && !retick_record(game, file, 7)) puts(retick_error(game));
    while ((retick_driven(game) || retick_tick(game) < 20) && RETICK_BEGIN(game)) {
        step(game);
        RETICK_END(game);
        if (is("late") && retick_tick(game) == 9) retick_record(game, file, 7);
        give(game, sets, adds);
    }
    uint64_t hash = 0;
    if (keeps_recent && (retick_recent_hash(game, 10, &hash) || !retick_recent_hash(game, 20, &hash))) abort();
    if (keeps_recent && (hash != retick_hash(game) || !retick_write_recent(game, file))) abort();
    if (!retick_driven(game)) printf("%016llx %d\n", (unsigned long long)retick_hash(game), (int)total);
    retick_close(game);
    free(trail);
    if (is("crash-at-exit")) abort();
}
