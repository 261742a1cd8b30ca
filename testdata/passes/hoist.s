;; gfx1030 live=v0 | an invariant whose register is used twice
.Lloop:
s_mul_i32 s4, s2, s3
v_add_nc_u32 v0, s4, v0
s_mul_i32 s4, s5, s5
s_sub_u32 s5, s5, s4
s_cbranch_scc0 .Lloop
;; gfx1030 live=v0 | kept: the loop changes an input
.Lloop:
s_mul_i32 s4, s2, s5
v_add_nc_u32 v0, s4, v0
s_sub_u32 s5, s5, 1
s_cbranch_scc0 .Lloop
;; gfx1030 wave=32 kernel | a vector move
	s_mov_b32 s2, 0
.La:
	v_mov_b32 v3, 0
	v_not_b32 v2, v2
	global_store_dwordx2 v0, v[2:3], s[0:1]
	s_add_u32 s2, s2, 1
	s_cbranch_scc0 .La
	s_endpgm
;; gfx1030 wave=32 kernel | kept: the loop runs it in more lanes than enter
	s_mov_b32 s2, 0
.La:
	s_mov_b32 exec_lo, -1
	v_mov_b32 v3, 0
	v_not_b32 v2, v2
	global_store_dwordx2 v0, v[2:3], s[0:1]
	s_add_u32 s2, s2, 1
	s_cbranch_scc0 .La
	s_endpgm
