"""What the hazard check bans, where, and what to use instead. Each rule has broken samples in hazard_samples.txt."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Rule(NamedTuple):
    name: str
    paths: str
    pattern: str
    advice: str


SIM = r"^sim/(?!(.*/)?testing/|.*_(test|bench)\.cpp$)"
SIM_BUT_WORKERS = SIM + r"(?!engine/schedule/workers\.cpp$)"
# Goes before a pattern of paths. Tests, benchmarks and fuzz targets may reach for whatever they try.
PRODUCT = r"^(?!.*/testing/|.*_(test|bench|fuzz)\.cpp$)"
SHADERS = r"\.(comp|glsl)$"
# From the lowest. Each may include itself and those before it.
HARNESS_FOLDERS = ["io", "replay", "game", "import", "export", "scenario", "sound", "film", "subject", "run",
                   "outside", "bench", "golden", "report", "triage", "desync", "net", "viewer", "cli"]


def headers(names: str) -> str:
    return rf"#\s*include\s*[<\"]({names})[>\"]"


def ours(paths: str) -> str:
    """Includes of the project's own headers, however they are reached."""
    return headers(rf"(\.\./)*({paths})")


def words(names: str) -> str:
    return rf"\b({names})\b"


def standard(names: str) -> str:
    """Names that are a hazard only when they are the standard library's."""
    return rf"\b(std|ranges)::({names})\b"


def calls(names: str) -> str:
    """Calls of free functions, but not of members."""
    return rf"(?<![\w.])(?<!->)({names})\s*\("


def any_of(*patterns: str) -> str:
    return "|".join(patterns)


def harness_rule(place: int) -> Rule:
    below = "|".join(HARNESS_FOLDERS[:place + 1])
    return Rule("harness-order", PRODUCT + rf"harness/{HARNESS_FOLDERS[place]}/", ours(rf"harness/(?!({below})/).*"),
                f"a folder includes only those before it in {' < '.join(HARNESS_FOLDERS)}; move the shared part down")


@cache
def public_headers() -> frozenset[str]:
    """Those that are installed: all that <retick.hpp> includes, however indirectly."""
    root = Path(__file__).resolve().parents[2]
    found: set[str] = set()
    unread = ["api/retick.hpp"]
    while unread:
        included = set(re.findall(r'^#include "(.*)"', (root / unread.pop()).read_text(encoding="utf-8"), re.MULTILINE))
        unread += [path for path in included - found if (root / path).is_file()]
        found |= included
    return frozenset(found)


def system_rule(name: str) -> Rule:
    """The rule for the files of the system in sim/systems/NAME."""
    public = "|".join(re.escape(path) for path in sorted(public_headers()) if path.startswith("sim/systems/"))
    return Rule("system-header", PRODUCT + rf"sim/systems/{name}/",
                ours(rf"(?!({public})[>\"])sim/systems/(?!{name}/).*"),
                "of another system, only what <retick.hpp> gives is public; use that, or the contract in sim/space")


def rules_for(path: str) -> list[Rule]:
    system = re.match(r"sim/systems/(\w+)/", path)
    return [rule for rule in RULES + ([system_rule(system[1])] if system else []) if re.search(rule.paths, path)]


FLOAT_FUNCTIONS = "sqrt|pow|exp2?|log2?|a?sin|a?cos|a?tan|floor|ceil|round|trunc"

