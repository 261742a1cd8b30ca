;; gfx900 live=s0 | a 64-bit compare with a zero half
s_mov_b32 s20, 0
s_mov_b32 s21, s11
s_cmp_lg_u64 s[20:21], 0
s_cselect_b32 s0, s1, s2
;; gfx900 live=s0 | kept: neither half is known
s_mov_b32 s21, s11
s_cmp_lg_u64 s[20:21], 0
s_cselect_b32 s0, s1, s2
;; gfx900 live=s0 | a saved carry that is added
s_add_u32 s4, s4, s5
s_cselect_b32 s6, 1, 0
s_add_i32 s0, s1, s6
;; gfx900 live=s0 | kept: the SCC of a signed add is no carry
s_add_i32 s4, s4, s5
s_cmp_lt_u32 s4, s5
s_addc_u32 s0, s1, 0
;; gfx900 live=s4-s5 | an add of zero, and its carry
s_add_u32 s4, s2, 0
s_addc_u32 s5, s3, 0
;; gfx900 live=s0-s1 | a carry that cannot occur
s_lshr_b32 s2, s2, 1
s_lshr_b32 s3, s3, 1
s_add_u32 s0, s2, s3
s_addc_u32 s1, s4, s5
;; gfx900 live=s0-s1 | kept: this carry can
s_lshr_b32 s2, s2, 1
s_add_u32 s0, s2, s3
s_addc_u32 s1, s4, s5
;; gfx900 live=s0-s2 | multiplies by 0, 1 and a power of two
s_mul_i32 s0, s4, 0
s_mul_i32 s1, s4, 1
s_mul_i32 s2, s4, 0x1000
;; gfx900 live=s0,s2 | kept: a shift would overwrite a live SCC
s_cmp_eq_u32 s5, s6
s_mul_i32 s2, s4, 0x1000
s_cselect_b32 s0, s7, s8
;; gfx900 live=s0 | a shift and an add
s_lshl_b32 s1, s2, 2
s_add_i32 s0, s1, s3
;; gfx803 live=s0 | kept: gfx8 has no s_lshl2_add_u32
s_lshl_b32 s1, s2, 2
s_add_i32 s0, s1, s3
;; gfx900 live=s0 | a mask that a shift does not need
s_and_b32 s1, s2, 31
s_lshl_b32 s0, s3, s1
;; gfx900 live=s0 | kept: this mask matters
s_and_b32 s1, s2, 15
s_lshl_b32 s0, s3, s1
;; gfx900 live=s0 | a shift and a mask
s_lshr_b32 s1, s2, 8
s_and_b32 s0, s1, 0xff
;; gfx900 live=s0 | kept: the mask is no field
s_lshr_b32 s1, s2, 8
s_and_b32 s0, s1, 0xf5
;; gfx900 live=s1 | a 64-bit shift of which one half is read
s_mov_b32 s2, 0
s_lshl_b64 s[0:1], s[2:3], 4
;; gfx900 live=s0 | a condition that goes through a mask to a branch
s_cmp_eq_u32 s2, s3
s_cselect_b64 s[4:5], -1, 0
s_and_b64 vcc, exec, s[4:5]
s_cbranch_vccnz .Lend
s_mov_b32 s0, 1
.Lend:
;; gfx900 kernel | a mask and back, while exec is that of the entry
s_cmp_eq_u32 s2, s3
s_cselect_b64 s[4:5], -1, 0
s_add_u32 s6, s6, s7
s_and_b64 s[4:5], s[4:5], exec
s_cselect_b32 s0, s6, s1
v_mov_b32 v2, s0
global_store_dword v[0:1], v2, off
s_endpgm
;; gfx900 live=s0 | kept: elsewhere exec may be zero
s_cmp_eq_u32 s2, s3
s_cselect_b64 s[4:5], -1, 0
s_add_u32 s6, s6, s7
s_and_b64 s[4:5], s[4:5], exec
s_cselect_b32 s0, s6, s1
;; gfx900 live=s0,s3 | a compare that only inverts SCC
s_and_b32 s0, s1, s2
s_cmp_eq_u32 s0, 0
s_cselect_b32 s3, s4, s5
;; gfx900 live=s0 | kept: a branch cannot be inverted
s_and_b32 s0, s1, s2
s_cmp_eq_u32 s0, 0
s_cbranch_scc1 .Lend
s_mov_b32 s0, 1
.Lend:
;; gfx803 live=s17 | an inverted SCC that itself depends on a mask stays provable
s_cselect_b64 s[10:11], -1, 0
s_andn2_b32 s3, s13, s10
s_cmp_eq_u32 s3, 0
s_cselect_b32 s17, s10, s16
;; gfx900 live=s0 | an absolute value by its sign
s_ashr_i32 s2, s1, 31
s_add_i32 s0, s1, s2
s_xor_b32 s0, s0, s2
;; gfx900 live=s0 | kept: that is not the sign in every bit
s_ashr_i32 s2, s1, 30
s_add_i32 s0, s1, s2
s_xor_b32 s0, s0, s2
;; gfx900 live=s0 | the absolute value of a difference
s_sub_i32 s0, s1, s2
s_abs_i32 s0, s0
;; gfx900 live=s0 | kept: that of a sum
s_add_i32 s0, s1, s2
s_abs_i32 s0, s0
;; gfx900 live=s0-s1 | counts of zeros
s_bcnt1_i32_b32 s0, s2
s_sub_i32 s0, 32, s0
s_bcnt1_i32_b64 s1, s[4:5]
s_sub_i32 s1, 64, s1
;; gfx900 live=s0 | kept: a pair has 64 bits
s_bcnt1_i32_b64 s0, s[4:5]
s_sub_i32 s0, 32, s0
;; gfx900 live=s0 | one bit set and one cleared
s_lshl_b32 s1, 1, s1
s_or_b32 s0, s0, s1
s_lshl_b32 s2, 1, s2
s_andn2_b32 s0, s0, s2
;; gfx900 live=s0 | kept: s_bitset1_b32 changes its own register
s_lshl_b32 s1, 1, s1
s_or_b32 s0, s3, s1
;; gfx900 live=s0 | a test of one bit
s_and_b32 s1, s1, 0x100
s_cmp_eq_u32 s1, 0x100
s_cselect_b32 s0, s2, s3
;; gfx900 live=s0 | kept: a test of two
s_and_b32 s1, s1, 0x300
s_cmp_eq_u32 s1, 0x300
s_cselect_b32 s0, s2, s3
;; gfx900 live=s0-s1 | an add of 1 gives 0 just when it carries
s_add_i32 s1, s1, 1
s_cmp_lg_u32 s1, 0
s_cselect_b32 s0, s2, s3
;; gfx900 live=s0-s1 | kept: an add of 2 may carry and give 1
s_add_i32 s1, s1, 2
s_cmp_lg_u32 s1, 0
s_cselect_b32 s0, s2, s3
;; gfx900 live=s1 passes=fold,conditions | a loop that counts up to 0
.L1:
s_add_i32 s1, s1, 1
s_cmp_lg_u32 s1, 0
s_cbranch_scc1 .L1
