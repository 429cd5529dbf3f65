"""Assembles the PTX and reads the machine code: fails on a spill or a lost 128-bit access."""

import argparse
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from nvidia_wheels import KERNELS, find, is_for_hopper

# Kernels that move the bulk of their data 16 bytes at a time, in both directions.
VECTORISED = re.compile(
    r"family_|batch_norm_.*_vector_|add_|relu_|dropout_|cast_|sgd_|\w+_pool_"
    r"|attention_\d|embedding_|layer_norm_|linear_(nothing|gelu|add|hopper_add)_"
    r"|attention_backward_\d|adamw_|gather_|gelu_|multiply_|unit_length_|bias_backward_"
)
# Of those, the ones whose result is much smaller than their input, and may be stored in any way.
POOLED = re.compile(
    r"family_\w+_(ground|log_odds)_forward_|adamw_squares|bias_backward_|layer_norm_backward_affine_"
)
WIDE_LOAD = re.compile(r"(LDG|LDGSTS)\.\S*128")
WIDE_STORE = re.compile(r"STG\.\S*128")


@dataclass(frozen=True)
class Kernel:
    name: str
    registers: int
    stack_bytes: int
    opcodes: list[str]

    def count(self, pattern: re.Pattern[str]) -> int:
        return sum(bool(pattern.match(opcode)) for opcode in self.opcodes)

    def faults(self) -> list[str]:
        faults = [f"keeps {self.stack_bytes} bytes in local memory"] if self.stack_bytes else []
        if VECTORISED.match(self.name):
            accesses = {"load": WIDE_LOAD} | (
                {} if POOLED.match(self.name) else {"store": WIDE_STORE}
            )
            faults += [f"has no 128-bit {a}" for a, p in accesses.items() if not self.count(p)]
        return faults


def run(tool: str, *arguments: str | Path) -> str:
    path = find(f"cu13/bin/{tool}")
    result = subprocess.run(
        [path, *arguments],
        env={"PATH": str(path.parent)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if result.returncode:
        raise SystemExit(result.stdout)
    return result.stdout


def assemble(ptx: Path, architecture: str) -> list[Kernel]:
    if is_for_hopper(ptx):
        if architecture != "sm_90":
            return []
        architecture = "sm_90a"
    with tempfile.NamedTemporaryFile(suffix=".cubin") as cubin:
        report = run("ptxas", "--verbose", f"--gpu-name={architecture}", "-o", cubin.name, ptx)
        sass = run("cuobjdump", "--dump-sass", cubin.name)
    # This is how ptxas says that it serialised the tensor cores' products or ignored setmaxnreg.
    if "Potential Performance Loss" in report:
        raise SystemExit(report)
    usage = r"properties for (\w+)\s+(\d+) bytes stack frame.*?Used (\d+) registers"
    resources = {name: rest for name, *rest in re.findall(usage, report, re.DOTALL)}
    kernels = []
    for listing in sass.split("Function : ")[1:]:
        name = listing.split()[0]
        opcodes = re.findall(r"/\*[0-9a-f]{4,}\*/\s+(?:@\S+\s+)?([A-Z][\w.]*)", listing)
        stack, registers = resources[name]
        kernels.append(Kernel(name, int(registers), int(stack), [o for o in opcodes if o != "NOP"]))
    if len(kernels) != ptx.read_text().count(".entry "):
        raise SystemExit(f"{ptx.name}: the disassembly lacks some kernels")
    return sorted(kernels, key=lambda kernel: kernel.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ops", nargs="*", help="the files to read, without .ptx (default: all)")
    parser.add_argument("--architecture", default="sm_90")
    parser.add_argument("--table", action="store_true", help="print each kernel's figures")
    arguments = parser.parse_args()

    folder = KERNELS / ("ptx/volta" if arguments.architecture.startswith("sm_7") else "ptx")
    files = [folder / f"{op}.ptx" for op in arguments.ops]
    with ThreadPoolExecutor() as pool:
        modules = pool.map(
            lambda ptx: assemble(ptx, arguments.architecture),
            files or sorted(folder.glob("*.ptx")),
        )
        kernels = [kernel for module in modules for kernel in module]
    if arguments.table:
        print("| kernel | registers | instructions | 128-bit loads | 128-bit stores |")
        print("| --- | --- | --- | --- | --- |")
        for k in kernels:
            figures = [k.registers, len(k.opcodes), k.count(WIDE_LOAD), k.count(WIDE_STORE)]
            print(f"| {k.name} | {' | '.join(map(str, figures))} |")
    faults = [f"{kernel.name} {fault}" for kernel in kernels for fault in kernel.faults()]
    if faults:
        raise SystemExit("\n".join(faults))
    print(f"{len(kernels)} kernels for {arguments.architecture}: no spill, no lost 128-bit access")


if __name__ == "__main__":
    main()
