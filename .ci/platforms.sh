# Builds the program for Windows, and readies Wine to run it. Source it after .ci/lib.sh.

# Sets $SPARKREEL_EXE, for `wine` to run.
need_windows_build() {
    local target=x86_64-pc-windows-gnu object libraries
    SPARKREEL_EXE=$PWD/target/windows/$target/release/sparkreel.exe
    need_apt gcc-mingw-w64-x86-64-win32 wine wine64
    need_oldest_rust

    # conda-forge has no standard library for MinGW, so cargo builds it, all but its start-up code.
    libraries=$(rustc --print target-libdir --target $target)
    mkdir -p "$libraries"
    for object in rsbegin rsend; do
        [ -f "$libraries/$object.o" ] ||
            RUSTC_BOOTSTRAP=1 rustc --target $target --emit obj -C panic=abort -o "$libraries/$object.o" \
                "$(rustc --print sysroot)/lib/rustlib/src/rust/library/rtstartup/$object.rs"
    done
    RUSTC_BOOTSTRAP=1 cross_build -Zbuild-std=std,panic_abort --target $target --target-dir target/windows

    # Rust takes random bytes from a DLL that Wine 8 lacks. This one forwards to an older function.
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$SCRATCH/random.def"
    x86_64-w64-mingw32-gcc -shared "$SCRATCH/random.def" -o "${SPARKREEL_EXE%/*}/bcryptprimitives.dll"

    # The overrides keep Wine from fetching .NET and a browser, and from adding to the desktop's menus.
    export WINEPREFIX=$TOOLS/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    [ -d "$WINEPREFIX" ] || wine wineboot --init
}
