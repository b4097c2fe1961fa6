# Builds the program for other platforms, and readies Wine. Source it after .ci/lib.sh.

SPARKREEL_AARCH64=$PWD/target/aarch64/aarch64-unknown-linux-gnu/release/sparkreel
SPARKREEL_EXE=$PWD/target/windows/x86_64-pc-windows-gnu/release/sparkreel.exe

# Installs the linkers and emulators, and puts first on the PATH the oldest Rust that Cargo.toml allows.
need_platform_tools() {
    local version packages=(
        rust rust-src
        rust-std-{aarch64-unknown-linux-gnu,x86_64-pc-windows-msvc,x86_64-apple-darwin}
    )
    need_apt qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-mingw-w64-x86-64-win32 wine wine64
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    need_conda rust "${packages[@]/%/=$version.0}"
    PATH=$TOOLS/rust/bin:$PATH
}

# That Rust takes the code and its tests, for Linux, Windows and macOS.
check_platforms() (
    need_platform_tools
    RUSTFLAGS='-D warnings' cargo check --locked --all-targets --all-features --target-dir target/platforms \
        --target=x86_64-{unknown-linux-gnu,pc-windows-msvc,apple-darwin}
)

build_aarch64() (
    need_platform_tools
    CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
        cargo build --quiet --locked --release --target aarch64-unknown-linux-gnu --target-dir target/aarch64
)

build_windows() (
    local target=x86_64-pc-windows-gnu object libraries
    need_platform_tools

    # conda-forge has no standard library for MinGW, so cargo builds it, all but its start-up code.
    libraries=$(rustc --print target-libdir --target $target)
    mkdir -p "$libraries"
    for object in rsbegin rsend; do
        [ -f "$libraries/$object.o" ] ||
            RUSTC_BOOTSTRAP=1 rustc --target $target --emit obj -C panic=abort -o "$libraries/$object.o" \
                "$(rustc --print sysroot)/lib/rustlib/src/rust/library/rtstartup/$object.rs"
    done
    RUSTC_BOOTSTRAP=1 cargo build --quiet --locked --release \
        -Zbuild-std=std,panic_abort --target $target --target-dir target/windows

    # Rust takes random bytes from a DLL that Wine 8 lacks. This one forwards to an older function.
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$SCRATCH/random.def"
    x86_64-w64-mingw32-gcc -shared "$SCRATCH/random.def" -o "${SPARKREEL_EXE%/*}/bcryptprimitives.dll"
)

# Readies `wine` to run $SPARKREEL_EXE.
need_windows_build() {
    build_windows
    # The overrides keep Wine from fetching .NET and a browser, and from adding to the desktop's menus.
    export WINEPREFIX=$TOOLS/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    [ -d "$WINEPREFIX" ] || wine wineboot --init
}
