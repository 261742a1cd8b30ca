"""Optimize every AMD GPU kernel that Triton compiles.

import gcnpeep_triton
gcnpeep_triton.install()
"""

from __future__ import annotations

import hashlib
import os
import shlex
import subprocess
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from triton import knobs
from triton.backends.amd.compiler import HIPBackend

__all__ = ["install"]

_Stage = Callable[[object, object], str]
_Key = tuple[str, str]
_backend_hash = HIPBackend.hash


@dataclass(frozen=True)
class _Hook:
    """Triton calls this with a backend's stages, and in newer versions with nothing, for a cache key."""

    command: tuple[str, ...]
    key: str
    earlier: Callable[..., _Key | None] | None

    def __call__(self, backend: object = None, stages: dict[str, _Stage] | None = None, *rest: object) -> _Key | None:
        if stages is None:
            key = self.key + ((self.earlier and self.earlier()) or ("", ""))[0]
            return key, hashlib.sha256(key.encode()).hexdigest()
        if self.earlier:
            self.earlier(backend, stages, *rest)
        if "amdgcn" in stages:
            generate = stages["amdgcn"]
            stages["amdgcn"] = lambda module, metadata: self.optimize(generate(module, metadata))
        return None

    def optimize(self, listing: str) -> str:
        done = _run(self.command, listing)
        if done.returncode:
            warnings.warn(f"gcnpeep left a kernel as it was: {done.stderr.strip()}", stacklevel=2)
            return listing
        if done.stderr:
            warnings.warn(f"gcnpeep: {done.stderr.strip()}", stacklevel=2)
        return done.stdout


def _run(command: Sequence[str], listing: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=listing, capture_output=True, encoding="utf-8", check=False)


def install(program: str | os.PathLike[str] = "gcnpeep", options: Sequence[str] = ()) -> None:
    """Pass each listing through `program opt`, with `options` such as `["--passes", "none"]`.

    Call it before the first kernel runs. A second call replaces the first, and another tool's
    hook is kept. Raises OSError if the program cannot be run, and ValueError if it refuses the options.
    """
    command = (os.fspath(program), "opt", "--quiet", *options)
    trial = _run(command, '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\ns_endpgm\n')
    if trial.returncode:
        raise ValueError(trial.stderr.strip())
    key = shlex.join([_run([command[0], "--version"]).stdout.strip(), *options])

    earlier = knobs.runtime.add_stages_inspection_hook
    if isinstance(earlier, _Hook):
        earlier = earlier.earlier
    knobs.runtime.add_stages_inspection_hook = _Hook(command, key, earlier)
    # Triton 3.6 leaves the hook out of its cache key, but every version puts the backend's hash in.
    HIPBackend.hash = lambda backend: f"{_backend_hash(backend)}-{key}"
