#!/bin/sh
# Puts this copy of Wakeline in the desktop's menu, and its command in ~/.local/bin.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$HOME/.local/bin" "$data/applications" "$data/icons/hicolor/scalable/apps"
ln -sf "$here/wakeline" "$HOME/.local/bin/wakeline"
cp "$here/wakeline.svg" "$data/icons/hicolor/scalable/apps/"
# A desktop's PATH may lack that folder.
{
  grep -v '^Exec=' "$here/wakeline.desktop"
  printf 'Exec="%s" open %%f\n' "$HOME/.local/bin/wakeline"
} > "$data/applications/wakeline.desktop"
echo "Wakeline is in the menu, and runs from $here"
