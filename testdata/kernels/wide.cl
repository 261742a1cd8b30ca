// Wide arithmetic with one number in each lane, in the widths and idioms that people write it in.
typedef unsigned __int128 u128;
#define ID __builtin_amdgcn_workitem_id_x()
#define KERNEL kernel __attribute__((reqd_work_group_size(64, 1, 1))) void
#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < (n); i++)
#define NUMBER(n) typedef struct { uint w[n]; } N##n;
NUMBER(3) NUMBER(4) NUMBER(5) NUMBER(6) NUMBER(8) NUMBER(10) NUMBER(12)

static uint high(uint a, uint b) { return (ulong)a * b >> 32; }

KERNEL mul_96_by_160(global N8 *r, global const N3 *x, global const N5 *y) {
  N3 a = x[ID]; N5 b = y[ID]; N8 t = {0};
  EACH(i, 3) {
    ulong c = 0;
    EACH(j, 5) { c += (ulong)a.w[i] * b.w[j] + t.w[i + j]; t.w[i + j] = c; c >>= 32; }
    t.w[i + 5] = c;
  }
  r[ID] = t;
}

KERNEL square_128(global N8 *r, global const N4 *x) {
  N4 a = x[ID]; N8 t = {0};
  EACH(i, 4) {
    ulong c = 0;
    EACH(j, 4) { c += (ulong)a.w[i] * a.w[j] + t.w[i + j]; t.w[i + j] = c; c >>= 32; }
    t.w[i + 4] = c;
  }
  r[ID] = t;
}

KERNEL mul_by_halves(global N8 *r, global const N4 *x, global const N4 *y) {
  N4 a = x[ID], b = y[ID]; N8 t = {0};
  EACH(i, 4) {
    uint c = 0;
    EACH(j, 4) {
      uint low = a.w[i] * b.w[j], top = high(a.w[i], b.w[j]);
      low += c; top += low < c;
      t.w[i + j] += low; c = top + (t.w[i + j] < low);
    }
    t.w[i + 4] = c;
  }
  r[ID] = t;
}

KERNEL mul_by_uniform(global N6 *x, N4 b) {
  N6 a = x[ID], t = {0};
  EACH(i, 4) {
    ulong c = 0;
    EACH(j, 6 - i) { c += (ulong)b.w[i] * a.w[j] + t.w[i + j]; t.w[i + j] = c; c >>= 32; }
  }
  x[ID] = t;
}

KERNEL mul_256_truncated(global ulong4 *x, global const ulong4 *y) {
  ulong4 a = x[ID], b = y[ID], t = 0;
  EACH(i, 4) {
    u128 c = 0;
    EACH(j, 4 - i) { c += (u128)a[i] * b[j] + t[i + j]; t[i + j] = c; c >>= 64; }
  }
  x[ID] = t;
}

KERNEL add_with_builtin(global N6 *x, global const N6 *y) {
  N6 a = x[ID], b = y[ID];
  uint c = 0;
  EACH(i, 6) a.w[i] = __builtin_addc(a.w[i], b.w[i], c, &c);
  x[ID] = a;
}

KERNEL add_by_compare_32(global N6 *x, global const N6 *y) {
  N6 a = x[ID], b = y[ID];
  uint c = 0;
  EACH(i, 6) { uint s = a.w[i] + c; c = s < c; s += b.w[i]; c += s < b.w[i]; a.w[i] = s; }
  x[ID] = a;
}

KERNEL sub_by_shift(global N8 *x, global const N8 *y) {
  N8 a = x[ID], b = y[ID];
  long c = 0;
  EACH(i, 8) { c += (long)a.w[i] - b.w[i]; a.w[i] = c; c >>= 32; }
  x[ID] = a;
}

KERNEL sub_by_compare(global ulong4 *x, global const ulong4 *y) {
  ulong4 a = x[ID], b = y[ID];
  ulong c = 0;
  EACH(i, 4) { ulong d = a[i] - b[i], e = d - c; c = (a[i] < b[i]) | (d < c); a[i] = e; }
  x[ID] = a;
}

