#!/usr/bin/env bash
# Runs the tests on Windows CPython under wine. The arguments go to pytest. See docs/testing-platforms.md.
set -euo pipefail
cd "$(dirname "$0")/.."

work=${HOOKLINT_WINE_FOLDER:-${XDG_CACHE_HOME:-$HOME/.cache}/hooklint-wine}
python_version=3.11 # under wine 8, pytest aborts on later ones
export WINEPREFIX=$work/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LANG=C.UTF-8

for program in wine micromamba x86_64-w64-mingw32-gcc python3; do
  if ! command -v "$program" >/dev/null; then
    echo "$0: $program is not installed; see docs/testing-platforms.md" >&2
    exit 2
  fi
done

requirements() {
  python3 - <<'PYTHON'
import tomllib

with open("pyproject.toml", "rb") as file:
    project = tomllib.load(file)["project"]
# pip evaluates markers for this system, and so leaves out colorama.
print(*project["dependencies"], *project["optional-dependencies"]["test"], "colorama", sep="\n")
PYTHON
}

install_programs() {
  micromamba create -y -q -r "$work/mamba" -p "$work/python" --platform win-64 -c conda-forge "python=$python_version"
  micromamba create -y -q -r "$work/mamba" -p "$work/programs" --platform win-64 -c conda-forge nodejs m2-bash
  python3 -m pip -q install --no-compile --target "$work/libraries" --upgrade --platform win_amd64 \
    --python-version "$python_version" --only-binary=:all: -r <(requirements)
}

prepare_wine() {
  wineboot -i
  wine winecfg -v win10
  # Wine 8 lacks this library, which every Rust wheel imports.
  local library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  [ -e "$library" ] || x86_64-w64-mingw32-gcc -shared -o "$library" -x c - -ladvapi32 <<'C'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T size) { return SystemFunction036(bytes, (ULONG)size); }
C
}

if [ "$(requirements)" != "$(cat "$work/installed" 2>/dev/null)" ]; then
  mkdir -p "$work"
  install_programs
  prepare_wine
  requirements >"$work/installed"
fi

# Wine shows the root of this system as the drive Z.
printf 'Z:%s\n' "$PWD" "$work/libraries" >"$work/python/Lib/site-packages/hooklint.pth"
export WINEPATH="Z:$work/python;Z:$work/python/Library/bin;Z:$work/programs;Z:$work/programs/Library/usr/bin"
# Many tests start Python, which takes seconds if it compiles its modules each time.
unset PYTHONDONTWRITEBYTECODE
export PYTHONPYCACHEPREFIX=Z:$work/bytecode
# Python under wine cannot use a terminal or a file as its standard streams.
wine "$work/python/python.exe" -m pytest -p no:cacheprovider "$@" </dev/null 2>&1 | cat
