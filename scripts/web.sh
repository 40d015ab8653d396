# Builds the WebAssembly package and the playground, and finds or installs what that needs.
# For scripts to source, at the project's root, after toolchain.sh.

web_cache=${XDG_CACHE_HOME:-$HOME/.cache}/gimlet

# For size. Nothing prints where a panic was, so it is not recorded; that and `built_small` are unstable features.
# A large function compresses worse than its parts, so those with a large frame are not inlined.
wasm_flags='--cfg=built_small -Zlocation-detail=none -Ctarget-feature=+simd128 -Cllvm-args=-inline-max-stacksize=64'
# Only the functions that are optimised for speed heed these: they inline their helpers, and unroll short loops.
wasm_flags+=' -Cllvm-args=-hot-callsite-rel-freq=0 -Cllvm-args=-locally-hot-callsite-threshold=500 -Cpasses=loop-unroll'
binaryen_version=121

cargo_for_wasm() {
    RUSTC_BOOTSTRAP=1 RUSTFLAGS=$wasm_flags \
        cargo_for wasm32-unknown-unknown "$1" --locked --profile wasm -p gimlet-wasm "${@:2}"
}

# Leaves the package's module, JavaScript and types in wasm/pkg.
build_wasm() {
    local module input
    cargo build --locked --manifest-path wasm/bindgen/Cargo.toml --target-dir target/bindgen
    module=$(cargo_for_wasm build --message-format json-render-diagnostics |
        grep -o '[^"]*gimlet_wasm\.wasm' | tail -n 1)
    for input in "$module" target/bindgen/debug/gimlet-bindgen playground/tools/*; do
        if [[ ! wasm/pkg/gimlet_bg.wasm -nt $input ]]; then
            require_binaryen
            rm -rf wasm/pkg target/pkg
            target/bindgen/debug/gimlet-bindgen "$module" target/pkg
            node playground/tools/shrink.js target/pkg/gimlet_bg.wasm
            mv target/pkg wasm/pkg
            return
        fi
    done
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
        install_from_conda "$folder" nodejs=22 "npm, with Node.js 20.19, 22.13 or later"
    fi
    PATH=$folder/bin:$PATH
}

has_node() {
    command -v npm >/dev/null && node -e '
        const [major, minor] = process.versions.node.split(".").map(Number);
        process.exit(major >= 24 || (major === 22 && minor >= 13) || (major === 20 && minor >= 19) ? 0 : 1)'
}

# Puts wasm-opt on the PATH.
require_binaryen() {
    local folder=$web_cache/binaryen-$binaryen_version
    if (($(wasm-opt --version 2>/dev/null | awk '{ print $3 }') + 0 >= binaryen_version)); then
        return
    fi
    if [[ ! -e $folder/.complete ]]; then
        install_from_conda "$folder" "binaryen=$binaryen_version" "wasm-opt, of Binaryen $binaryen_version or later"
    fi
    PATH=$folder/bin:$PATH
}

install_from_conda() {
    local folder=$1 package=$2 wanted=$3
    if ! command -v micromamba >/dev/null; then
        echo "error: the playground needs $wanted. Install that or micromamba, and try again." >&2
        exit 1
    fi
    echo "Installing $package from conda-forge in $folder"
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "$package"
    touch "$folder/.complete"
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
