# shellcheck shell=bash
# What tools/retick and the scripts in ci/ share: installing packages, configuring and building.
# All output goes to standard error, and standard input is left unread, as both belong to the caller.
set -o pipefail

root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)

# Ends the script with retick's own exit status for a failed environment.
fail() {
    echo "retick: $*" >&2
    exit 3
}

has_command() { command -v "$1" >/dev/null; }

# packages_in GROUP... prints the packages of those groups of tools/packages.txt, one a line.
packages_in() {
    awk -v groups=" $* " '{ sub(/#.*/, "") }
        NF && index(groups, " " $1 " ") { for (i = 2; i <= NF; i++) print $i }' "$root/tools/packages.txt"
}

# missing_among PACKAGE... prints those that are not installed.
missing_among() {
    local states package
    states=$'\n'$(dpkg-query --show --showformat='${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
    for package in "$@"; do
        [[ $states == *$'\n'"$package installed"* ]] || echo "$package"
    done
}

# offered_among PACKAGE... prints those that apt's lists have.
offered_among() {
    { apt-cache show --no-all-versions "$@" 2>/dev/null || true; } | awk '$1 == "Package:" { print $2 }'
}

# install_packages GROUP... installs what is missing of those groups. It lists what this system's apt does not offer,
# and goes on, as that may have been installed some other way.
install_packages() {
    local needed missing offered absent is_updated=true listed=$root/build/.not-in-apt
    local apt_get=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    mapfile -t needed < <(packages_in "$@")
    if ! has_command apt-get || ! has_command dpkg-query; then
        # We cannot tell what is installed, so we say it until a build has shown that all is there.
        if [[ ! -x $root/build/retick || $* != build ]]; then
            echo "retick: this system has no apt. It needs its own equivalents of these Debian packages: ${needed[*]}"
        fi
        return
    fi
    mapfile -t missing < <(missing_among "${needed[@]}")
    ((${#missing[@]})) || return 0
    if [[ -x $root/build/retick && $* == build ]] && grep -qsxF "${missing[*]}" "$listed"; then return; fi

    echo "retick: installing ${missing[*]}"
    if (($(id -u) != 0)); then
        has_command sudo || fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
        apt_get=(sudo "${apt_get[@]}")
    fi
    # One unreachable source fails the update, yet the others may well have all that we need.
    "${apt_get[@]}" update || is_updated=false
    $is_updated || echo "retick: apt-get update failed; trying the package lists at hand"
    if "${apt_get[@]}" install -y --no-install-recommends "${missing[@]}"; then return; fi

    mapfile -t offered < <(offered_among "${missing[@]}")
    mapfile -t absent < <(printf '%s\n' "${missing[@]}" | grep -vxFf <(printf '%s\n' "${offered[@]}"))
    if ! $is_updated || ((${#absent[@]} == 0)); then fail "could not install ${missing[*]}"; fi
    if ((${#offered[@]})); then
        "${apt_get[@]}" install -y --no-install-recommends "${offered[@]}" || fail "could not install ${offered[*]}"
    fi
    echo "retick: this system's apt lacks some packages (Ubuntu has many in its universe component)." \
        "It needs its own equivalents of these Debian packages: ${absent[*]}"
    if [[ $* == build ]]; then mkdir -p "$root/build" && echo "${absent[*]}" >"$listed"; fi
} >&2 </dev/null

# install_from_conda installs the group `conda` of tools/packages.txt, which Debian lacks, and tells CMake where it is.
# Without micromamba it says what is left out, and goes on.
install_from_conda() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/retick/conda-forge needed
    mapfile -t needed < <(packages_in conda)
    if ! grep -qsxF "${needed[*]}" "$prefix/installed"; then
        if ! has_command micromamba; then
            echo "retick: there is no micromamba, so what needs these is left out: ${needed[*]}"
            return
        fi
        echo "retick: installing ${needed[*]} in $prefix"
        micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${needed[@]}" ||
            fail "could not install ${needed[*]}"
        echo "${needed[*]}" >"$prefix/installed"
    fi
    export Jolt_ROOT=$prefix
} >&2 </dev/null

# build_folder PRESET prints the folder that CMakePresets.json gives that preset.
build_folder() {
    if [[ $1 == release ]]; then echo "$root/build"; else echo "$root/build-$1"; fi
}

# with_lock COMMAND... runs it once no other script is building in this checkout.
with_lock() {
    mkdir -p "$root/build" || fail "cannot write to $root/build"
    {
        flock --nonblock 9 || { echo "retick: waiting for another build in $root" && flock 9; }
        "$@" 9>&-
    } 9>"$root/build/.lock"
} >&2 </dev/null

# configure PRESET [CMAKE_OPTION...] does nothing when the folder is configured and no option is given.
configure() {
    local preset=$1 folder options=("${@:2}")
    folder=$(build_folder "$preset")
    # The cache of a checkout that was moved or copied still names the old sources.
    if [[ ! -f $folder/build.ninja ]] || ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$folder/CMakeCache.txt"; then
        options+=(--fresh)
    fi
    ((${#options[@]})) || return 0
    cmake -S "$root" --preset "$preset" "${options[@]}" >/dev/null || fail "could not configure $folder"
}

# build PRESET TARGET... is silent when they are up to date.
build() {
    cmake --build "$(build_folder "$1")" --target "${@:2}" |
        sed --unbuffered -e '/Re-checking globbed directories/d' -e '/^ninja: no work to do/d' ||
        fail "the build failed"
}
