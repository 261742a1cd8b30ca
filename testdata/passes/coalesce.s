;; gfx900 live=s8 | a result that is copied
s_add_u32 s4, s2, 1
s_mov_b32 s8, s4
;; gfx1030 live=s8,v0 | kept: the old s8 is read in between, and came from outside
s_add_u32 s4, s2, 1
v_mov_b32 v0, s8
s_mov_b32 s8, s4
;; gfx900 live=s8 | values that meet at a join
s_mul_i32 s4, s2, s3
s_cbranch_scc1 .Ljoin
s_mul_i32 s4, s2, s2
.Ljoin:
s_mov_b32 s8, s4
;; gfx1030 live=s8-s9 | a loaded pair
s_waitcnt lgkmcnt(0)
s_load_dwordx2 s[4:5], s[0:1], 0x0
s_waitcnt lgkmcnt(0)
s_mov_b64 s[8:9], s[4:5]
;; gfx1030 live=s9 | kept: a pair cannot start on an odd register
s_waitcnt lgkmcnt(0)
s_load_dwordx2 s[4:5], s[0:1], 0x0
s_waitcnt lgkmcnt(0)
s_mov_b32 s9, s4
;; gfx1030 live=s5 | kept: a load still owns the register
s_waitcnt lgkmcnt(0)
s_load_dword s5, s[0:1], 0x0
s_mul_i32 s4, s2, s3
s_waitcnt lgkmcnt(0)
s_mov_b32 s5, s4
