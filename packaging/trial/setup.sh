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

registry() {
    student wine reg query "$@" | tr -cd '\n -~'
}

# A line for the Start menu's entry, and one for each of our keys.
entries() {
    find "$prefix/drive_c" -path '*/Start Menu/*' -name neurosim.lnk
    registry 'HKCU\Software' /s | grep -E '^HKEY.*\\(\.?neurosim|neurosim\.project)$' || true
}

rm -rf "$prefix"
student mkdir "$prefix"
quietly wineserver --persistent
quietly wineboot --init
quietly wine reg add 'HKCU\Environment' /v Path /d 'C:\before' /f
printf '\xef\xbb\xbflingua = italiano\r\n' >/trial/neurosim.ini
nsis "$1" /S /CurrentUser "/D=$place"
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
rm "$folder/ucrtbase.dll"

# With _?= the uninstaller is waited for, and cannot delete itself.
nsis "$place\\uninstall-neurosim.exe" /S "_?=$place"
test "$(find "$folder" -mindepth 1 -printf '%P\n' | sort | xargs)" = \
    'neurosim.ini packages packages/mine.txt uninstall-neurosim.exe'
test -z "$(entries)"
registry 'HKCU\Environment' /v Path | grep 'C:\\before$'
echo "setup.exe installs, upgrades, works and uninstalls."
