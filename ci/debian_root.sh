# shellcheck shell=bash
# Debian roots, for the scripts that try Retick on a system that has nothing else. Source tools/setup.sh first.

# bootstrap_debian SUITE FOLDER [DEBOOTSTRAP_OPTION...]
bootstrap_debian() {
    local mirror
    # The mirror that this machine's apt uses. Where that has none of Debian's, debootstrap takes its own.
    # shellcheck disable=SC2016  # the variable is apt's
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p) || true
    debootstrap --variant=minbase "${@:3}" "$1" "$2" ${mirror:+"$mirror"} || fail "could not make $2"
}

# run_in_root FOLDER COMMAND... runs it in that root's /retick.
run_in_root() {
    # The mounts are in a namespace of their own, so they go with the command.
    # shellcheck disable=SC2016  # the arguments are the inner shell's
    unshare --mount sh -ec 'for each in dev proc sys; do mount --rbind "/$each" "$0/$each"; done
        exec chroot "$0" env -i -C /retick HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin "$@"' "$@"
}
