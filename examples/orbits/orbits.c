// Moons round a planet, in plain C with doubles. docs/your-own-game.md goes through it.
//
//     cc orbits.c $(pkg-config --cflags --libs retick-game) -lm -o orbits
//     retick check --program ./orbits
//     ./orbits --record played.rtk
//
// `--bug NAME` plants a desync: `unsaved`, `uninitialised`, `addresses` or `rounding`.
#include <fenv.h>
#include <math.h>
#include <retick/game.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { moons_max = 256, ticks_played = 600 };
static const double tick_s = 1.0 / 64;
static const double planet_mass = 1000;  // the constant of gravity is 1
static const double softening = 0.25;    // keeps a close pass finite

typedef struct {
    double x, y, vx, vy, mass;
    uint8_t shade;  // seven bytes of padding follow
    double* pull;   // scratch memory, and no part of the state
} Moon;

typedef struct {
    uint64_t dice;
    int32_t launched;
} Sky;

typedef struct {
    Moon* moons;
    size_t count;
    Sky sky;
    const char* bug;
} World;

typedef struct {
    int32_t moon;
    double push[2];
} Kick;

typedef struct {
    double radius, mass;
} Launch;

static int has_bug(const World* world, const char* name) {
    return strcmp(world->bug, name) == 0;
}

static void* or_exit(void* memory) {
    if (memory != NULL) return memory;
    fputs("orbits: out of memory\n", stderr);
    exit(1);
}

static uint32_t roll(World* world) {
    world->sky.dice = world->sky.dice * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(world->sky.dice >> 33);
}

static void* locate_moons(void* user, size_t* count) {
    World* world = user;
    *count = world->count;
    return world->moons;
}

static void resize_moons(void* user, size_t count) {
    World* world = user;
    for (; world->count > count; --world->count) free(world->moons[world->count - 1].pull);
    world->moons = or_exit(realloc(world->moons, (count + 1) * sizeof(Moon)));
    for (; world->count < count; ++world->count) world->moons[world->count].pull = or_exit(calloc(8, sizeof(double)));
}

