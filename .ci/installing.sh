# Sourced by the scripts beside it, which take the folder for their tools as their first argument.
mkdir -p "${1:?usage: $0 TOOLS_DIR}/bin"
tools=$(cd "$1" && pwd)

# install_once FOLDER PROGRAM COMMAND...: the link comes last, so an interrupted install is done again.
install_once() {
    local folder=$tools/$1 program=$2
    shift 2
    [ -x "$tools/bin/$program" ] && return
    rm -rf "$folder"
    "$@" "$folder"
    ln -sf "$folder/bin/$program" "$tools/bin/$program"
}

from_conda() {
    # With a package cache of its own, it shares no lock with another micromamba.
    CONDA_PKGS_DIRS=$2-packages micromamba create -y -c conda-forge -p "$2" "$1" >/dev/null
}

from_pypi() {
    python3 -m venv "$2"
    "$2/bin/pip" install -q --disable-pip-version-check "$1"
}

# apt can wait for dpkg's lock, but not for the locks on its lists and downloads.
apt_get() {
    local output as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    for _ in $(seq 150); do
        output=$("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive LC_ALL=C apt-get -qq "$@" 2>&1) && return
        grep -Eq 'Could not get lock|Unable to (lock|acquire)|locked by another' <<<"$output" || break
        sleep 2
    done
    echo "$output" >&2
    return 1
}

from_debian() {
    local absent=()
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || absent+=("$package")
    done
    [ ${#absent[@]} = 0 ] && return
    apt_get update
    apt_get install -y --no-install-recommends "${absent[@]}"
}
