# shellcheck shell=bash
# For scripts that drive the window of the program in `retick`: a display of their own, in a scratch folder.

# Only a failure waits this long.
patience_s=180
scratch=$(mktemp -d)
clean_up() {
    local running
    mapfile -t running < <(jobs -pr)
    ((${#running[@]} == 0)) || kill "${running[@]}" 2>/dev/null || true
    rm -rf -- "$scratch"
}
trap clean_up EXIT
cd "$scratch" || exit

reject() {
    echo "FAIL viewer  $*" >&2
    exit 1
}

# await WHAT COMMAND... repeats the command until it succeeds.
await() {
    local deadline=$((SECONDS + patience_s))
    until "${@:2}"; do
        kill -0 "$watched" 2>/dev/null || "${@:2}" || reject "the program ended before $1"
        ((SECONDS < deadline)) || reject "gave up waiting for $1; the title is '${title:-}'"
        sleep 0.1
    done
}

# The title tells what the viewer has done, so nothing here depends on how fast it is.
title_matches() {
    title=$(xdotool getwindowname "$window") && [[ $title =~ $1 ]]
}
await_title() { await "a title like '$1'" title_matches "$1"; }
has_window() { window=$(xdotool search --all --pid "$watched" --onlyvisible --name '^Retick - ' 2>/dev/null); }
has_ended() { ! kill -0 "$watched" 2>/dev/null; }

open_window() {
    "${retick:?}" play "$@" --size 960x600 --threads 1 &
    watched=$!
    await "its window" has_window
    xdotool windowfocus --sync "$window"
}

await_exit() {
    await "its exit" has_ended
    wait "$watched" || reject "play exited with $?"
}

# With RETICK_PICTURES, keeps a screenshot in that folder. It needs ffmpeg.
picture() {
    [[ -n ${RETICK_PICTURES:-} ]] || return 0
    sleep 3
    ffmpeg -nostdin -loglevel error -y -f x11grab -draw_mouse 0 -i "$DISPLAY" -frames:v 1 "$RETICK_PICTURES/$1.png"
}

point() { xdotool mousemove --window "$window" "$1" "$2"; }
click() { point "$1" "$2" && xdotool click 1; }
shown_tick() { title_matches 'tick ([0-9]+)' && echo "${BASH_REMATCH[1]}"; }
is_past() { (($(shown_tick) > $1)); }

Xvfb -displayfd 3 -screen 0 960x600x24 -nolisten tcp -noreset 3>display 2>xvfb.log &
watched=$!
await "the display" test -s display
DISPLAY=:$(<display)
export DISPLAY SDL_VIDEODRIVER=x11 SDL_AUDIODRIVER=dummy
