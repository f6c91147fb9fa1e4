# shellcheck shell=bash
# Shared by the trials, which run as root in the clean machine: TRIAL.sh INSTALLER EVIDENCE
set -Eeuo pipefail
trap 'echo "Failed at line $LINENO: $BASH_COMMAND" >&2' ERR
cd "$2"

apt_install() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends
        -o Acquire::Retries=3 -o Dpkg::Options::=--force-unsafe-io install "$@")
    "${apt[@]}" >/tmp/apt.log 2>&1 || "${apt[@]}" >/tmp/apt.log 2>&1 || { tail /tmp/apt.log; false; }
}

# Output goes through a pipe, which the student may use whoever owns the log.
student() {
    setpriv --reuid student --regid student --clear-groups \
        env HOME=/home/student USER=student timeout -k 5 180 "$@" 2>&1 | cat
}

# What a teacher does, with the command given as the arguments and an Italian settings file.
use_neurosim() {
    student "$@" check --language it --screenshot check.png | tee check.txt
    grep -q 'neurosim.ini · Italiano' check.txt
    grep -q '^OK .*HEIC' check.txt
    test -s check.png
    cp /trial/and.xlsx età.xlsx
    student "$@" data età.xlsx --json >data.txt
    grep -q '"rows":4.*età' data.txt
    echo Niccolò >names.txt
    student "$@" worksheet età.xlsx --language it --names names.txt --out .
    cp /trial/2-original.neurosim /trial/2-hand-in.json .
    student "$@" handout 2-original.neurosim --names names.txt --out .
    test -s "AND/Per gli studenti/Niccolò - AND.html"
    student "$@" mark 2-original.neurosim 2-hand-in.json --out voti.xlsx --feedback .
}
