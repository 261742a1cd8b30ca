static inline __attribute__((always_inline)) ulong product(uint a, uint b) {
  return (ulong)a * b;
}

static inline __attribute__((always_inline)) ulong square_sum(global const uint *p, uint i) {
  ulong low = product(p[i], p[i]);
  ulong high = product(p[i + 300], p[i + 300]);
  return low ^ high;
}

kernel void mix(global ulong *out, global const uint *p) {
  uint i = __builtin_amdgcn_workitem_id_x();
  ulong first = square_sum(p, i);
  ulong second = square_sum(p, i * 7);
  out[i] = first * second;
}

kernel void other(global ulong *out, global const uint *p) {
  out[0] = square_sum(p, __builtin_amdgcn_workitem_id_x());
}
