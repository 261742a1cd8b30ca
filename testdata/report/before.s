; Two kernels, for the tests of pressure and diff. after.s is a later version.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.text
	.file	1 "src" "sum.hip"
	.type	_Z3sumPfi,@function
_Z3sumPfi:
	.loc	1 10 0
	s_load_dwordx2 s[4:5], s[0:1], 0x0
	s_load_dword s6, s[0:1], 0x8
	v_lshlrev_b32_e32 v1, 2, v0
	v_mov_b32_e32 v2, 0
	s_waitcnt lgkmcnt(0)
.LBB0_1:
	.loc	1 12 0
	global_load_dwordx2 v[4:5], v1, s[4:5]
	s_sub_i32 s6, s6, 1
	s_cmp_lg_u32 s6, 0
	s_waitcnt vmcnt(0)
	v_sub_f32_e32 v3, v4, v5
	v_mac_f32_e32 v2, v3, v3
	v_add_u32_e32 v1, 8, v1
	s_cbranch_scc1 .LBB0_1
	.loc	1 14 0
	global_store_dword v0, v2, s[4:5]
	s_endpgm
.Lfunc_end0:
	.size	_Z3sumPfi, .Lfunc_end0-_Z3sumPfi

	.type	clear,@function
clear:
	s_load_dwordx2 s[4:5], s[0:1], 0x0
	s_mov_b32 s6, 0
	v_mov_b32_e32 v1, s6
	s_waitcnt lgkmcnt(0)
	global_store_dword v0, v1, s[4:5]
	s_endpgm
.Lfunc_end1:
	.size	clear, .Lfunc_end1-clear

	.section	.rodata,"a",@progbits
	.amdhsa_kernel _Z3sumPfi
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_next_free_vgpr 9
		.amdhsa_next_free_sgpr 7
	.end_amdhsa_kernel
	.amdhsa_kernel clear
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_next_free_vgpr 2
		.amdhsa_next_free_sgpr 7
	.end_amdhsa_kernel
