# Builds the WebAssembly package and the playground, and finds or installs what that needs.
# For scripts to source, at the project's root, after toolchain.sh.

web_cache=${XDG_CACHE_HOME:-$HOME/.cache}/gimlet

# Leaves the package's module, JavaScript and types in wasm/pkg.
build_wasm() {
    local module
    cargo build --locked --manifest-path wasm/bindgen/Cargo.toml --target-dir target/bindgen
    module=$(cargo_for wasm32-unknown-unknown build --locked --release -p gimlet-wasm \
        --message-format json-render-diagnostics | grep -o '[^"]*gimlet_wasm\.wasm' | tail -n 1)
    if [[ ! wasm/pkg/gimlet.d.ts -nt $module || ! wasm/pkg/gimlet.d.ts -nt target/bindgen/debug/gimlet-bindgen ]]; then
        target/bindgen/debug/gimlet-bindgen "$module" wasm/pkg
    fi
}

# Leaves the site in playground/dist.
build_playground() {
    require_packages
    build_wasm
    in_playground vite build
}

# Runs a tool that npm installed.
in_playground() {
    (cd playground && PATH=$PWD/node_modules/.bin:$PATH "$@")
}

require_packages() {
    require_node
    if [[ ! playground/node_modules/.package-lock.json -nt playground/package-lock.json ]]; then
        (cd playground && npm ci --no-audit --no-fund)
    fi
}

require_node() {
    local folder=$web_cache/node-22
    if has_node; then
        return
    fi
    if [[ ! -e $folder/.complete ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "error: the playground needs npm, and Node.js 20.19, 22.13 or later. Install them and try again." >&2
            exit 1
        fi
        echo "Installing Node.js from conda-forge in $folder"
        rm -rf "$folder"
        micromamba create --yes --quiet --prefix "$folder" --channel conda-forge nodejs=22
        touch "$folder/.complete"
    fi
    PATH=$folder/bin:$PATH
}

has_node() {
    command -v npm >/dev/null && node -e '
        const [major, minor] = process.versions.node.split(".").map(Number);
        process.exit(major >= 24 || (major === 22 && minor >= 13) || (major === 20 && minor >= 19) ? 0 : 1)'
}

# Exports CHROMIUM, unless the browser is Playwright's own.
require_chromium() {
    if find_chromium; then
        return
    fi
    # A container, as in CI. Playwright's own build would need Debian's libraries there too.
    if [[ $EUID == 0 ]] && grep -qsx ID=debian /etc/os-release; then
        echo "Installing Debian's chromium"
        apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
            chromium fonts-dejavu-core >/dev/null && find_chromium && return
    fi
    if ! in_playground playwright install --only-shell chromium; then
        echo "error: the playground's tests need Chromium. Install it, or set CHROMIUM to its path." >&2
        exit 1
    fi
}

find_chromium() {
    CHROMIUM=${CHROMIUM:-$(type -P chromium chromium-browser google-chrome | head -n 1 || true)}
    export CHROMIUM
    [[ -n $CHROMIUM ]]
}
