# shellcheck shell=bash
# The .deb, with only its Depends, for a user who is not root.
. /trial/common.sh

apt_install "$1"
test -f /usr/share/applications/neurosim.desktop
echo 'language = it' >/opt/neurosim/neurosim.ini
use_neurosim neurosim
test ! -e /home/student/.config/neurosim

apt_install --reinstall "$1"
dpkg --purge neurosim >/dev/null 2>&1
test "$(find /opt /usr -ipath '*neurosim*' ! -type d)" = /opt/neurosim/neurosim.ini
echo "The .deb installs, works and uninstalls."