RULES = [
    Rule("float-type", SIM,
         words(r"float|double|(b?float|double)\d*_t|_Float\d+|__float128|(Float|Double)(Grid|Tree)|Vec[234][dfsR]"),
         "floating point differs between compilers and CPUs; use Fixed or an integer"),
    Rule("float-literal", any_of(SIM, SHADERS),
         r"(?<![\w.'])(\d[\d']*\.\w*|\.\d\w*|\d[\d']*[eE][-+]?\d+|0[xX][\w'.]+[pP][-+]?\d+)",
         "this is floating point; write a ratio of integers, such as Fixed::ratio(1, 2)"),
    Rule("float-maths", SIM,
         any_of(headers(r"cmath|math\.h|cfloat|cfenv|numbers|complex"),
                standard(FLOAT_FUNCTIONS + "|atan2|cbrt|hypot|fabs|fmod|ll?round|lerp")),
         "this computes in floating point; use sim/engine/math/functions.hpp and sim/engine/math/rounding.hpp"),
    Rule("clock", SIM,
         any_of(headers(r"chrono|ctime|(sys/)?time\.h"), standard("chrono|time|clock"),
                calls("clock_gettime|gettimeofday|_*rdtsc"), r"\btime\((nullptr|NULL|0)\)"),
         "no two runs see the same time; count ticks, and let the harness do the timing"),
    Rule("input-output", SIM,
         any_of(headers(r"(f|io|i|o|s)stream|filesystem|cstdio|stdio\.h|unistd\.h|fcntl\.h"),
                standard("[io]?(f|string)?stream|filesystem|cin|cout|cerr|clog"),
                calls("fopen|fread|fwrite|f?printf|f?puts"), r"\bfmt::print\b"),
         "the simulation touches no files or streams; take bytes from the harness, and make text with fmt::format"),
    Rule("environment", SIM, words("(secure_)?getenv|environ"),
         "a replay does not record the environment; declare a setting"),
    Rule("random", SIM,
         any_of(headers(r"random|sys/random\.h"), calls("s?rand|rand_r|[dlm]rand48|getrandom|arc4random"),
                words(r"random_device|mt19937(_64)?|default_random_engine"),
                standard(r"\w+_distribution|shuffle|sample")),
         "generators keep state and differ between libraries; use the keyed numbers of sim/engine/math/random.hpp"),
    Rule("unordered", SIM,
         any_of(words(r"\w*unordered_(multi)?(map|set)|concurrent_hash_map"), standard("hash")),
         "its order differs between libraries; use std::map, std::set or a sorted vector"),
    Rule("unstable-order", SIM,
         any_of(standard("sort|partial_sort(_copy)?|nth_element|partition|priority_queue|(make|push|pop|sort)_heap"),
                calls("qsort|parallel_sort")),
         "ties come out differently between libraries; use std::ranges::stable_sort, stable_partition or std::set"),
    Rule("threads", SIM_BUT_WORKERS,
         any_of(headers(r"thread|atomic|future|execution|pthread\.h|omp\.h|(oneapi/)?tbb\b.*"),
                standard(r"j?thread|atomic\w*|this_thread|async|execution"),
                words(r"tbb(?=::)|pthread_\w+|thread_local"), r"#\s*pragma\s+omp\b"),
         "only sim/engine/schedule/workers.cpp knows of threads; use the scheduler's parallel passes"),
    Rule("mutable", SIM, r"\bmutable(?=\s+(?!noexcept\b)[\w:])",
         "hidden state escapes the hash and snapshots; declare a field, or use a cache that the scheduler owns"),
    Rule("pointer-order", SIM,
         any_of(words("u?intptr_t|owner_less|hash_code"),
                r"\bstd::((multi)?(map|set)|less|greater)<([^,<>]*\*\s*[,>]|(std::)?(shared|unique)_ptr\b)"),
         "addresses differ from run to run; order by id, name or position"),
    Rule("locale", SIM,
         any_of(headers(r"c?locale|locale\.h|cw?ctype|ctype\.h"), standard("locale|sto(f|l?d)"),
                calls("setlocale|strcoll|strn?casecmp|strto(f|l?d)|atof|to(lower|upper)"),
                calls("is(alnum|alpha|lower|upper|space|punct|print)")),
         "this follows the user's locale; compare ASCII ranges, and parse with std::from_chars"),
    Rule("shader-float", SHADERS,
         any_of(words(r"float(\d+_t)?|double|(d|f\d+)?(vec[234]|mat[234](x[234])?)|(image|sampler|texture)[123]D\w*"),
                calls(FLOAT_FUNCTIONS + "|inversesqrt|fract|mod|length|distance|dot|cross|normalize|(smooth)?step")),
         "drivers round floating point differently; use int, uint, ivec and uvec, with tables for curves"),
    Rule("shader-width", SHADERS,
         words(r"u?int(8|16|64)_t|[iu](8|16|64)vec[234]|(0[xX][\da-fA-F]+|\d+)[uU]?[lLsS]"
               r"|GL_\w+(int(8|16|64)|(8|16)bit_storage|explicit_arithmetic_types)"),
         "not every driver has 8-, 16- or 64-bit integers; pack into uint, and use umulExtended for wide products"),
    Rule("sim-layer", r"^sim/", headers(r"(\.\./)*(render|harness|vulkan)/.*"),
         "dependencies point harness -> render -> sim; move the shared part into sim/"),
    Rule("render-layer", r"^render/", headers(r"(\.\./)*harness/.*"),
         "dependencies point harness -> render -> sim; let the harness pass in what is needed"),
    Rule("engine-layer", PRODUCT + "sim/engine/", ours("sim/(space|systems)/.*"),
         "the engine knows nothing of voxels or of any system; move this up to sim/space or into the system"),
    Rule("names-a-system", PRODUCT + r"(sim/space|render(?!/presenters/|/hex/|/modules\.cpp$)|harness)/",
         ours("sim/systems/.*"),
         "only a system's own module knows it; ask the contract in sim/space, or have the system declare it"),
    Rule("relative-include", PRODUCT + r"(sim|render|harness)/.*\.[ch]pp$",
         headers(r"(\.\./)+(?!sim/|render/|harness/|\.).*"),
         "this hides from the rules on layers; include from the checkout's root"),
    Rule("harness-folder", PRODUCT + rf"harness/(?!({'|'.join(HARNESS_FOLDERS)})/)\w+/", ours("harness/.*"),
         "this file's folder has no place in the harness's order; add it to HARNESS_FOLDERS in ci/linters"),
    *map(harness_rule, range(len(HARNESS_FOLDERS))),
]