/// Puts a moon in a circular orbit, on one of the four axes.
static void launch(void* user, const void* input) {
    static const int axes[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    World* world = user;
    const Launch* order = input;
    if (world->count == moons_max) return;
    const int* axis = axes[roll(world) % 4];
    const double speed = sqrt(planet_mass / order->radius);
    Moon* fresh = or_exit(malloc(sizeof(Moon)));
    fresh->x = axis[0] * order->radius;
    fresh->y = axis[1] * order->radius;
    fresh->vx = -axis[1] * speed;
    fresh->vy = axis[0] * speed;
    fresh->mass = order->mass;
    if (!has_bug(world, "uninitialised") || world->sky.launched < 8) fresh->shade = (uint8_t)(128 + roll(world) % 128);

    resize_moons(world, world->count + 1);
    fresh->pull = world->moons[world->count - 1].pull;
    world->moons[world->count - 1] = *fresh;
    free(fresh);
    ++world->sky.launched;
}

static void kick(void* user, const void* input) {
    World* world = user;
    const Kick* order = input;
    if ((size_t)order->moon >= world->count) return;
    world->moons[order->moon].vx += order->push[0];
    world->moons[order->moon].vy += order->push[1];
}

static int by_address(const void* a, const void* b) {
    const uintptr_t first = (uintptr_t)((const Moon*)a)->pull;
    const uintptr_t second = (uintptr_t)((const Moon*)b)->pull;
    return (first > second) - (first < second);
}

static void add_pull(Moon* moon, double x, double y, double mass) {
    const double dx = x - moon->x;
    const double dy = y - moon->y;
    const double square = dx * dx + dy * dy + softening;
    const double strength = mass / (square * sqrt(square));
    moon->pull[0] += dx * strength;
    moon->pull[1] += dy * strength;
}

static void attract(World* world) {
    Moon* moons = world->moons;
    // It looks like a harmless way to visit memory in order.
    if (has_bug(world, "addresses")) qsort(moons, world->count, sizeof(Moon), by_address);

    for (size_t i = 0; i < world->count; ++i) {
        Moon* moon = &moons[i];
        moon->pull[0] = moon->pull[1] = 0;
        add_pull(moon, 0, 0, planet_mass);
        for (size_t j = 0; j < world->count; ++j) add_pull(moon, moons[j].x, moons[j].y, moons[j].mass);
        moon->vx += moon->pull[0] * tick_s;
        moon->vy += moon->pull[1] * tick_s;
    }
}

static void drift(World* world) {
    for (size_t i = 0; i < world->count; ++i) {
        world->moons[i].x += world->moons[i].vx * tick_s;
        world->moons[i].y += world->moons[i].vy * tick_s;
    }
}

static double energy(void* user) {
    const World* world = user;
    double sum = 0;
    for (size_t i = 0; i < world->count; ++i) {
        const Moon* moon = &world->moons[i];
        const double distance = sqrt(moon->x * moon->x + moon->y * moon->y + softening);
        sum += moon->mass * ((moon->vx * moon->vx + moon->vy * moon->vy) / 2 - planet_mass / distance);
    }
    return sum;
}

static double moon_count(void* user) {
    return (double)((const World*)user)->count;
}

static void draw_disc(uint8_t* rgb, int width, int height, double x, double y, int radius, const uint8_t colour[3]) {
    const double scale = height / 100.0;
    if (!(fabs(x) < 1000 && fabs(y) < 1000)) return;
    const int across = width / 2 + (int)(x * scale);
    const int down = height / 2 - (int)(y * scale);
    for (int row = down - radius; row <= down + radius; ++row) {
        for (int column = across - radius; column <= across + radius; ++column) {
            const int is_in_disc =
                (row - down) * (row - down) + (column - across) * (column - across) <= radius * radius;
            if (is_in_disc && row >= 0 && row < height && column >= 0 && column < width)
                memcpy(&rgb[3 * ((size_t)row * (size_t)width + (size_t)column)], colour, 3);
        }
    }
}

static void draw(void* user, const char* frame, int width, int height, uint8_t* rgb) {
    const World* world = user;
    (void)frame;
    draw_disc(rgb, width, height, 0, 0, height / 20, (const uint8_t[]){230, 150, 60});
    for (size_t i = 0; i < world->count; ++i) {
        const Moon* moon = &world->moons[i];
        draw_disc(rgb, width, height, moon->x, moon->y, 2, (const uint8_t[]){moon->shade, moon->shade, 255});
    }
}

static void name_the_state(retick_game* game, World* world) {
    retick_part* moons = retick_array(game, "moons", sizeof(Moon), locate_moons, resize_moons);
    RETICK_COLUMN(moons, Moon, x, RETICK_FLOAT);
    RETICK_COLUMN(moons, Moon, y, RETICK_FLOAT);
    RETICK_COLUMN(moons, Moon, vx, RETICK_FLOAT);
    RETICK_COLUMN(moons, Moon, vy, RETICK_FLOAT);
    RETICK_COLUMN(moons, Moon, mass, RETICK_FLOAT);
    RETICK_COLUMN(moons, Moon, shade, RETICK_UINT);
    retick_part* sky = retick_struct(game, "sky", &world->sky, sizeof(Sky));
    RETICK_COLUMN(sky, Sky, launched, RETICK_INT);
    if (!has_bug(world, "unsaved")) RETICK_COLUMN(sky, Sky, dice, RETICK_UINT);
    retick_restorable(game, NULL);
}

static const char* option(int argc, char** argv, const char* name, const char* otherwise) {
    for (int i = 1; i + 1 < argc; ++i) {
        if (strcmp(argv[i], name) == 0) return argv[i + 1];
    }
    return otherwise;
}

int main(int argc, char** argv) {
    World world = {.bug = option(argc, argv, "--bug", "")};
    retick_game* game = RETICK_OPEN("orbits", 1, &world);
    name_the_state(game, &world);
    retick_verb* kicks = retick_input(game, "kick", sizeof(Kick), kick);
    RETICK_KEY(kicks, Kick, moon, RETICK_INT, 0, 15);
    RETICK_KEYS(kicks, Kick, push, RETICK_FLOAT, -2, 2);
    retick_verb* launches = retick_input(game, "launch", sizeof(Launch), launch);
    RETICK_KEY(launches, Launch, radius, RETICK_FLOAT, 8, 48);
    RETICK_KEY(launches, Launch, mass, RETICK_FLOAT, 0.01, 2);
    retick_probe(game, "energy", energy);
    retick_probe(game, "moons", moon_count);
    retick_picture(game, draw);

    world.sky.dice = retick_seed(game, 1);
    const double moons = retick_setting(game, "moons", 6);
    for (int i = 0; i < moons && i < moons_max; ++i) launch(&world, &(Launch){12 + 5 * i, 0.5});

    const char* replay = option(argc, argv, "--record", NULL);
    if (replay != NULL && !retick_record(game, replay, 120)) {
        fprintf(stderr, "orbits: %s\n", retick_error(game));
        return 1;
    }
    while ((retick_driven(game) || retick_tick(game) < ticks_played) && RETICK_BEGIN(game)) {
        const int64_t tick = retick_tick(game);
        // As a careless library might.
        if (has_bug(&world, "rounding") && tick == 50) fesetround(FE_UPWARD);
        attract(&world);
        RETICK_MARK(game, "attract");
        drift(&world);
        RETICK_END(game);

        // These stand in for a player. Under the harness, the scenario gives the inputs.
        if (tick % 100 == 0) retick_give(kicks, &(Kick){2, {1.0 / 3, -0.25}});
        if (tick % 150 == 0) retick_give(launches, &(Launch){20 + sqrt((double)tick), 0.25});
    }
    if (!retick_driven(game)) printf("tick %d, hash %016llx\n", ticks_played, (unsigned long long)retick_hash(game));
    const int is_recorded = retick_close(game);
    resize_moons(&world, 0);
    free(world.moons);
    return is_recorded ? 0 : 1;
}
