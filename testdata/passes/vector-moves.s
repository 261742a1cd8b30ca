;; gfx1030 wave=32 kernel | a copy is forwarded
	v_mov_b32 v3, v1
	v_mul_f32 v4, v3, v2
	global_store_dword v0, v4, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | kept: the source changed in between
	v_mov_b32 v3, v1
	v_not_b32 v1, v1
	v_mul_f32 v4, v3, v1
	global_store_dword v0, v4, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | kept: the user has lanes that the copy had not
	v_cmp_lt_u32 vcc_lo, 3, v7
	s_and_saveexec_b32 s6, vcc_lo
	v_mov_b32 v3, v1
	s_or_b32 exec_lo, exec_lo, s6
	global_store_dword v0, v3, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | a copy back, and a copy to itself
	v_mov_b32 v3, v1
	v_mov_b32 v1, v3
	v_mov_b32 v1, v1
	v_readlane_b32 s2, v1, 3
	global_store_dword v0, v1, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | kept: DPP reads lanes that the copy left alone
	v_mov_b32 v3, v1
	v_mov_b32_dpp v4, v3 row_shr:1 fi:1
	global_store_dword v0, v4, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | arithmetic that was done before
	v_mul_f32 v3, v1, v2
	v_mul_f32 v4, v2, v1
	v_sub_f32 v4, v3, v4
	global_store_dword v0, v4, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | kept: the float mode changed in between
	v_mul_f32 v3, v1, v2
	s_round_mode 1
	v_mul_f32 v4, v2, v1
	v_sub_f32 v4, v3, v4
	global_store_dword v0, v4, s[0:1]
	s_endpgm
;; gfx900 kernel | a scalar, with the sources swapped for the short encoding
	v_mov_b32 v3, s2
	v_sub_u32 v4, v1, v3
	global_store_dword v0, v4, s[0:1]
	s_endpgm
;; gfx900 kernel | kept: the constant bus is taken
	v_mov_b32 v3, s2
	v_sub_u32 v4, s3, v3
	global_store_dword v0, v4, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | a copy before a tied multiply-add
	v_mov_b32 v6, v4
	v_fmac_f32 v6, v2, v3
	v_mul_f32 v6, v4, v6
	global_store_dword v0, v6, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | kept: a load owns the source by then
	v_mov_b32 v3, v1
	global_load_dword v1, v0, s[0:1]
	v_not_b32 v4, v3
	s_waitcnt vmcnt(0)
	v_xor_b32 v4, v1, v4
	global_store_dword v0, v4, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | a copy to itself, of lanes that were written apart
v_mov_b32 v1, 1
s_mov_b32 exec_lo, -1
v_mov_b32 v1, v1
v_readlane_b32 s4, v1, 0
buffer_store_dword v0, off, s[0:3], s4
s_endpgm
