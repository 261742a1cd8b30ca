;; gfx1030 wave=32 kernel | the sources are swapped
	v_add_nc_u32_e64 v1, v2, s2
	global_store_dword v0, v1, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | kept: a float subtraction keeps its order
	v_sub_f32_e64 v1, v2, s2
	global_store_dword v0, v1, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | a compare is inverted for its select
	v_cmp_lt_u32_e32 vcc_lo, v2, v3
	v_cndmask_b32_e64 v1, v4, 0, vcc_lo
	global_store_dword v0, v1, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | kept: the mask is read as a number too
	v_cmp_lt_u32_e32 vcc_lo, v2, v3
	v_cndmask_b32_e64 v1, v4, 0, vcc_lo
	v_xor_b32_e32 v1, vcc_lo, v1
	global_store_dword v0, v1, s[0:1]
	s_endpgm
