#!/usr/bin/env bash
# Runs one fuzz target for so many seconds: fuzz/run.sh listing 600. Findings go to fuzz/artifacts.
set -euo pipefail
cd "$(dirname "$0")"
name=$1 seconds=$2
corpus=corpus/$name
host=$(rustc -vV | sed -n 's/^host: //p')

# With --target, these flags spare the build scripts.
RUSTFLAGS="--cfg fuzzing -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
  -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table" \
  cargo build --quiet --release --target "$host"

seed_listings() {
  cp ../testdata/{dialects,input,pasted,passes,unsafe}/*.* "$corpus"
}

seed_code_objects() {
  local processor
  for processor in gfx900 gfx942 gfx1030 gfx1200; do
    clang-22 -target amdgcn-amd-amdhsa -mcpu=$processor -nogpulib -O2 ../testdata/cli/wide.cl -o "$corpus/$processor"
  done
}

seed_containers() {
  local hip=(clang-22 -nogpulib -nogpuinc -O2 --offload-arch=gfx90a -c ../testdata/cli/wide.hip)
  "${hip[@]}" -o "$corpus/host"
  "${hip[@]}" --cuda-device-only --offload-compress -o "$corpus/compressed"
  "${hip[@]}" --cuda-device-only --no-gpu-bundle-output -gline-tables-only -o "$corpus/lines"
  clang-22 -target amdgcn-mesa-mesa3d -mcpu=gfx900 -nogpulib -O2 -c ../testdata/cli/wide.cl -o "$corpus/unlinked"
}

mkdir -p "$corpus" artifacts
length=32768
case $name in
listing) seed_listings; length=4096 ;;
binary) seed_code_objects; seed_containers ;;
*) seed_code_objects ;;
esac
RAYON_NUM_THREADS=1 "target/$host/release/$name" "$corpus" -artifact_prefix=artifacts/ \
  -max_len="$length" -max_total_time="$seconds" -print_final_stats=1 "${@:3}"
