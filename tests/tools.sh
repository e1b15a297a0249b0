# shellcheck shell=bash
# Installs the programs that the tests need, where missing, and exports their locations.
#
#     source tests/tools.sh
#
# SPV_TOOLS chooses the folder. See docs/testing.md.

debian_install() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here. Install the equivalent of these Debian packages: $*" >&2
        return 1
    fi
    echo "Installing with apt-get: $*" >&2
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2 &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=600 "$@" >&2
}

# Debian 12 has no micromamba, so py-rattler, the conda project's own library, fetches it.
bootstrap_micromamba() {
    local home=$1
    echo "Installing micromamba in $home" >&2
    python3 -c 'import ensurepip, venv' 2>/dev/null || debian_install python3-venv || return
    python3 -m venv --clear "$home/python" &&
        "$home/python/bin/pip" install --quiet --disable-pip-version-check 'py-rattler==0.30.*' >&2 &&
        "$home/python/bin/python" - "$home/prefix" <<'PYTHON'
import asyncio
import sys

import rattler


async def main(prefix):
    host = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], ["micromamba"], virtual_packages=host)
    await rattler.install(packages, prefix, show_progress=False)


asyncio.run(main(sys.argv[1]))
PYTHON
}

find_micromamba() {
    command -v micromamba && return
    local home=$SPV_TOOLS-micromamba
    local program=$home/prefix/bin/micromamba
    [[ -x $program ]] || bootstrap_micromamba "$home"
    if [[ ! -x $program ]]; then
        echo "Could not obtain micromamba. Install it as the Mamba project's manual describes" \
            "(\"Micromamba Installation\"), put it on PATH and try again." >&2
        return 1
    fi
    echo "$program"
}

# The stamp lists the packages, so an interrupted install or a changed pin is installed again.
conda_install() {
    local folder=$1 packages=("${@:2}") micromamba action=create
    [[ -f $folder/.installed && $(<"$folder/.installed") == "${packages[*]}" ]] && return
    micromamba=$(find_micromamba) || return
    [[ -d $folder/conda-meta ]] && action=install
    echo "Installing in $folder: ${packages[*]}" >&2
    "$micromamba" "$action" --yes --quiet --prefix "$folder" --channel conda-forge "${packages[@]}" >&2 &&
        echo "${packages[*]}" >"$folder/.installed"
}

install_test_tools() {
    conda_install "$SPV_TOOLS" spirv-tools=2026.2 glslang shaderc mesa-lavapipe=26.2 libvulkan-loader \
        libvulkan-headers vulkan-validation-layers spirv-headers || return
    # PoCL needs an older spirv-tools, so the two cannot share a folder.
    conda_install "$SPV_OPENCL" pocl-cpu=7.1 || return
    # Each clang brings its libLLVM, which the importer opens.
    hash clang-15 clang-19 llvm-spirv-15 2>/dev/null || debian_install clang-15 clang-19 llvm-spirv-15 || return
    hash c++ make pkg-config cmake ninja dot jsonschema git script spirv-cross chromium 2>/dev/null ||
        debian_install g++ make pkgconf cmake ninja-build graphviz python3-jsonschema git bsdutils spirv-cross chromium
}

SPV_TOOLS=$(realpath -m "${SPV_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/spvforge-tools}")
SPV_OPENCL=$SPV_TOOLS-opencl
mkdir -p "${SPV_TOOLS%/*}" || return
(flock 3 && install_test_tools) 3>"$SPV_TOOLS.lock" || return

VK_DRIVER_FILES=$SPV_TOOLS/share/vulkan/icd.d/lvp_icd.$(uname -m).json
VK_ADD_LAYER_PATH=$SPV_TOOLS/share/vulkan/explicit_layer.d
OCL_ICD_VENDORS=$SPV_OPENCL/etc/OpenCL/vendors
# Last, so that the folder's many other programs hide none of the system's.
[[ :$PATH: == *":$SPV_TOOLS/bin:"* ]] || PATH=$PATH:$SPV_TOOLS/bin
export SPV_TOOLS SPV_OPENCL VK_DRIVER_FILES VK_ADD_LAYER_PATH OCL_ICD_VENDORS PATH
