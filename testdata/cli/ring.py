"""Compiles one Triton kernel for gfx942: ring.py OUT.hsaco [GCNPEEP [OPTION ...]]."""

import sys
from pathlib import Path

import gcnpeep_triton
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def ring(data, step, size):
    slot = (tl.program_id(0).to(tl.uint64) * step) % size
    tl.store(data + slot + tl.arange(0, 64), 1.0)


if len(sys.argv) > 2:
    gcnpeep_triton.install(sys.argv[2], ["--passes", "none"])
    gcnpeep_triton.install(sys.argv[2], sys.argv[3:])
source = ASTSource(ring, {"data": "*fp32", "step": "u64", "size": "u64"})
Path(sys.argv[1]).write_bytes(triton.compile(source, target=GPUTarget("hip", "gfx942", 64)).asm["hsaco"])
