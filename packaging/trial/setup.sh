# shellcheck shell=bash
# setup.exe under Wine, in a folder with a space and an accent.
. /trial/common.sh

apt_install wine wine64
# A crash must end the program, not wait in the debugger.
export WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
prefix=/home/student/.wine
place='C:\Attività di rete\neurosim'
folder="$prefix/drive_c/Attività di rete/neurosim"

# Wine's own services outlive a command, and would hold its output open.
quietly() {
    student sh -c '"$@" >/dev/null 2>&1' - "$@"
}

# NSIS takes the last argument without quotes, spaces and all.
nsis() {
    # shellcheck disable=SC2086
    quietly wine "${@:1:$#-1}" ${!#}
}

# Prints the exit code of a command, run without an administrator's rights.
standard() {
    local status=0
    quietly wine /trial/standard.exe "$*" || status=$?
    echo $status
}

registry() {
    student wine reg query "$@" | tr -cd '\n -~'
}

# A line for the Start menu's entry, and one for each of our keys.
entries() {
    find "$prefix/drive_c" -path '*/Start Menu/*' -name neurosim.lnk
    registry 'HKCU\Software' /s | grep -E '^HKEY.*\\(\.?neurosim|neurosim\.project)$' || true
}

machine_path() {
    registry 'HKLM\System\CurrentControlSet\Control\Session Manager\Environment' /v Path
}

# Wine never asks for elevation, so the request is read from the program itself.
test "$(grep -ao 'requestedExecutionLevel level="[A-Za-z]*' "$1")" = \
    'requestedExecutionLevel level="asInvoker'

rm -rf "$prefix"
student mkdir "$prefix"
quietly wineserver --persistent
quietly wineboot --init
quietly wine reg add 'HKCU\Environment' /v Path /d 'C:\before' /f
printf '\xef\xbb\xbflingua = italiano\r\n' >/trial/neurosim.ini
test "$(standard "Z:$1" /S /AllUsers)" = 2
test "$(standard "Z:$1" /S /CurrentUser "/D=$place")" = 0
rm /trial/neurosim.ini
test "$(entries | wc -l)" = 4
registry 'HKCU\Software\Classes\neurosim.project\shell\open\command' | grep -F 'neurosim.exe" "%1"'
registry 'HKCU\Environment' /v Path | grep 'C:\\before;C:.*neurosim'

# An upgrade, which must find the folder by itself, and keep what is not ours.
echo mine >"$folder/packages/mine.txt"
quietly wine "$1" /S /CurrentUser
# NumPy needs more of Windows's C library than Wine has.
cp /trial/ucrtbase.dll "$folder"
WINEDLLOVERRIDES+=';ucrtbase=n,b'
use_neurosim wine "$place\\neurosim.com"
quietly wine "$place\\neurosim.exe" check --screenshot windowed.png
test -s windowed.png
# With no console, as from a shortcut, there are no standard streams.
quietly wine start /wait "$place\\neurosim.exe" export età.xlsx steps.csv --epochs 5
test -s steps.csv
# A reader that stops early is no fault.
# shellcheck disable=SC2016
student bash -o pipefail -c 'wine "$0" steps età.xlsx --epochs 2000 | head -n 1' \
    "$place\\neurosim.com" >piped.txt
test -z "$(sed -n /Error/p piped.txt)"
rm "$folder/ucrtbase.dll"

# With _?= the uninstaller is waited for, and cannot delete itself.
nsis "$place\\uninstall-neurosim.exe" /S "_?=$place"
test "$(find "$folder" -mindepth 1 -printf '%P\n' | sort | xargs)" = \
    'neurosim.ini packages packages/mine.txt uninstall-neurosim.exe'
test -z "$(entries)"
registry 'HKCU\Environment' /v Path | grep 'C:\\before$'

# For all users, outside Program Files: locked, and not on the PATH. Wine shows a folder's rights
# as its mode, in which "others" stands for Everyone.
before=$(machine_path)
student install -d -m 777 "$prefix/drive_c/Lab/neurosim"
nsis "$1" /S /AllUsers '/D=C:\Lab\neurosim'
test -z "$(find "$prefix/drive_c/Lab/neurosim" -perm -o=w)"
test -f "$prefix/drive_c/Lab/neurosim/neurosim.exe"
test "$(machine_path)" = "$before"
# Moved into Program Files, it is on the PATH until it is removed.
place='C:\Program Files\neurosim'
nsis "$1" /S /AllUsers "/D=$place"
test ! -e "$prefix/drive_c/Lab/neurosim"
machine_path | grep -F ";$place"
test "$(standard "\"$place\\uninstall-neurosim.exe\"" /S "_?=$place")" = 2
nsis "$place\\uninstall-neurosim.exe" /S "_?=$place"
test "$(machine_path)" = "$before"
echo "setup.exe installs, upgrades, works and uninstalls."
