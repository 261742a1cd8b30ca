;; gfx1030 | two moves, apart
s_mov_b32 s4, s2
v_mov_b32 v0, 0
s_mov_b32 s5, s3
;; gfx1030 | the second rises, as the first is read in between
s_mov_b32 s4, s2
v_mov_b32 v0, s4
s_mov_b32 s5, s3
;; gfx900 | kept: both sources change in between
s_mov_b32 s4, s2
s_add_u32 s2, s2, 1
s_addc_u32 s3, s3, 7
s_mov_b32 s5, s3
;; gfx900 | kept: the source is not aligned
s_mov_b32 s4, s1
s_mov_b32 s5, s2
;; gfx900 | two constants
s_mov_b32 s4, -2
s_mov_b32 s5, -1
;; gfx900 | kept: a literal would not be extended to -17
s_movk_i32 s4, 0xffef
s_mov_b32 s5, -1
;; gfx900 | two selects
s_cselect_b32 s0, s2, s4
s_cselect_b32 s1, s3, s5
;; gfx1200 | a 64-bit add whose carry is dead
s_add_co_u32 s0, s0, s2
s_add_co_ci_u32 s1, s1, s3
;; gfx1200 | kept: the carry is read
s_add_co_u32 s0, s0, s2
s_add_co_ci_u32 s1, s1, s3
s_cselect_b32 s4, s6, s7
;; gfx900 | the 48-bit address of a descriptor
s_and_b32 s9, s3, 0xffff
s_mov_b32 s8, s2
;; gfx900 | kept: that would overwrite a live SCC
s_and_b32 s9, s3, 0xffff
s_cmp_eq_u32 s0, s1
s_mov_b32 s8, s2
s_cselect_b32 s4, s5, s6
