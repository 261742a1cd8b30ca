;; gfx942 kernel | two zeros
	v_mov_b32 v2, 0
	v_not_b32 v0, v0
	v_mov_b32 v3, 0
	global_store_dwordx2 v0, v[2:3], s[0:1]
	s_endpgm
;; gfx90a kernel | two copies from different pairs
	v_mov_b32 v2, v5
	v_mov_b32 v3, v6
	v_add3_u32 v0, v4, v7, v0
	global_store_dwordx2 v0, v[2:3], s[0:1]
	s_endpgm
;; gfx942 kernel | kept: the pair is not aligned
	v_mov_b32 v1, 0
	v_mov_b32 v2, 0
	v_xor_b32 v3, v1, v2
	global_store_dwordx2 v0, v[2:3], s[0:1]
	s_endpgm
;; gfx942 kernel | kept: they run in different lanes
	v_mov_b32 v2, 0
	s_mov_b64 exec, s[2:3]
	v_mov_b32 v3, 0
	global_store_dwordx2 v0, v[2:3], s[0:1]
	s_endpgm
;; gfx1100 wave=32 kernel | a dual issue
	v_mov_b32 v2, v4
	v_mul_f32 v3, v5, v6
	global_store_dwordx2 v0, v[2:3], s[0:1]
	s_endpgm
;; gfx1100 wave=32 kernel | kept: the sources are in one bank
	v_mov_b32 v2, v1
	v_mul_f32 v3, v5, v6
	global_store_dwordx2 v0, v[2:3], s[0:1]
	s_endpgm
;; gfx1100 wave=32 kernel | kept: the second reads the first
	v_mov_b32 v2, v4
	v_mul_f32 v3, v5, v2
	global_store_dwordx2 v0, v[2:3], s[0:1]
	s_endpgm
;; gfx1100 wave=64 kernel | kept: only wave32 has dual issue
	v_mov_b32 v2, v4
	v_mul_f32 v3, v5, v6
	global_store_dwordx2 v0, v[2:3], s[0:1]
	s_endpgm
