;; gfx1030 live=v0 | a copy
s_mov_b32 s4, s2
v_add_nc_u32 v0, s4, v1
;; gfx1030 live=v0,s2 | kept: the source changes first
s_mov_b32 s4, s2
s_add_u32 s2, s2, 1
v_add_nc_u32 v0, s4, v1
;; gfx1030 wave=32 live=v0 | a literal, where VOP3 takes one
s_mov_b32 s4, 0x12345
v_add3_u32 v0, s4, v1, v2
;; gfx900 live=v0 | kept: no literal in VOP3 before gfx10
s_nop 0
s_mov_b32 s4, 0x12345
v_add3_u32 v0, s4, v1, v2
;; gfx1030 live=v0,v1,v2 | kept: three literals are larger than one move
s_mov_b32 s4, 0x12345
v_xor_b32 v0, s4, v0
v_xor_b32 v1, s4, v1
v_xor_b32 v2, s4, v2
;; gfx803 live=v0 | kept: a 16-bit operand sees another constant
s_nop 0
s_mov_b32 s4, 1.0
v_add_f16 v0, s4, v1
;; gfx900 live=s5,s6 | a common subexpression, across a branch
s_mul_i32 s5, s2, s3
s_cbranch_scc1 .Lend
s_mul_i32 s4, s3, s2
s_add_u32 s6, s4, 1
.Lend:
;; gfx942 live=v2 | kept: the copy shields its reader from a VALU result
v_readfirstlane_b32 s4, v6
s_mov_b32 s5, s4
v_add_u32 v2, s5, v7
