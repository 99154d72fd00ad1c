# shellcheck shell=bash
# Installing what the steps of .ci/run need, on x86-64 Debian. What is there already is left alone.
# Whatever is not a Debian package goes under $cache.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/ulpcmp
mkdir -p "$cache"

apt_get() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" >/dev/null
}

# need_packages PACKAGE...
need_packages() {
    dpkg -s "$@" &>/dev/null && return
    apt_get update
    apt_get install -y --no-remove --no-install-recommends "$@"
}

# unpack_packages DIR PACKAGE...
unpack_packages() {
    local dir=$1 downloads deb
    shift
    downloads=$(mktemp -d)
    chmod 777 "$downloads" # apt downloads as a user of its own.
    (cd "$downloads" && apt-get download -qq "$@")
    for deb in "$downloads"/*.deb; do dpkg -x "$deb" "$dir"; done
    rm -r "$downloads"
}

# use_qemu_system PROGRAM PACKAGE: puts it on the PATH. It is unpacked, since installing it can remove a newer qemu-utils.
use_qemu_system() {
    local dir=$cache/$1 packages
    if [[ ! -x $dir/$1 ]]; then
        apt_get update
        mapfile -t packages < <(apt-get -s install --no-install-recommends "$2" | awk '/^Inst/ { print $2 }')
        unpack_packages "$dir" "$2" "${packages[@]}"
        cat >"$dir/$1" <<WRAPPER
#!/bin/sh
LD_LIBRARY_PATH="$dir/usr/lib/x86_64-linux-gnu:$dir/lib/x86_64-linux-gnu" exec "$dir/usr/bin/$1" "\$@"
WRAPPER
        chmod +x "$dir/$1"
    fi
    PATH=$dir:$PATH
}

use_qemu_system_arm() {
    use_qemu_system qemu-system-arm qemu-system-arm
}

# Points UNITY at the sources of that test framework. Debian has it only inside other source packages, such as cJSON's.
use_unity() {
    local scratch options
    export UNITY=$cache/unity/src
    [[ -e $UNITY/unity.c ]] && return
    apt_get update
    scratch=$(mktemp -d)
    mkdir -p "$scratch/lists/partial" "$UNITY"
    chmod 777 "$scratch" # apt downloads as a user of its own.
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Label: Debian' | sort -u >"$scratch/sources.list"
    options=(-qq -o "Dir::Etc::SourceList=$scratch/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch")
    (cd "$scratch" && apt-get "${options[@]}" update && apt-get "${options[@]}" source --download-only cjson)
    tar -xf "$scratch"/cjson_*.orig.tar.* -C "$cache" --strip-components=2 --wildcards '*/tests/unity'
    rm -r "$scratch"
}

# Points MDSPAN at the headers of its reference implementation.
use_mdspan() {
    export MDSPAN=$cache/mdspan/include
    [[ -d $MDSPAN ]] || micromamba create -q -y -p "$cache/mdspan" -c conda-forge --no-deps mdspan=0.6.0
}

# Installs Bochs, and points BOCHS_GUEST at the files that bochs/run boots.
use_bochs() {
    local files
    export BOCHS_GUEST=$cache/bochs
    need_packages bochs bochsbios bochs-term vgabios genisoimage cpio
    if [[ ! -e $BOCHS_GUEST/vmlinuz ]]; then
        # Unpacked, not installed: the host needs no kernel or boot loader.
        files=$(mktemp -d)
        apt_get update
        unpack_packages "$files" isolinux syslinux-common \
            "$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends/ && !found++ { print $2 }')"
        mkdir -p "$BOCHS_GUEST"
        cp "$files"/usr/lib/{ISOLINUX/isolinux.bin,syslinux/modules/bios/ldlinux.c32} "$BOCHS_GUEST"
        cp "$files"/boot/vmlinuz-* "$BOCHS_GUEST/vmlinuz"
        rm -r "$files"
    fi
    gcc -O2 -static -s -o "$BOCHS_GUEST/init" .ci/bochs/init.c
}

