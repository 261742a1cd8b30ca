;; gfx900 live=s0-s1 | a carry saved across another add
s_add_u32 s0, s0, s2
s_cselect_b32 s4, 1, 0
s_add_i32 s1, s1, s3
s_add_i32 s1, s1, s4
;; gfx900 live=s0-s1,s4 | kept: the saved carry is wanted too
s_add_u32 s0, s0, s2
s_cselect_b32 s4, 1, 0
s_addc_u32 s1, s1, s3
;; gfx900 live=s0-s1 | kept: signed overflow is no carry
s_add_i32 s0, s0, s2
s_cselect_b32 s4, 1, 0
s_add_i32 s1, s1, s3
s_add_i32 s1, s1, s4
;; gfx900 live=s0-s1 | a borrow likewise
s_sub_u32 s0, s0, s2
s_cselect_b32 s4, 1, 0
s_sub_i32 s1, s1, s3
s_sub_i32 s1, s1, s4
;; gfx900 live=s0-s3 | a widening product as compilers group it
s_mul_i32 s8, s5, s6
s_mul_hi_u32 s9, s4, s6
s_mul_hi_u32 s10, s5, s6
s_add_u32 s8, s8, s9
s_addc_u32 s10, s10, 0
s_mul_i32 s9, s4, s7
s_mul_hi_u32 s11, s4, s7
s_add_u32 s1, s9, s8
s_addc_u32 s11, s11, 0
s_add_u32 s10, s10, s11
s_addc_u32 s11, 0, 0
s_mul_i32 s2, s5, s7
s_mul_hi_u32 s3, s5, s7
s_add_u32 s2, s2, s10
s_addc_u32 s3, s3, s11
s_mul_i32 s0, s4, s6
;; gfx1200 live=s0-s1 | a 64-bit multiply-add, from gfx12
s_mul_i32 s6, s0, s3
s_mul_hi_u32 s7, s0, s2
s_mul_i32 s1, s1, s2
s_add_i32 s6, s7, s6
s_mul_i32 s0, s0, s2
s_add_i32 s1, s6, s1
s_add_u32 s0, s0, s4
s_addc_u32 s1, s1, s5
;; gfx1200 live=s0-s1 | kept: one cross product has the wrong factor
s_mul_i32 s6, s0, s3
s_mul_hi_u32 s7, s0, s2
s_mul_i32 s1, s1, s3
s_add_i32 s6, s7, s6
s_mul_i32 s0, s0, s2
s_add_i32 s1, s6, s1
;; gfx1200 live=s0-s1 | s_mul_u64 of two words that were widened for it
s_mov_b32 s4, s2
s_mov_b32 s5, 0
s_mov_b32 s6, s3
s_mov_b32 s7, 0
s_mul_u64 s[0:1], s[4:5], s[6:7]
;; gfx1150 passes=dead-code,sums,forward,fold live=s3 | a range that shows only once the sum is regrouped
s_and_b32 s3, s1, 33
s_add_u32 s2, s3, 0x3c00
s_addc_u32 s3, s3, -1
s_addc_u32 s3, s3, 31
s_lshl_b32 s3, s3, 4
s_add_u32 s2, s3, 0x7fffffff
s_addc_u32 s3, s2, 0
;; gfx803 kernel | high words come from the vector unit, one by one
v_mov_b32 v1, s6
v_mul_hi_u32 v2, s4, v1
v_mul_hi_u32 v3, s5, v1
s_mul_i32 s8, s5, s6
v_readfirstlane_b32 s9, v2
s_add_u32 s0, s8, s9
s_cselect_b32 s8, 1, 0
v_readfirstlane_b32 s9, v3
s_add_i32 s1, s9, s7
s_add_i32 s1, s1, s8
s_load_dword s2, s[0:1], 0
s_endpgm
;; gfx803 kernel | one that is fetched twice
v_mov_b32 v1, s6
v_mul_hi_u32 v2, s4, v1
v_mul_hi_u32 v3, s4, v1
v_readfirstlane_b32 s8, v2
v_readfirstlane_b32 s9, v3
s_add_u32 s0, s8, s7
s_add_u32 s0, s0, s9
s_load_dword s2, s[0:1], 0
s_endpgm
;; gfx803 kernel | kept: with no lane active, the first lane has no product
v_mov_b32 v1, s6
v_cmpx_lt_u32 vcc, 3, v0
v_mul_hi_u32 v2, s4, v1
v_mul_hi_u32 v3, s4, v1
v_readfirstlane_b32 s8, v2
v_readfirstlane_b32 s9, v3
s_add_u32 s0, s8, s7
s_add_u32 s0, s0, s9
s_load_dword s2, s[0:1], 0
s_endpgm
