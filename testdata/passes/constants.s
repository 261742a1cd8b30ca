;; gfx900 | literals with a shorter spelling
s_mov_b32 s0, 0x1234
s_mov_b32 s1, 0xffff8000
s_mov_b32 s2, 0x80000000
s_mov_b32 s3, 0xff0000
s_mul_i32 s4, s4, 0x300
s_cmp_lt_u32 s6, 0x100
s_cselect_b32 s5, s6, s7
;; gfx900 | kept: these have none
s_mov_b32 s0, 0x8001
s_mul_i32 s4, s5, 0x300
s_add_u32 s6, s6, 0x100
s_addc_u32 s7, s7, 0
;; gfx1200 | kept: gfx12 has no s_cmpk
s_cmp_lt_u32 s6, 0x100
s_cselect_b32 s5, s6, s7
;; gfx900 live=s0-s2 | one bit of a literal, and an add whose carry is not read
s_or_b32 s0, s0, 0x10000
s_and_b32 s1, s1, 0x7fffffff
s_add_u32 s2, s2, 0x100
;; gfx900 live=s0-s1 | kept: SCC is read
s_or_b32 s0, s0, 0x10000
s_addc_u32 s1, s1, 0
s_add_u32 s0, s0, 0x100
s_addc_u32 s1, s1, 0
;; gfx900 live=s0-s1 | selects that may keep their register
s_cselect_b32 s0, 0x3e8, s0
s_cmp_lt_u32 s2, 3
s_cselect_b32 s1, s1, 0x3e8
;; gfx900 live=s0-s1 | kept: the compare has another reader
s_cmp_lt_u32 s2, 3
s_cselect_b32 s0, s3, s4
s_cselect_b32 s1, s1, 0x3e8
