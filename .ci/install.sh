# Sourced by .ci/run. Installs what is missing, side by side, and points the tests at it.
cache="${ROLLGRADE_CACHE:-$HOME/.cache/rollgrade}"

install_programs() {
  local missing=()
  command -v chromium >/dev/null || missing+=(chromium)
  command -v firefox-esr >/dev/null || missing+=(firefox-esr)
  command -v redis-server >/dev/null || missing+=(redis-server)
  command -v bwrap >/dev/null || missing+=(bubblewrap)
  [ ${#missing[@]} -gt 0 ] || return 0
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  [ "$(id -u)" -eq 0 ] || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null
}

# In turn, because micromamba locks its package cache.
install_from_conda_forge() {
  .ci/python.sh install
  for major in 22 24; do
    [ -x "$cache/node-$major/bin/node" ] ||
      micromamba create --quiet --yes --prefix "$cache/node-$major" -c conda-forge "nodejs=$major"
  done
}

command -v micromamba >/dev/null || { echo "CI needs micromamba on PATH, for llama.cpp and Node 22 and 24." >&2; exit 1; }

install_programs &
programs=$!
install_from_conda_forge &
conda_forge=$!
npm ci --include=dev --ignore-scripts --no-audit --no-fund
wait $programs
wait $conda_forge

# Here, so that tests which run side by side do not each convert the same model.
npx tsx --eval '
  import { prepareLlama, prepareModel } from "./scripts/llama/prepare.ts";
  prepareLlama().then(async (llama) => { for (const name of ["135m", "gpt2"]) await prepareModel(name, llama); });'

export ROLLGRADE_PYTHON="$cache/python/bin/python"
export ROLLGRADE_NODES="$cache/node-22/bin/node:$cache/node-24/bin/node"
