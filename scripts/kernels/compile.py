"""Compiles kernels/cuda/*.cu to kernels/ptx with NVRTC, which needs neither a GPU nor a driver."""

import argparse
import ctypes
import re
from pathlib import Path

from nvidia_wheels import KERNELS, find, is_for_hopper

OPTIONS = [
    "--std=c++17",
    "--device-as-default-execution-space",
    f"--include-path={KERNELS / 'cuda'}",
]


def load_nvrtc() -> ctypes.CDLL:
    # NVRTC opens its builtins by name, so they must be loaded already.
    ctypes.CDLL(str(find("cuda_nvrtc/lib/libnvrtc-builtins.so.12.0")))
    return ctypes.CDLL(str(find("cuda_nvrtc/lib/libnvrtc.so.12")))


def read_output(nvrtc: ctypes.CDLL, program: ctypes.c_void_p, kind: str) -> str:
    size = ctypes.c_size_t()
    getattr(nvrtc, f"nvrtcGet{kind}Size")(program, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value)
    getattr(nvrtc, f"nvrtcGet{kind}")(program, text)
    return text.value.decode()


def compile_to_ptx(nvrtc: ctypes.CDLL, source: Path, architecture: str) -> str:
    program = ctypes.c_void_p()
    name = source.name.encode()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.read_bytes(), name, 0, None, None)
    flags = [*OPTIONS, f"--gpu-architecture=compute_{architecture}"]
    options = (ctypes.c_char_p * len(flags))(*(flag.encode() for flag in flags))
    failed = nvrtc.nvrtcCompileProgram(program, len(options), options)
    log = read_output(nvrtc, program, "ProgramLog")
    if failed or log.strip():
        raise SystemExit(log)
    ptx = re.sub(r"//.*", "", read_output(nvrtc, program, "PTX"))
    lines = (" ".join(line.split()) for line in ptx.splitlines())
    return "".join(f"{line}\n" for line in lines if line and not is_unused_constant(line, ptx))


def is_unused_constant(line: str, ptx: str) -> bool:
    """NVRTC declares every constexpr value, and the driver would give each one GPU memory."""
    declared = re.match(r"\.global \.align \d+ \.\w+ (\w+)", line)
    return bool(declared and len(re.findall(rf"{declared[1]}\b", ptx)) == 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ops", nargs="*", help="the files to compile, without .cu (default: all)")
    parser.add_argument("--check", action="store_true", help="fail on stale PTX; write nothing")
    arguments = parser.parse_args()

    nvrtc = load_nvrtc()
    stale = []
    for op in arguments.ops or sorted(path.stem for path in KERNELS.glob("cuda/*.cu")):
        source = KERNELS / "cuda" / f"{op}.cu"
        builds = {"ptx": "90a"} if is_for_hopper(source) else {"ptx": "80", "ptx/volta": "70"}
        for folder, architecture in builds.items():
            ptx = compile_to_ptx(nvrtc, source, architecture)
            target = KERNELS / folder / f"{op}.ptx"
            if not target.exists() or target.read_text() != ptx:
                stale.append(f"{folder}/{target.name}")
                if not arguments.check:
                    target.write_text(ptx)
    if stale and arguments.check:
        raise SystemExit(f"stale PTX: {', '.join(stale)}; run scripts/kernels/compile.py")
    print(f"updated {', '.join(stale)}" if stale else "the PTX is fresh")


if __name__ == "__main__":
    main()
