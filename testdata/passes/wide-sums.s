;; gfx900 live=v0-v2 | the multiply-add takes the addend and gives the carry
v_mad_u64_u32 v[6:7], s[2:3], v4, v5, 0
v_add_co_u32 v0, vcc, v6, v2
v_addc_co_u32 v1, vcc, v7, v3, vcc
v_cndmask_b32 v2, 0, 1, vcc
;; gfx900 live=v0-v2,v6-v7 | kept: the product is wanted too, and no multiply is added
v_mad_u64_u32 v[6:7], s[2:3], v4, v5, 0
v_add_co_u32 v0, vcc, v6, v2
v_addc_co_u32 v1, vcc, v7, v3, vcc
v_cndmask_b32 v2, 0, 1, vcc
;; gfx900 live=v0-v2 | a compare finds the carry that the add gave
v_add_co_u32 v0, vcc, v4, v0
v_addc_co_u32 v1, vcc, v5, v1, vcc
v_cmp_lt_u64 vcc, v[0:1], v[4:5]
v_addc_co_u32 v2, vcc, 0, v2, vcc
;; gfx900 live=v0-v2 | kept: the compare also holds when nothing was added
v_add_co_u32 v0, vcc, v4, v0
v_addc_co_u32 v1, vcc, v5, v1, vcc
v_cmp_le_u64 vcc, v[0:1], v[4:5]
v_addc_co_u32 v2, vcc, 0, v2, vcc
;; gfx1030 wave=32 live=v0-v2 | a limb that is added in two steps, with the union of their carries
v_add_co_u32 v0, vcc_lo, v0, v4
v_add_co_u32 v1, s0, v1, v5
v_add_co_ci_u32 v1, vcc_lo, 0, v1, vcc_lo
s_or_b32 s0, s0, vcc_lo
v_add_co_ci_u32 v2, vcc_lo, v2, v6, s0
v_cndmask_b32 v3, 0, 1, s0
;; gfx1030 wave=32 live=v0-v2 | kept: both steps can carry, so the union is not their sum
v_add_co_u32 v1, s0, v1, v5
v_add_co_u32 v1, vcc_lo, v4, v1
s_or_b32 s0, s0, vcc_lo
v_cndmask_b32 v2, 0, 1, s0
;; gfx1030 wave=32 live=v0-v2 | a borrow that an arithmetic shift spreads
v_sub_co_u32 v0, vcc_lo, v0, v4
v_sub_co_ci_u32 v8, vcc_lo, 0, 0, vcc_lo
v_sub_co_u32 v1, vcc_lo, v1, v5
v_sub_co_ci_u32 v9, vcc_lo, 0, 0, vcc_lo
v_ashrrev_i32 v10, 31, v8
v_add_co_u32 v1, vcc_lo, v1, v8
v_add_co_ci_u32 v9, vcc_lo, v9, v10, vcc_lo
v_sub_nc_u32 v2, v2, v6
v_add_nc_u32 v2, v2, v9
;; gfx942 live=v0-v2 | words that are zero-extended for 64-bit adds
s_nop 15
s_nop 15
v_mov_b32 v11, 0
v_mov_b32 v15, 0
v_mov_b32 v13, 0
v_mov_b32 v10, v1
v_add_co_u32 v0, vcc, v4, v0
v_mov_b32 v14, v5
s_nop 0
v_cndmask_b32 v12, 0, 1, vcc
v_lshl_add_u64 v[8:9], v[14:15], 0, v[10:11]
v_lshl_add_u64 v[8:9], v[8:9], 0, v[12:13]
v_add3_u32 v2, v6, v2, v9
v_mov_b32 v1, v8
global_store_dwordx3 v3, v[0:2], s[0:1]
s_endpgm
;; gfx1030 wave=32 live=v0-v3 | a product of two words by two, made from halves
v_mul_lo_u32 v0, v4, v6
v_mul_hi_u32 v8, v4, v6
v_mul_lo_u32 v9, v5, v6
v_mul_hi_u32 v10, v5, v6
v_add_co_u32 v1, vcc_lo, v8, v9
v_add_co_ci_u32 v10, vcc_lo, 0, v10, vcc_lo
v_mul_lo_u32 v8, v4, v7
v_mul_hi_u32 v9, v4, v7
v_add_co_u32 v1, vcc_lo, v1, v8
v_add_co_ci_u32 v9, vcc_lo, 0, v9, vcc_lo
v_add_co_u32 v2, vcc_lo, v9, v10
v_cndmask_b32 v11, 0, 1, vcc_lo
v_mul_lo_u32 v8, v5, v7
v_mul_hi_u32 v3, v5, v7
v_add_co_u32 v2, vcc_lo, v2, v8
v_add_co_ci_u32 v3, vcc_lo, v11, v3, vcc_lo
;; gfx900 live=v0-v2 | kept: other lanes are active for the add
v_mad_u64_u32 v[6:7], s[2:3], v4, v5, 0
s_mov_b64 exec, s[4:5]
v_add_co_u32 v0, vcc, v6, v2
v_addc_co_u32 v1, vcc, v7, v3, vcc
v_cndmask_b32 v2, 0, 1, vcc