KERNEL sub_mod(global N6 *x, global const N6 *y, N6 p) {
  N6 a = x[ID], b = y[ID];
  uint borrow = 0;
  EACH(i, 6) { ulong t = (ulong)a.w[i] - b.w[i] - borrow; a.w[i] = t; borrow = t >> 63; }
  ulong c = 0;
  EACH(i, 6) { c += (ulong)a.w[i] + (p.w[i] & -borrow); a.w[i] = c; c >>= 32; }
  x[ID] = a;
}

// With the two extra words that a modulus with no spare bit needs, and the modulus in SGPRs.
KERNEL montgomery_192(global N6 *x, global const N6 *y, N6 p, uint inverse) {
  N6 a = x[ID], b = y[ID];
  uint t[8] = {0};
  EACH(i, 6) {
    ulong c = 0;
    EACH(j, 6) { c += (ulong)a.w[j] * b.w[i] + t[j]; t[j] = c; c >>= 32; }
    c += t[6]; t[6] = c; t[7] = c >> 32;
    uint m = t[0] * inverse;
    c = ((ulong)m * p.w[0] + t[0]) >> 32;
    EACH(j, 5) { c += (ulong)m * p.w[j + 1] + t[j + 1]; t[j] = c; c >>= 32; }
    c += t[6]; t[5] = c; t[6] = t[7] + (c >> 32);
  }
  EACH(i, 6) a.w[i] = t[i] + t[6];
  x[ID] = a;
}

// Folds the high half of a product into the low, for the modulus 2^256 - 2^32 - 977.
KERNEL fold_high_half(global N10 *r, global const N8 *x, global const N8 *y) {
  N8 low = x[ID], top = y[ID]; N10 t;
  ulong c = 0;
  EACH(i, 8) { c += (ulong)top.w[i] * 977 + low.w[i]; t.w[i] = c; c >>= 32; }
  t.w[8] = c, c = 0;
  EACH(i, 8) { c += (ulong)t.w[i + 1] + top.w[i]; t.w[i + 1] = c; c >>= 32; }
  t.w[9] = c;
  r[ID] = t;
}

KERNEL signed_mul_64_wide(global __int128 *r, global const long2 *x) { r[ID] += (__int128)x[ID].x * x[ID].y; }

KERNEL signed_dot(global __int128 *r, global const int4 *x, global const int4 *y) {
  int4 a = x[ID], b = y[ID];
  __int128 total = r[ID];
  EACH(i, 4) total += (long)a[i] * b[i];
  r[ID] = total;
}

KERNEL mul_by_24_bits(global N6 *x, global const uint *y) {
  N6 a = x[ID];
  uint b = y[ID] & 0xffffff;
  ulong c = 0;
  EACH(i, 6) { c += (ulong)(a.w[i] & 0xffffff) * b + (a.w[i] >> 24); a.w[i] = c; c >>= 32; }
  x[ID] = a;
}

KERNEL congruential_128(global u128 *x, uint count) {
  u128 state = x[ID];
  _Pragma("nounroll") for (uint k = 0; k < count; k++)
    state = state * ((u128)0x2360ed051fc65da4 << 64 | 0x4385df649fccf645) + ((u128)ID << 1 | 1);
  x[ID] = state;
}

KERNEL dot_192(global ulong4 *r, global const ulong4 *x, global const ulong4 *y) {
  ulong4 a = x[ID], b = y[ID];
  u128 total = 0;
  ulong over = 0;
  EACH(i, 4) { u128 p = (u128)a[i] * b[i]; total += p; over += total < p; }
  r[ID] = (ulong4)((ulong)total, (ulong)(total >> 64), over, 0);
}

KERNEL barrett_64(global ulong *x, global const ulong *y, ulong q, ulong2 ratio) {
  u128 p = (u128)x[ID] * y[ID];
  ulong low = p, top = p >> 64;
  u128 middle = (u128)low * ratio.y + (ulong)((u128)low * ratio.x >> 64);
  u128 other = (u128)top * ratio.x + (ulong)middle;
  ulong r = low - (top * ratio.y + (ulong)(middle >> 64) + (ulong)(other >> 64)) * q;
  x[ID] = r >= q ? r - q : r;
}
