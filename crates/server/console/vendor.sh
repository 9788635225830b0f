#!/bin/sh
# Copies the libraries, unmodified, from the versions in package.json into site/vendor, with their licences.
set -eu
cd "$(dirname "$0")"
npm install --silent
cd node_modules
to=../site/vendor
cp chart.js/dist/chart.umd.min.js marked/lib/marked.esm.js @dagrejs/dagre/dist/dagre.esm.js "$to"
for library in chart.js @kurkle/color marked @dagrejs/dagre @dagrejs/graphlib; do
  printf '== %s %s\n\n' "$library" "$(node -p "require('./$library/package.json').version")"
  cat "$library"/LICENSE*
  echo
done >"$to/LICENSES.txt"
