#!/bin/sh
# `hooklint hook` always exits 0, so a failure means that it is missing, broken or too old. The user is told once.
told="${CLAUDE_PLUGIN_DATA:-$HOME/.claude/plugins/data/hooklint}/told-to-install"

if hooklint hook 2> /dev/null; then
  if [ -d "$told" ]; then rmdir "$told"; fi
elif mkdir -p "${told%/*}" && mkdir "$told" 2> /dev/null; then
  cat << 'END'
{"systemMessage": "The hooklint plugin checks nothing until a current hooklint is on PATH. Install it from the repository that this plugin came from: `pipx install git+URL`, or `pipx install PATH` for a clone. It is not on PyPI, so do not install it by name."}
END
fi
exit 0
