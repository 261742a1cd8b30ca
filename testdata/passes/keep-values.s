;; gfx1030 live=v0-v2,s2-s3 | a register is free in between
s_mov_b32 s0, 0x5a827999
v_add3_u32 v0, v0, v1, s0
s_mul_i32 s0, s2, s3
v_mov_b32 v1, s0
s_mov_b32 s0, 0x5a827999
v_add3_u32 v2, v2, v3, s0
;; gfx1030 live=v0-v2,s1-s3 | kept: none is
s_mov_b32 s0, 0x5a827999
v_add3_u32 v0, v0, v1, s0
s_mul_i32 s0, s2, s3
v_mov_b32 v1, s0
s_mov_b32 s0, 0x5a827999
v_add3_u32 v2, v2, v3, s0
;; gfx1030 live=v0-v2,s3 | kept: a path misses the first
s_cbranch_scc1 .Ljoin
s_mov_b32 s0, 0x5a827999
v_add3_u32 v0, v0, v1, s0
.Ljoin:
s_mov_b32 s0, 0x5a827999
v_add3_u32 v2, v2, v3, s0
v_mov_b32 v1, s3
