/// Hashes, records and tests a game that keeps its own loop, memory and floats. docs/your-own-game.md is the guide.
///
/// Open, declare the state, inputs and probes, and then put RETICK_BEGIN and RETICK_END around each tick. One thread at
/// a time may call. Callbacks get the `user` of RETICK_OPEN, and run on the thread that called. Names are copied; they
/// are ASCII letters, digits, `_` and `-`, and their letter case does not count.
///
/// A wrong declaration is told on standard error, or by the harness, and turns hashing and recording off. It never
/// stops a game that is being played.
#ifndef RETICK_GAME_H
#define RETICK_GAME_H

// NOLINTBEGIN(readability-identifier-naming, modernize-*, bugprone-macro-parentheses, bugprone-sizeof-expression)
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// One running game.
typedef struct retick_game retick_game;
/// A struct or an array of the state. It lives as long as its game.
typedef struct retick_part retick_part;
/// A kind of input. It lives as long as its game.
typedef struct retick_verb retick_verb;

/// What a number is. Integers have 1, 2, 4 or 8 bytes, and floats 4 or 8. A `bool` is a RETICK_UINT.
typedef enum retick_kind { RETICK_INT, RETICK_UINT, RETICK_FLOAT } retick_kind;

// Opening

/// Call it first. `name` is the `game` of scenarios. Raise `rules_version` when hashes are meant to change.
#define RETICK_OPEN(name, rules_version, user) retick_open(name, rules_version, user, RETICK_BUILD, __FILE__, __LINE__)
/// RETICK_OPEN without the preprocessor. `build` describes this build to people, and may be null.
retick_game* retick_open(const char* name, int rules_version, void* user, const char* build, const char* file,
                         int line);
/// Finishes any recording and frees the game. Call it while the state still exists. 0 if a recording failed.
int retick_close(retick_game* game);
/// Whether the harness started this process. If so, open no window and do not wait between ticks.
int retick_driven(const retick_game* game);
/// Why the last call that failed did so; null if none has.
const char* retick_error(const retick_game* game);

/// The seed to use: the scenario's under the harness, and otherwise `own` without its top bit. It is recorded.
uint64_t retick_seed(retick_game* game, uint64_t own);
/// A number that the first state or the rules depend on: that of the scenario's [settings], or else `own`.
double retick_setting(retick_game* game, const char* name, double own);
/// The same for text, such as a level's name. The result lives as long as the game.
const char* retick_text_setting(retick_game* game, const char* name, const char* own);

// State

/// One struct, which stays where it is.
retick_part* retick_struct(retick_game* game, const char* name, void* data, size_t bytes);
/// An array that stays where it is, with one length.
retick_part* retick_fixed_array(retick_game* game, const char* name, void* data, size_t count, size_t element_bytes);
/// An array that may grow and move. `locate` returns its first element and stores its length. `resize` gives it a
/// length before it is restored. It may be null, as for a copy that `locate` makes of what an engine holds.
retick_part* retick_array(retick_game* game, const char* name, size_t element_bytes,
                          void* (*locate)(void* user, size_t* count), void (*resize)(void* user, size_t count));

