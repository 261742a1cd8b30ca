;; gfx1030 wave=32 kernel | a scalar that is read back
	v_mov_b32 v1, s2
	v_readfirstlane_b32 s3, v1
	s_mov_b32 m0, s3
	s_sendmsg sendmsg(MSG_INTERRUPT)
	s_endpgm
;; gfx1030 wave=32 kernel | kept: no lane may be active, and then lane 0 is read as it was
	v_cmp_lt_u32 vcc_lo, 3, v7
	s_and_saveexec_b32 s6, vcc_lo
	v_mov_b32 v1, s2
	v_readfirstlane_b32 s3, v1
	s_mov_b32 m0, s3
	s_sendmsg sendmsg(MSG_INTERRUPT)
	s_endpgm
;; gfx1030 wave=32 kernel | a mask that is compared again
	v_cndmask_b32 v1, 0, 1, s2
	v_cmp_ne_u32 s3, 1, v1
	v_cndmask_b32 v2, v3, v4, s3
	global_store_dword v0, v2, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | kept: the select ran in fewer lanes
	v_cmp_lt_u32 vcc_lo, 3, v7
	s_and_saveexec_b32 s6, vcc_lo
	v_cndmask_b32 v1, 0, 1, s2
	s_or_b32 exec_lo, exec_lo, s6
	v_cmp_ne_u32 s3, 1, v1
	v_cndmask_b32 v2, v3, v4, s3
	global_store_dword v0, v2, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | kept: SCC is live
	s_cmp_eq_u32 s4, 0
	v_cndmask_b32 v1, 0, 1, s2
	v_cmp_ne_u32 s3, 1, v1
	s_cselect_b32 s3, s3, 0
	v_cndmask_b32 v2, v3, v4, s3
	global_store_dword v0, v2, s[0:1]
	s_endpgm
