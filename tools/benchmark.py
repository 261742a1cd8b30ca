#!/usr/bin/env python3
"""Measure gcnpeep's speed and memory, as ratios taken in one run.

assembler  CPU time of `opt --jobs 1` over that of llvm-mc, on a folder of listings
threads    elapsed time of one thread over that of two, on the same folder
scaling    CPU time and peak memory for ten times the input, in four plain shapes
hostile    the same in three shapes that strain the analyses, and for `verify` of a wrong pair
diff       CPU time of `diff` on two large listings over that of `opt` on one

Each figure is the best of several runs. Exits 1 if one misses its goal.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

INSTRUCTIONS = 500_000
FUNCTIONS = 20_000
# A run that is far from linear is stopped.
CPU_SECONDS = 60
HEADER = '\t.amdgcn_target "amdgcn-amd-amdhsa--gfx900"\n\t.text\n'


@dataclass(frozen=True)
class Cost:
    cpu: float
    elapsed: float
    megabytes: float


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    detail: str
    at_most: float | None = None
    at_least: float | None = None

    def met(self) -> bool:
        return self.value <= (self.at_most or self.value) and self.value >= (self.at_least or 0)

    def __str__(self) -> str:
        goal = f"at most {self.at_most:g}" if self.at_most else f"at least {self.at_least:g}"
        return f"{self.name:36}{self.value:9.3f}  {goal:14}{'ok' if self.met() else 'MISSED':8}{self.detail}"


def work(n: int) -> list[str]:
    """Sixteen instructions with a dead move, a copy, a repeated constant and a saved carry.

    Each group takes s[8:9] from the one before, so that values form one chain through the function.
    """
    return [
        f"s_mov_b32 s16, {n % 64}",
        "s_mov_b32 s16, s8",
        f"s_mul_i32 s12, s16, {0x1001 + 2 * n:#x}",
        "s_mul_hi_u32 s13, s9, s4",
        "s_add_u32 s8, s8, s12",
        "s_cselect_b32 s17, 1, 0",
        "s_and_b32 s17, s17, 1",
        "s_cmp_lg_u32 s17, 0",
        "s_addc_u32 s9, s9, s13",
        "s_mov_b32 s18, 0x12345",
        "v_xor_b32_e32 v1, s8, v1",
        "v_add_u32_e32 v2, s9, v2",
        "v_mad_u32_u24 v1, v1, s18, v2",
        "v_mul_lo_u32 v2, v2, v1",
        "v_alignbit_b32 v1, v1, v1, 7",
        "global_store_dword v0, v1, s[0:1]",
    ]


def one_block(instructions: int) -> Iterator[str]:
    yield "large:"
    for n in range(instructions // 16):
        yield from work(n)
    yield "s_endpgm"


def one_exit(instructions: int) -> Iterator[str]:
    yield "large:"
    for n in range(instructions // 18):
        yield from (*work(n), "s_cmp_eq_u32 s8, s5", "s_cbranch_scc1 .Lexit")
    yield from (".Lexit:", "v_mov_b32_e32 v1, s9", "global_store_dword v0, v1, s[0:1]", "s_endpgm")


def many_loops(instructions: int) -> Iterator[str]:
    yield "large:"
    for n in range(instructions // 20):
        yield from ("s_mov_b32 s20, 0", f".Lloop{n}:", *work(n))
        yield from ("s_add_i32 s20, s20, 1", "s_cmp_lt_u32 s20, s6", f"s_cbranch_scc1 .Lloop{n}")
    yield "s_endpgm"


def small_functions(functions: int) -> Iterator[str]:
    for n in range(functions):
        yield from (f".type small{n},@function", f"small{n}:", *work(n), "s_endpgm")
        yield from (f".Lfunc_end{n}:", f".size small{n}, .Lfunc_end{n}-small{n}")


def in_kernel(body: Iterator[str]) -> Iterator[str]:
    yield "large:"
    yield from body
    yield from ("global_store_dword v0, v1, s[0:1]", "s_endpgm")


def chained(sums: int) -> Iterator[str]:
    """Every sum feeds the next, so terms are as deep as the function is long."""
    for _ in range(sums):
        yield from ("s_mov_b32 s8, s4", "s_mov_b32 s9, s5", "s_add_u32 s4, s8, s6")
        yield from ("s_cselect_b32 s7, 1, 0", "s_cmp_lg_u32 s7, 0", "s_addc_u32 s5, s9, s4")
        yield from ("v_xor_b32_e32 v1, s5, v1", "s_xor_b32 s6, s6, s5")


def accumulated(products: int) -> Iterator[str]:
    """One sum of four words takes all the products."""
    for n in range(products):
        factors = f"s{30 + n % 16}, s{50 + n // 16 % 16}"
        yield from (f"s_mul_i32 s12, {factors}", f"s_mul_hi_u32 s13, {factors}")
        yield from ("s_add_u32 s20, s20, s12", "s_addc_u32 s21, s21, s13", "s_cselect_b32 s17, 1, 0")
        yield from ("s_add_u32 s22, s22, s17", "s_addc_u32 s23, s23, 0")
    yield from (f"v_xor_b32_e32 v1, s{word}, v1" for word in range(20, 24))


def nested(depth: int) -> Iterator[str]:
    """Ifs within ifs, each with its mask spilled to two lanes."""

    def mask(level: int) -> str:
        return f"s[{20 + 2 * (level % 38)}:{21 + 2 * (level % 38)}]"

    def spills(level: int) -> Iterator[tuple[str, str, int]]:
        for half in (0, 1):
            yield f"s{20 + 2 * (level % 38) + half}", f"v{100 + level // 32 % 150}", (2 * level + half) % 64

    for level in range(depth):
        yield from (f"v_cmp_lt_u32_e32 vcc, {level}, v0", f"s_and_saveexec_b64 {mask(level)}, vcc")
        yield from (f"v_writelane_b32 {vgpr}, {sgpr}, {lane}" for sgpr, vgpr, lane in spills(level))
        yield from (f"s_cbranch_execz .L{level}", "s_mov_b32 s16, 1", "s_mov_b32 s16, s8", "v_xor_b32_e32 v1, s16, v1")
    for level in reversed(range(depth)):
        yield f".L{level}:"
        yield from (f"v_readlane_b32 {sgpr}, {vgpr}, {lane}" for sgpr, vgpr, lane in spills(level))
        yield f"s_or_b64 exec, exec, {mask(level)}"


Shape = tuple[Callable[[int], Iterator[str]], int]

PLAIN: dict[str, Shape] = {
    "one block": (one_block, INSTRUCTIONS),
    "one exit": (one_exit, INSTRUCTIONS),
    "many loops": (many_loops, INSTRUCTIONS),
    "small functions": (small_functions, FUNCTIONS),
}
HOSTILE: dict[str, Shape] = {
    "chained": (lambda size: in_kernel(chained(size)), 6_250),
    "accumulated": (lambda size: in_kernel(accumulated(size)), 10_000),
    "nested": (lambda size: in_kernel(nested(size)), 4_000),
}
SHAPES = PLAIN | HOSTILE


def run_once(command: Command, statuses: Sequence[int]) -> Cost:
    with tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=messages)
        resource.prlimit(child.pid, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        _, status, usage = os.wait4(child.pid, 0)
        elapsed = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in statuses:
            messages.seek(0)
            ending = f"exits {child.returncode} after {usage.ru_utime:.0f} of the {CPU_SECONDS} s allowed"
            sys.exit(f"{' '.join(map(str, command))} {ending}\n{messages.read(2000)}")
    return Cost(usage.ru_utime + usage.ru_stime, elapsed, usage.ru_maxrss * 1024 / 1e6)


@dataclass(frozen=True)
class Bench:
    gcnpeep: Path
    listings: Path
    llvm_mc: str
    runs: int
    scale: float
    scratch: Path

    def measure(self, command: Command, statuses: Sequence[int] = (0,)) -> Cost:
        costs = [run_once(command, statuses) for _ in range(self.runs)]
        return Cost(min(c.cpu for c in costs), min(c.elapsed for c in costs), min(c.megabytes for c in costs))

    def opt(self, listing: Path, jobs: int = 1) -> Cost:
        return self.measure([self.gcnpeep, "opt", "--jobs", str(jobs), listing])

    def real_listings(self) -> list[Path]:
        return sorted(self.listings.glob("*.s")) or sys.exit(f"there is no listing in {self.listings}")

    def generate(self, shape: str, fraction: float = 1) -> Path:
        """Writes a line at a time, because a child's peak memory starts from its parent's."""
        make, size = SHAPES[shape]
        path = self.scratch / f"{shape}-{fraction}.s"
        with path.open("w") as file:
            file.write(HEADER)
            lines = make(round(size * self.scale * fraction))
            file.writelines(f"{line}\n" if line.endswith(":") else f"\t{line}\n" for line in lines)
        return path

    def optimize(self, listing: Path) -> Path:
        """The result. A run that left a function alone would say nothing about speed, and is refused."""
        result, report = listing.with_suffix(".opt"), listing.with_suffix(".json")
        run_once([self.gcnpeep, "opt", listing, "-o", result, "--report", report], (0,))
        idle = json.loads(report.read_text(), object_hook=keep_idle)
        if idle:
            sys.exit(f"{listing.name}: {idle[0]}")
        return result

    def assembler(self) -> Iterator[Figure]:
        ours = theirs = 0.0
        for listing in self.real_listings():
            with listing.open() as file:
                target = re.search(r'\.amdgcn_target "(\w+-\w+-\w+)--([\w-]+)', file.read(4096))
            if not target:
                sys.exit(f"{listing} does not begin with .amdgcn_target")
            flags = [f"-triple={target[1]}", f"-mcpu={target[2]}", "-filetype=obj", "-o", "-"]
            theirs += self.measure([self.llvm_mc, *flags, listing]).cpu
            ours += self.opt(listing).cpu
        yield Figure("opt / llvm-mc", ours / theirs, f"{ours:.2f} s / {theirs:.2f} s", at_most=0.3)

    def threads(self) -> Iterator[Figure]:
        def folder(jobs: int) -> Cost:
            with tempfile.TemporaryDirectory() as out:
                command: Command = [self.gcnpeep, "opt", "--jobs", str(jobs), "--out-dir", out, *self.real_listings()]
                return run_once(command, (0,))

        one, two = (min(folder(jobs).elapsed for _ in range(self.runs)) for jobs in (1, 2))
        yield Figure("1 thread / 2, a folder", one / two, f"{one:.2f} s / {two:.2f} s", at_least=1.6)
        listing = self.generate("small functions")
        one, two = (self.opt(listing, jobs).elapsed for jobs in (1, 2))
        yield Figure("1 thread / 2, small functions", one / two, f"{one:.2f} s / {two:.2f} s", at_least=1.6)

    def scaling(self) -> Iterator[Figure]:
        for shape, (_, size) in PLAIN.items():
            tenth, whole = self.generate(shape, 0.1), self.generate(shape)
            small, large = self.opt(tenth), self.opt(whole)
            self.optimize(whole)
            yield from growth(shape, small, large)
            yield Figure(f"{shape}: peak MB", large.megabytes, f"at size {size * self.scale:,.0f}", at_most=200)

    def hostile(self) -> Iterator[Figure]:
        """A budget may leave these alone. An unproved result ends the run, by its exit status."""
        for shape in HOSTILE:
            yield from growth(shape, self.opt(self.generate(shape, 0.1)), self.opt(self.generate(shape)))
        yield from growth("wrong pair", self.refute(0.1), self.refute(1))

    def refute(self, fraction: float) -> Cost:
        right = self.generate("accumulated", fraction)
        wrong = right.with_suffix(".wrong")
        wrong.write_text(right.read_text().replace("s_mul_i32 s12, s30, s50", "s_mul_i32 s12, s31, s50", 1))
        return self.measure([self.gcnpeep, "verify", right, wrong], (1,))

    def diff(self) -> Iterator[Figure]:
        for shape in ("one block", "many loops"):
            listing = self.generate(shape)
            opt = self.opt(listing).cpu
            diff = self.measure([self.gcnpeep, "diff", listing, self.optimize(listing)], (1,)).cpu
            yield Figure(f"{shape}: diff / opt", diff / opt, f"{diff:.2f} s / {opt:.2f} s", at_most=3)


def growth(name: str, small: Cost, large: Cost) -> Iterator[Figure]:
    yield Figure(f"{name}: time", large.cpu / small.cpu, f"{large.cpu:.2f} s / {small.cpu:.3f} s", at_most=13)
    sizes = f"{large.megabytes:.0f} MB / {small.megabytes:.0f} MB"
    yield Figure(f"{name}: memory", large.megabytes / small.megabytes, sizes, at_most=13)


def keep_idle(entry: dict[str, object]) -> object:
    """Reduces a report, while it is parsed, to the functions that were not optimized."""
    functions = entry.get("functions")
    if isinstance(functions, list):
        return [function for function in functions if function]
    if entry.get("status", "optimized") != "optimized":
        return f"{entry['name']} is {entry['status']}: {entry['reason']}"
    return None


PARTS = {part.__name__: part for part in (Bench.assembler, Bench.threads, Bench.scaling, Bench.hostile, Bench.diff)}


def main() -> int:
    corpus = Path(os.environ.get("GCNPEEP_CORPUS", Path.home() / ".cache/corpus"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gcnpeep", type=Path, help="a release build")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run")
    parser.add_argument("--listings", type=Path, default=corpus / "hashcat", help="default: %(default)s")
    parser.add_argument("--llvm-mc", default="llvm-mc-22", help="default: %(default)s")
    parser.add_argument("--runs", type=int, default=3, help="default: %(default)s")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of the generated listings")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the generated listings here, to profile with")
    args = parser.parse_args()

    missed = False
    with tempfile.TemporaryDirectory() as temporary:
        scratch = args.keep or Path(temporary)
        scratch.mkdir(parents=True, exist_ok=True)
        bench = Bench(args.gcnpeep.resolve(), args.listings, args.llvm_mc, args.runs, args.scale, scratch)
        for part in args.only:
            for figure in PARTS[part](bench):
                print(figure, flush=True)
                missed |= not figure.met()
    return missed


if __name__ == "__main__":
    sys.exit(main())
