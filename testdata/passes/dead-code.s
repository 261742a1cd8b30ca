;; gfx900 live=s4 | overwritten before any read
s_mov_b32 s4, s2
s_mov_b32 s4, s3
;; gfx900 live=s4 | kept: s_cmov_b32 may leave the old value
s_mov_b32 s4, s2
s_cmov_b32 s4, s3
;; gfx900 live=s0 | a counter that only feeds itself
s_mov_b32 s5, 0
.Lloop:
s_mul_i32 s5, s5, 3
s_cbranch_vccnz .Lloop
;; gfx900 live=s5 | kept: the counter is read after the loop
s_mov_b32 s5, 0
.Lloop:
s_mul_i32 s5, s5, 3
s_cbranch_vccnz .Lloop
;; gfx900 live=s0 | kept: the move is one of five wait states
v_readfirstlane_b32 s4, v6
s_mov_b32 s9, 0
s_mov_b32 s0, s8
v_nop
v_nop
v_nop
buffer_load_dword v2, off, s[12:15], s4
;; gfx900 live=s0 | a neighbouring s_nop takes over the wait state
v_readfirstlane_b32 s4, v6
s_mov_b32 s9, 0
s_nop 3
buffer_load_dword v2, off, s[0:3], s4
;; gfx1030 | a scratch register before a return
s_mov_b32 s4, 1
s_setpc_b64 s[30:31]
;; gfx1030 | kept: a scratch register that is put back before a return
s_add_u32 s4, s4, 16
v_mov_b32 v0, s4
s_sub_u32 s4, s4, 16
s_setpc_b64 s[30:31]
;; gfx1030 | an argument's register that ends up unrelated to it
v_mov_b32 v0, s2
s_add_u32 s2, s12, s4
s_setpc_b64 s[30:31]
;; gfx900 live=s4 | kept: unknown code may read anything
s_mov_b32 s4, s2
s_frobnicate_b32 s9
s_mov_b32 s4, s3
;; gfx1100 live=s0,v0 | the hint that skips it is repaired
v_mov_b32 v1, 0
s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)
v_add_nc_u32 v0, v1, v1
s_mov_b32 s4, 0
v_add_nc_u32 v0, v0, v0
;; gfx900 live=v0 | kept: a wide store may come just before a fragment
s_mov_b32 s4, 0
v_mov_b32 v0, 0
;; gfx1030 | a return address that is put away, overwritten and brought back
v_writelane_b32 v8, s30, 0
s_mul_i32 s30, s0, s1
v_mov_b32 v0, s30
s_mov_b32 s4, 1
v_readlane_b32 s30, v8, 0
s_setpc_b64 s[30:31]
;; gfx1030 | kept: this jump is no return
s_mul_i32 s30, s0, s1
s_mov_b32 s4, 1
s_setpc_b64 s[30:31]
;; gfx1030 wave=32 kernel | a vector move that is overwritten in all its lanes
	v_mov_b32 v1, 0
	v_not_b32 v1, v2
	global_store_dword v0, v1, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | kept: the lanes outside the if still hold it
	v_mov_b32 v1, 0
	v_cmp_lt_u32 vcc_lo, 3, v7
	s_and_saveexec_b32 s6, vcc_lo
	v_not_b32 v1, v2
	s_or_b32 exec_lo, exec_lo, s6
	global_store_dword v0, v1, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel | the two arms of an if overwrite it together
	v_mov_b32 v1, 0
	v_cmp_lt_u32 vcc_lo, 3, v7
	s_and_saveexec_b32 s6, vcc_lo
	s_xor_b32 s6, exec_lo, s6
	v_not_b32 v1, v2
	s_andn2_saveexec_b32 s6, s6
	v_not_b32 v1, v3
	s_or_b32 exec_lo, exec_lo, s6
	global_store_dword v0, v1, s[0:1]
	s_endpgm
;; gfx1100 wave=32 kernel | half of a dual issue
	v_dual_mov_b32 v2, 0 :: v_dual_mul_f32 v1, v3, v4
	global_store_dword v0, v1, s[0:1]
	s_endpgm
;; gfx1030 wave=32 kernel passes=dead-code,skips | a vector result for a trip that has no lanes
.L1:
global_store_dword v0, v1, s[0:1]
v_mov_b32 v1, s3
s_cbranch_execz .L1
s_endpgm
