// Listings for the tests of the pages.

/** A listing of some functions, each given by its name as an array of lines. */
function listing(processor, functions) {
  const bodies = Object.entries(functions).flatMap(([name, lines]) => [
    `.type "${name}",@function`,
    `"${name}":`,
    ...lines,
    "s_endpgm",
  ]);
  return [`.amdgcn_target "amdgcn-amd-amdhsa--${processor}"`, ...bodies, ""].join("\n");
}

/** So many lines that keep only `v0` live, each with its own constant. */
function filler(count, first = 0) {
  return Array.from({ length: count }, (_, index) => `v_xor_b32 v0, ${1000 + first + index}, v0`);
}

/** Lines that fill `v1` to `v{count}` and then use them up. The peak is on the last that fills. */
function spike(count) {
  const numbers = Array.from({ length: count }, (_, index) => index + 1);
  return [
    ...numbers.map((number) => `v_mov_b32 v${number}, ${number}`),
    ...numbers.map((number) => `v_xor_b32 v0, v${number}, v0`),
  ];
}

/** `name0` and up, each with a register more than the one before, up to 50. */
function manyFunctions(count) {
  const entry = (_, index) => [`name${index}`, spike(1 + (index % 50))];
  return Object.fromEntries(Array.from({ length: count }, entry));
}

module.exports = { filler, listing, manyFunctions, spike };
