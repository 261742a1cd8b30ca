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
;; gfx1030 wave=32 kernel | a word of a vector tuple is computed in place
	v_not_b32 v1, v4
	v_not_b32 v2, v5
	v_mov_b32 v3, v1
	global_store_dwordx2 v0, v[2:3], s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | kept: a lane that has left the loop keeps the value before the last
	s_mov_b32 s6, 0
.La:
	v_mov_b32 v2, v1
	v_add_nc_u32 v1, 1, v1
	v_cmp_lt_u32 vcc_lo, v7, v1
	s_or_b32 s6, vcc_lo, s6
	s_andn2_b32 exec_lo, exec_lo, s6
	s_cbranch_execnz .La
	s_or_b32 exec_lo, exec_lo, s6
	v_xor_b32 v1, v1, v2
	global_store_dword v0, v1, s[0:1]
	s_endpgm
;; gfx900 kernel | an addend's high word does not matter if the result's is not read
	v_mov_b32 v7, v2
	v_mad_u64_u32 v[2:3], s[2:3], v7, v4, 0
	v_mad_u64_u32 v[3:4], s[2:3], v7, v1, v[3:4]
	v_xor_b32 v1, v3, v2
	global_store_dword v0, v1, s[0:1]
	s_endpgm
;; gfx900 kernel | kept: the result's high word is read
	v_mov_b32 v7, v2
	v_mad_u64_u32 v[2:3], s[2:3], v7, v4, 0
	v_mad_u64_u32 v[3:4], s[2:3], v7, v1, v[3:4]
	v_xor_b32 v1, v4, v2
	global_store_dword v0, v1, s[0:1]
	s_endpgm