# use_target TARGET CRATES [OPT_LEVEL]: makes `cargo build --target TARGET` work.
#
# It uses what `rustup target add` installed. Failing that, it builds the standard library's CRATES
# (core, or std,test) once, by default optimised as the released ones are, into a private copy of the toolchain.
use_target() {
    local target=$1 crates=$2 version toolchain sysroot scratch
    [[ -d $(rustc --print target-libdir --target "$target") ]] && return
    version=$(rustc -V | cut -d' ' -f2)
    toolchain=$cache/toolchain-$version
    if [[ ! -x $toolchain/bin/rustc ]]; then
        sysroot=$(rustc --print sysroot)
        micromamba create -q -y -p "$toolchain" -c conda-forge --no-deps "rust-src=$version"
        # Hard links or copies, not symbolic links: rustc resolves those to find its sysroot.
        cp -aln "$sysroot"/{lib,bin} "$toolchain" 2>/dev/null || cp -an "$sysroot"/{lib,bin} "$toolchain"
    fi
    PATH=$toolchain/bin:$PATH
    [[ -d $toolchain/lib/rustlib/$target ]] && return

    scratch=$(mktemp -d)
    cargo init -q --lib --vcs none --name empty "$scratch"
    echo '#![no_std]' >"$scratch/src/lib.rs"
    (cd "$scratch" && RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Cembed-bitcode=yes -Copt-level=${3:-3}" \
        cargo build -q --release --target "$target" --target-dir target "-Zbuild-std=$crates")
    rm "$scratch/target/$target"/release/deps/libempty-*
    mkdir -p "$toolchain/lib/rustlib/$target/lib"
    cp "$scratch/target/$target"/release/deps/*.rlib "$toolchain/lib/rustlib/$target/lib"
    rm -r "$scratch"
}

# Puts the compiler that Cargo.toml names as `rust-version` on the PATH, with std for x86-64 and AArch64.
use_oldest_rust() {
    local version dir
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1.0/p' Cargo.toml)
    dir=$cache/rust-$version
    [[ -x $dir/bin/cargo ]] ||
        micromamba create -q -y -p "$dir" -c conda-forge {rust,rust-std-{x86_64,aarch64}-unknown-linux-gnu}"=$version"
    PATH=$dir/bin:$PATH
}

# use_cross_linux ARCHITECTURE DEBIAN_NAME: has cargo link for another Linux, and run its programs under QEMU.
use_cross_linux() {
    need_packages qemu-user "gcc-$1-linux-gnu" "libc6-dev-$2-cross"
    export "CARGO_TARGET_${1^^}_UNKNOWN_LINUX_GNU_LINKER=$1-linux-gnu-gcc"
    export "CARGO_TARGET_${1^^}_UNKNOWN_LINUX_GNU_RUNNER=qemu-$1 -L /usr/$1-linux-gnu"
}

# The version must read the JSON of the installed rustdoc.
use_cargo_semver_checks() {
    local version=0.51.0 dir=$cache/cargo-semver-checks
    PATH=$dir/bin:$PATH
    [[ $("$dir/bin/cargo-semver-checks" --version 2>/dev/null) == *" $version" ]] && return
    # Its own debug profile optimises every dependency, which takes far longer than it saves.
    nice cargo install -q --debug --locked --root "$dir" "cargo-semver-checks@$version" \
        --config 'profile.dev.package."*".opt-level=0' --config profile.dev.debug=false
}

use_cbindgen() {
    local version=0.29.4 dir=$cache/cbindgen
    PATH=$dir/bin:$PATH
    [[ $("$dir/bin/cbindgen" --version 2>/dev/null) == *" $version" ]] ||
        cargo install -q --debug --locked --root "$dir" "cbindgen@$version" --config profile.dev.debug=false
}

# Puts a Python with the linters, the test runner and the frameworks on the PATH.
use_python_tools() {
    local dir=$cache/python requirements=crates/python/tests/requirements.txt
    if ! cmp -s "$requirements" "$dir/requirements.txt"; then
        python3 -m venv --clear "$dir"
        # pip takes minutes to unpack the CUDA libraries that PyTorch cannot start without.
        "$dir/bin/pip" install -q uv
        "$dir/bin/uv" pip install -q --no-cache --system-certs --python "$dir" -r "$requirements"
        cp "$requirements" "$dir"
    fi
    PATH=$dir/bin:$PATH
}
