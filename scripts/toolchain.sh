# Finds or installs the parts of Rust that the checks need: from rustup if it can, and else from conda-forge.
# For scripts to source, at the project's root.

# conda-forge has no wasm library for the project's oldest Rust.
conda_version=1.96.0
conda_rust=${XDG_CACHE_HOME:-$HOME/.cache}/gimlet/rust-$conda_version

# Puts cargo, rustfmt and clippy on the PATH.
require_rust() {
    if ! has_rust && ! { try_rustup component add rustfmt clippy && has_rust; }; then
        install_conda_rust 'cargo with rustfmt and clippy'
        PATH=$conda_rust/bin:$PATH
    fi
}

# cargo_for TARGET COMMAND [ARGUMENT...] runs a cargo command for another target.
cargo_for() {
    local target=$1 command=$2
    shift 2
    if has_target "$target" || { try_rustup target add "$target" && has_target "$target"; }; then
        cargo "$command" --target "$target" --target-dir target/cross "$@"
        return
    fi
    install_conda_rust "Rust's library for $target"
    (
        PATH=$conda_rust/bin:$PATH
        if ! has_target "$target"; then
            # Only the library's source is packaged, and building that is an unstable feature.
            export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=core
        fi
        cargo "$command" --target "$target" --target-dir target/cross-conda "$@"
    )
}

# cross_dir TARGET names the folder in which cargo_for has built.
cross_dir() {
    if has_target "$1"; then echo target/cross; else echo target/cross-conda; fi
}

has_rust() {
    cargo fmt --version &>/dev/null && cargo clippy --version &>/dev/null
}

has_target() {
    compgen -G "$(rustc --print target-libdir --target "$1")/libcore-*.rlib" >/dev/null
}

# Gives up soon where rustup's server cannot be reached.
try_rustup() {
    command -v rustup >/dev/null && RUSTUP_MAX_RETRIES=0 RUSTUP_DOWNLOAD_TIMEOUT=15 rustup "$@"
}

install_conda_rust() {
    local wanted=$1
    if [[ -e $conda_rust/.complete ]]; then
        return
    fi
    if ! command -v micromamba >/dev/null; then
        echo "error: $wanted is missing. rustup could not install it, and micromamba is not on the PATH." >&2
        echo "Install rustup or micromamba (Homebrew and most Linux distributions package one), and try again." >&2
        exit 1
    fi
    echo "Installing Rust $conda_version from conda-forge in $conda_rust"
    rm -rf "$conda_rust"
    micromamba create --yes --quiet --prefix "$conda_rust" --channel conda-forge \
        "rust=$conda_version" "rust-src=$conda_version" "rust-std-wasm32-unknown-unknown=$conda_version"
    touch "$conda_rust/.complete"
}

# require_tool COMMAND DEBIAN_PACKAGE [CONDA_PACKAGE] puts a peer or an oracle on the PATH.
require_tool() {
    local tool=$1 debian=$2 conda=${3:-}
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/gimlet/$tool
    if [[ -x $prefix/bin/$tool ]]; then
        PATH=$PATH:$prefix/bin
    elif command -v "$tool" >/dev/null; then
        return
    elif [[ $EUID == 0 ]] && command -v apt-get >/dev/null; then
        echo "Installing Debian's $debian"
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$debian" >/dev/null
    elif [[ -n $conda ]] && command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$conda"
        PATH=$PATH:$prefix/bin
    fi
    if ! command -v "$tool" >/dev/null; then
        echo "error: $tool is missing. Install it (Debian calls it $debian), and try again." >&2
        exit 1
    fi
}

# python_with REQUIREMENT prints the folder of programs of a Python environment that has the package.
python_with() {
    local folder=${XDG_CACHE_HOME:-$HOME/.cache}/gimlet/python-${1//=/-}
    if [[ ! -e $folder/.complete ]]; then
        python3 -m venv --clear "$folder" >&2
        "$folder/bin/pip" install --quiet --disable-pip-version-check "$1" >&2 && touch "$folder/.complete"
    fi
    echo "$folder/bin"
}
