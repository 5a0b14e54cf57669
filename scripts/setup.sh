# shellcheck shell=bash
# Functions that install what the tests and the benchmarks need. Source this file from bash.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/rockfall

# Takes the packages' names on Debian, on Fedora and on Arch: three lists.
install_packages() {
    local as_root=env
    [ "$(id -u)" = 0 ] || as_root=sudo
    # shellcheck disable=SC2086
    if command -v apt-get >/dev/null; then
        $as_root apt-get update -qq
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $1 >/dev/null
    elif command -v dnf >/dev/null; then
        $as_root dnf install -y -q $2
    elif command -v pacman >/dev/null; then
        $as_root pacman -S --needed --noconfirm $3
    else
        echo "error: no known package manager; install the equivalent of Debian's $1" >&2
        return 1
    fi
}

# An extension module takes Python's symbols from the interpreter that loads it.
export PYO3_BUILD_EXTENSION_MODULE=1

# One build serves every test, since another choice of packages or targets would give the dependencies other features.
build_for_tests() {
    cargo build --locked --workspace --lib --bins --tests --examples
}

# OpenGL does not count: a machine with only that is better served by the software Vulkan driver.
adapters_of() {
    "$1" adapters 2>/dev/null | grep -E '\[(vulkan|metal|dx12)'
}

# Takes the path of a rockfall binary. If that finds no GPU, installs and selects a software Vulkan driver: conda-forge's
# where possible, since the system's may be far older and slower. A driver that VK_ICD_FILENAMES names is kept.
ensure_adapter() {
    mkdir -p "$tools"
    # Mesa complains at every start without it.
    export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$tools}
    adapters_of "$1" | grep -v llvmpipe >/dev/null && return
    [ -n "${VK_ICD_FILENAMES:-}" ] && adapters_of "$1" >/dev/null && return
    echo "No GPU was found, so lavapipe, Mesa's software Vulkan driver, stands in for one." >&2
    if command -v micromamba >/dev/null; then
        PATH=$PATH:/sbin ldconfig -p | grep libvulkan.so.1 >/dev/null ||
            install_packages libvulkan1 vulkan-loader vulkan-icd-loader
        [ -d "$tools/mesa/share/vulkan" ] || micromamba create -q -y -p "$tools/mesa" -c conda-forge mesa-lavapipe >&2
        VK_ICD_FILENAMES=$(echo "$tools"/mesa/share/vulkan/icd.d/lvp_icd.*.json)
        export VK_ICD_FILENAMES
    elif ! adapters_of "$1" >/dev/null; then
        install_packages "libvulkan1 mesa-vulkan-drivers" mesa-vulkan-drivers "vulkan-icd-loader vulkan-swrast"
    fi
    adapters_of "$1" >/dev/null || { echo "error: there is still no adapter" >&2 && return 1; }
}

# The window's tests run on Linux, each on a virtual display of its own.
ensure_display() {
    [ "$(uname)" = Linux ] || return 0
    local libraries
    libraries=$(PATH=$PATH:/sbin ldconfig -p | grep -oE 'lib(xkbcommon-x11|Xcursor|Xi|X11-xcb)\.so' | sort -u | wc -l)
    command -v Xvfb >/dev/null && command -v xdotool >/dev/null && [ "$libraries" = 4 ] && return
    install_packages "xvfb xdotool libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1" \
        "xorg-x11-server-Xvfb xdotool libxkbcommon-x11 libXcursor libXi libX11-xcb" \
        "xorg-server-xvfb xdotool libxkbcommon-x11 libxcursor libxi"
}

# Takes a name and some requirements, and prints the folder of a Python environment that has them.
python_environment() {
    local folder=$tools/$1
    shift
    [ -x "$folder/bin/pip" ] || python3 -m venv "$folder" >&2
    "$folder/bin/pip" install -q --disable-pip-version-check "$@" >&2 && echo "$folder"
}

readers=$tools/readers

has_readers() {
    compgen -G "$readers/lib/*/site-packages/vtk-*.dist-info" >/dev/null &&
        [ -d "$readers/node_modules/gltf-validator" ] && [ -d "$readers/node_modules/ajv" ]
}

# The tests open exported files with VTK and with Khronos's glTF validator, and check scenes with Ajv.
ensure_readers() {
    command -v npm >/dev/null || install_packages "nodejs npm" "nodejs npm" "nodejs npm"
    has_readers && return
    python3 -c "import ensurepip" 2>/dev/null || install_packages python3-venv python3 python
    # VTK's dependencies serve only for plotting.
    python_environment readers --no-deps --no-compile "vtk>=9.3,<10" >/dev/null
    npm install --silent --no-audit --no-fund --prefix "$readers" gltf-validator@2.0.0-dev.3.10 ajv@8 >&2
}

# Runs cargo with a toolchain that has the target for browsers: rustup's if it can add it, and otherwise conda-forge's.
wasm_cargo() {
    local target=wasm32-unknown-unknown toolchain=$tools/rust-wasm
    if [ ! -d "$toolchain" ] && timeout 120 rustup target add $target >/dev/null 2>&1; then
        cargo "$1" --target $target "${@:2}"
        return
    fi
    [ -d "$toolchain/lib/rustlib/$target" ] ||
        micromamba create -q -y -p "$toolchain" -c conda-forge rust=1.96 rust-std-$target=1.96 >&2
    PATH=$toolchain/bin:$PATH RUSTC=$toolchain/bin/rustc "$toolchain/bin/cargo" "$1" --target $target \
        --config "target.'cfg(unix)'.linker='cc'" "${@:2}"
}

ensure_web_tools() {
    command -v npm >/dev/null || install_packages "nodejs npm" "nodejs npm" "nodejs npm"
    npm install --silent --include=dev --no-audit --no-fund --no-package-lock --prefix bindings/web >&2
}

ensure_chromium() {
    [ -n "${CHROMIUM:-}" ] || command -v chromium >/dev/null || install_packages chromium chromium chromium
    CHROMIUM=${CHROMIUM:-$(command -v chromium)}
    export CHROMIUM
}

ensure_lammps() {
    { command -v lmp && command -v mpirun; } >/dev/null || install_packages "lammps openmpi-bin" lammps-openmpi lammps
}