/// The size of a number. It does not compile for a struct, an array or a pointer, whose bytes would pass for one
/// number.
#define RETICK_SIZE_OF_NUMBER(number) (sizeof(number) + 0 * sizeof((long double)(number)))
/// Names a member that is a number, such as `x` or `position.x`. Only columns are hashed, stored and restored.
#define RETICK_COLUMN(part, type, member, kind) \
    retick_column(part, #member, kind, offsetof(type, member), RETICK_SIZE_OF_NUMBER(((type*)0)->member), 1)
/// Names a member that is an array of numbers.
#define RETICK_COLUMNS(part, type, member, kind)                                                             \
    retick_column(part, #member, kind, offsetof(type, member), RETICK_SIZE_OF_NUMBER(((type*)0)->member[0]), \
                  sizeof(((type*)0)->member) / sizeof(((type*)0)->member[0]))
/// For a part whose elements are plain numbers of this type.
#define RETICK_VALUES(part, type, kind) retick_column(part, "value", kind, 0, RETICK_SIZE_OF_NUMBER(*(type*)0), 1)
/// Names `count` numbers of `bytes` each, which begin at `offset` in the struct.
void retick_column(retick_part* part, const char* name, retick_kind kind, size_t offset, size_t bytes, size_t count);

/// State that the game serialises itself. `save` hands its bytes to `retick_write`; they hold no padding and no
/// pointer. `load` returns 0 if it cannot read them. With a `load`, the game is restorable. It may be null.
void retick_saved(retick_game* game, const char* name, void (*save)(void* user, retick_game* game),
                  int (*load)(void* user, const void* data, size_t bytes));
/// Adds bytes to the state that is being saved.
void retick_write(retick_game* game, const void* data, size_t bytes);
/// Says that the named state is all there is, so that writing it back takes the game to another tick. `restored` is
/// called after that, to rebuild what is derived. It may be null.
void retick_restorable(retick_game* game, void (*restored)(void* user));

// Inputs, probes and pictures

/// A kind of input: a struct of `bytes`, which `apply` gets during RETICK_BEGIN. What no key names is zero there.
retick_verb* retick_input(retick_game* game, const char* name, size_t bytes,
                          void (*apply)(void* user, const void* input));
/// Names a number of an input, with the range that it may have. With `low` equal to `high` it may have any value.
#define RETICK_KEY(verb, type, member, kind, low, high) \
    retick_key(verb, #member, kind, offsetof(type, member), RETICK_SIZE_OF_NUMBER(((type*)0)->member), 1, low, high)
/// Names an array of numbers of an input, which scenarios write as a list.
#define RETICK_KEYS(verb, type, member, kind, low, high)                                                  \
    retick_key(verb, #member, kind, offsetof(type, member), RETICK_SIZE_OF_NUMBER(((type*)0)->member[0]), \
               sizeof(((type*)0)->member) / sizeof(((type*)0)->member[0]), low, high)
/// RETICK_KEY without the preprocessor. A dot in the name becomes `_`.
void retick_key(retick_verb* verb, const char* name, retick_kind kind, size_t offset, size_t bytes, size_t count,
                double low, double high);
/// Gives an input to the next tick that begins. 0 if a key is out of its range, and the input is then dropped. Under
/// the harness it does nothing, as the scenario gives the inputs.
int retick_give(retick_verb* verb, const void* input);

/// A number that scenarios can watch. `fuzz` insists that one named `violations` is always 0.
void retick_probe(retick_game* game, const char* name, double (*measure)(void* user));
/// Draws the [[frame]] of that name into `rgb`, which is black: three bytes a pixel, in rows from the top.
void retick_picture(retick_game* game,
                    void (*draw)(void* user, const char* frame, int width, int height, uint8_t* rgb));

// Ticks

/// Begins a tick and applies its inputs. The first call ends the declarations, and takes the state as that of tick 0.
/// It is 0 when the harness has finished with the game, which should then end.
#define RETICK_BEGIN(game) retick_begin(game, __FILE__, __LINE__)
/// Marks the end of a piece of work within a tick. A desync is placed between two marks.
#define RETICK_MARK(game, name) retick_mark(game, name, __FILE__, __LINE__)
/// Ends the tick.
#define RETICK_END(game) retick_end(game, __FILE__, __LINE__)
/// RETICK_BEGIN without the preprocessor.
int retick_begin(retick_game* game, const char* file, int line);
/// RETICK_MARK without the preprocessor.
void retick_mark(retick_game* game, const char* name, const char* file, int line);
/// RETICK_END without the preprocessor.
void retick_end(retick_game* game, const char* file, int line);
/// The tick that is running or ran last, from 1. It is restored with the state.
int64_t retick_tick(const retick_game* game);

// Recording, and checking peers

/// Records from now on into a .rtk file, which survives a crash. It stores the state every `keyframe_ticks`, or with 0
/// only at first. Call it after the declarations. 0 on failure. Under the harness it does nothing.
int retick_record(retick_game* game, const char* path, int64_t keyframe_ticks);
/// Adds a note to the recording at this tick, if there is one.
void retick_note(retick_game* game, const char* text);

/// The hash of the named state as it is now. After RETICK_END it is the tick's, as goldens and replays have it.
uint64_t retick_hash(retick_game* game);
/// Keeps the inputs, hashes and states of the last `ticks` ticks in memory. 0 keeps none.
void retick_keep_recent(retick_game* game, int ticks);
/// Stores the hash of one of those ticks, to compare with a peer's. 0 if that tick is not among them.
int retick_recent_hash(const retick_game* game, int64_t tick, uint64_t* hash);
/// Writes those ticks as a replay that holds each one's state, for `retick diff`. 0 on failure.
int retick_write_recent(retick_game* game, const char* path);

/// The compiler, and what it may do to floats.
#define RETICK_BUILD RETICK_BUILD_COMPILER RETICK_BUILD_FMA RETICK_BUILD_FAST_MATH
#if defined(__clang__)
#define RETICK_BUILD_COMPILER __VERSION__
#elif defined(__GNUC__)
#define RETICK_BUILD_COMPILER "GCC " __VERSION__
#else
#define RETICK_BUILD_COMPILER "unknown compiler"
#endif
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define RETICK_BUILD_FMA ", FMA instructions"
#else
#define RETICK_BUILD_FMA ""
#endif
#ifdef __FAST_MATH__
#define RETICK_BUILD_FAST_MATH ", fast math"
#else
#define RETICK_BUILD_FAST_MATH ""
#endif

#ifdef __cplusplus
}
#endif
// NOLINTEND(readability-identifier-naming, modernize-*, bugprone-macro-parentheses, bugprone-sizeof-expression)

#endif
