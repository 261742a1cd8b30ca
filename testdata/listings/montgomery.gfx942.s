	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 6
	.text
	.protected	montgomery_192          ; -- Begin function montgomery_192
	.globl	montgomery_192
	.p2align	8
	.type	montgomery_192,@function
montgomery_192:                         ; @montgomery_192
; %bb.0:
	s_load_dwordx8 s[4:11], s[0:1], 0x0
	s_waitcnt lgkmcnt(0)
	v_mov_b32_e32 v4, s6
	v_mov_b32_e32 v5, s7
	v_mov_b32_e32 v2, s4
	v_mov_b32_e32 v3, s5
	v_mad_u64_u32 v[10:11], s[2:3], v0, 24, v[4:5]
	v_mad_u64_u32 v[8:9], s[2:3], v0, 24, v[2:3]
	global_load_dwordx4 v[4:7], v[10:11], off
	global_load_dwordx4 v[0:3], v[8:9], off
	global_load_dwordx2 v[12:13], v[8:9], off offset:16
	global_load_dwordx2 v[14:15], v[10:11], off offset:16
	s_load_dwordx2 s[2:3], s[0:1], 0x20
	s_load_dword s4, s[0:1], 0x28
	v_mov_b32_e32 v11, 0
	v_mov_b32_e32 v17, v11
	v_mov_b32_e32 v19, v11
	v_mov_b32_e32 v21, v11
	v_mov_b32_e32 v29, v11
	v_mov_b32_e32 v23, v11
	v_mov_b32_e32 v31, v11
	v_mov_b32_e32 v25, v11
	v_mov_b32_e32 v33, v11
	v_mov_b32_e32 v35, v11
	v_mov_b32_e32 v27, v11
	v_mov_b32_e32 v37, v11
	v_mov_b32_e32 v39, v11
	s_waitcnt vmcnt(2)
	v_mad_u64_u32 v[40:41], s[0:1], v4, v0, 0
	v_mov_b32_e32 v10, v41
	s_waitcnt lgkmcnt(0)
	v_mul_lo_u32 v26, s4, v40
	v_mov_b32_e32 v41, v11
	v_mad_u64_u32 v[42:43], s[0:1], v4, v1, v[10:11]
	v_mad_u64_u32 v[40:41], s[0:1], v26, s8, v[40:41]
	v_mov_b32_e32 v10, v43
	v_mov_b32_e32 v16, v41
	v_mov_b32_e32 v43, v11
	v_lshl_add_u64 v[16:17], v[16:17], 0, v[42:43]
	v_mad_u64_u32 v[40:41], s[0:1], v4, v2, v[10:11]
	v_mad_u64_u32 v[16:17], s[0:1], s9, v26, v[16:17]
	v_mov_b32_e32 v10, v41
	v_mov_b32_e32 v41, v11
	v_mov_b32_e32 v18, v17
	v_mov_b32_e32 v17, v11
	v_lshl_add_u64 v[18:19], v[18:19], 0, v[40:41]
	v_mad_u64_u32 v[42:43], s[0:1], v4, v3, v[10:11]
	v_mad_u64_u32 v[16:17], s[0:1], v5, v0, v[16:17]
	v_mad_u64_u32 v[18:19], s[0:1], s10, v26, v[18:19]
	v_mov_b32_e32 v10, v43
	v_mov_b32_e32 v43, v11
	v_mov_b32_e32 v28, v17
	v_mov_b32_e32 v20, v19
	v_mov_b32_e32 v19, v11
	v_lshl_add_u64 v[20:21], v[20:21], 0, v[42:43]
	v_lshl_add_u64 v[18:19], v[28:29], 0, v[18:19]
	s_waitcnt vmcnt(1)
	v_mad_u64_u32 v[40:41], s[0:1], v4, v12, v[10:11]
	v_mad_u64_u32 v[20:21], s[0:1], s11, v26, v[20:21]
	v_mad_u64_u32 v[18:19], s[0:1], v5, v1, v[18:19]
	v_mov_b32_e32 v10, v41
	v_mov_b32_e32 v41, v11
	v_mov_b32_e32 v22, v21
	v_mov_b32_e32 v30, v19
	v_mov_b32_e32 v21, v11
	v_lshl_add_u64 v[22:23], v[22:23], 0, v[40:41]
	v_lshl_add_u64 v[20:21], v[30:31], 0, v[20:21]
	v_mad_u64_u32 v[44:45], s[0:1], v4, v13, v[10:11]
	v_mad_u64_u32 v[22:23], s[0:1], s2, v26, v[22:23]
	v_mad_u64_u32 v[20:21], s[0:1], v5, v2, v[20:21]
	v_mov_b32_e32 v10, v45
	v_mov_b32_e32 v45, v11
	v_mov_b32_e32 v24, v23
	v_mov_b32_e32 v32, v21
	v_mov_b32_e32 v23, v11
	v_lshl_add_u64 v[24:25], v[24:25], 0, v[44:45]
	v_lshl_add_u64 v[22:23], v[32:33], 0, v[22:23]
	v_mad_u64_u32 v[24:25], s[0:1], s3, v26, v[24:25]
	v_mad_u64_u32 v[22:23], s[0:1], v5, v3, v[22:23]
	v_mov_b32_e32 v26, v25
	v_mov_b32_e32 v34, v23
	v_mov_b32_e32 v25, v11
	v_lshl_add_u64 v[24:25], v[34:35], 0, v[24:25]
	v_lshl_add_u64 v[26:27], v[26:27], 0, v[10:11]
	v_mad_u64_u32 v[24:25], s[0:1], v5, v12, v[24:25]
	v_mov_b32_e32 v10, v27
	v_mov_b32_e32 v27, v11
	v_mov_b32_e32 v36, v25
	v_lshl_add_u64 v[26:27], v[36:37], 0, v[26:27]
	v_mul_lo_u32 v46, s4, v16
	v_mov_b32_e32 v17, v11
	v_mad_u64_u32 v[4:5], s[0:1], v5, v13, v[26:27]
	v_mad_u64_u32 v[16:17], s[0:1], v46, s8, v[16:17]
	v_mov_b32_e32 v38, v5
	v_lshl_add_u64 v[26:27], v[38:39], 0, v[10:11]
	v_mov_b32_e32 v10, v17
	v_mov_b32_e32 v19, v11
	v_lshl_add_u64 v[16:17], v[10:11], 0, v[18:19]
	v_mad_u64_u32 v[16:17], s[0:1], s9, v46, v[16:17]
	v_mov_b32_e32 v10, v17
	v_mov_b32_e32 v21, v11
	v_lshl_add_u64 v[18:19], v[10:11], 0, v[20:21]
	v_mad_u64_u32 v[18:19], s[0:1], s10, v46, v[18:19]
	v_mov_b32_e32 v10, v19
	v_mov_b32_e32 v23, v11
	v_lshl_add_u64 v[20:21], v[10:11], 0, v[22:23]
	v_mad_u64_u32 v[20:21], s[0:1], s11, v46, v[20:21]
	v_mov_b32_e32 v10, v21
	v_mov_b32_e32 v25, v11
	v_lshl_add_u64 v[22:23], v[10:11], 0, v[24:25]
	v_mad_u64_u32 v[22:23], s[0:1], s2, v46, v[22:23]
	v_mov_b32_e32 v10, v23
	v_mov_b32_e32 v5, v11
	v_lshl_add_u64 v[4:5], v[10:11], 0, v[4:5]
	v_mad_u64_u32 v[4:5], s[0:1], s3, v46, v[4:5]
	v_mov_b32_e32 v10, v5
	v_mov_b32_e32 v24, v26
	v_mov_b32_e32 v17, v11
	v_lshl_add_u64 v[24:25], v[10:11], 0, v[24:25]
	v_mad_u64_u32 v[16:17], s[0:1], v6, v0, v[16:17]
	v_add_u32_e32 v10, v27, v25
	v_mov_b32_e32 v26, v17
	v_mov_b32_e32 v27, v11
	v_mov_b32_e32 v19, v11
	v_lshl_add_u64 v[18:19], v[26:27], 0, v[18:19]
	v_mad_u64_u32 v[18:19], s[0:1], v6, v1, v[18:19]
	v_mov_b32_e32 v26, v19
	v_mov_b32_e32 v21, v11
	v_lshl_add_u64 v[20:21], v[26:27], 0, v[20:21]
	v_mad_u64_u32 v[20:21], s[0:1], v6, v2, v[20:21]
	v_mov_b32_e32 v26, v21
	v_mov_b32_e32 v23, v11
	v_lshl_add_u64 v[22:23], v[26:27], 0, v[22:23]
	v_mad_u64_u32 v[22:23], s[0:1], v6, v3, v[22:23]
	v_mov_b32_e32 v26, v23
	v_mov_b32_e32 v5, v11
	v_lshl_add_u64 v[4:5], v[26:27], 0, v[4:5]
	v_mad_u64_u32 v[4:5], s[0:1], v6, v12, v[4:5]
	v_mov_b32_e32 v26, v5
	v_mov_b32_e32 v25, v11
	v_lshl_add_u64 v[24:25], v[26:27], 0, v[24:25]
	v_mad_u64_u32 v[24:25], s[0:1], v6, v13, v[24:25]
	v_mul_lo_u32 v6, s4, v16
	v_mov_b32_e32 v17, v11
	v_mov_b32_e32 v26, v25
	v_mad_u64_u32 v[16:17], s[0:1], v6, s8, v[16:17]
	v_lshl_add_u64 v[26:27], v[26:27], 0, v[10:11]
	v_mov_b32_e32 v10, v17
	v_mov_b32_e32 v19, v11
	v_lshl_add_u64 v[16:17], v[10:11], 0, v[18:19]
	v_mad_u64_u32 v[16:17], s[0:1], s9, v6, v[16:17]
	v_mov_b32_e32 v10, v17
	v_mov_b32_e32 v21, v11
	v_lshl_add_u64 v[18:19], v[10:11], 0, v[20:21]
	v_mad_u64_u32 v[18:19], s[0:1], s10, v6, v[18:19]
	v_mov_b32_e32 v10, v19
	v_mov_b32_e32 v23, v11
	v_lshl_add_u64 v[20:21], v[10:11], 0, v[22:23]
	v_mad_u64_u32 v[20:21], s[0:1], s11, v6, v[20:21]
	v_mov_b32_e32 v10, v21
	v_mov_b32_e32 v5, v11
	v_lshl_add_u64 v[4:5], v[10:11], 0, v[4:5]
	v_mad_u64_u32 v[4:5], s[0:1], s2, v6, v[4:5]
	v_mov_b32_e32 v10, v5
	v_mov_b32_e32 v25, v11
	v_lshl_add_u64 v[22:23], v[10:11], 0, v[24:25]
	v_mad_u64_u32 v[22:23], s[0:1], s3, v6, v[22:23]
	v_mov_b32_e32 v10, v23
	v_mov_b32_e32 v24, v26
	v_mov_b32_e32 v17, v11
	v_lshl_add_u64 v[24:25], v[10:11], 0, v[24:25]
	v_mad_u64_u32 v[16:17], s[0:1], v7, v0, v[16:17]
	v_add_u32_e32 v10, v27, v25
	v_mov_b32_e32 v26, v17
	v_mov_b32_e32 v27, v11
	v_mov_b32_e32 v19, v11
	v_lshl_add_u64 v[18:19], v[26:27], 0, v[18:19]
	v_mad_u64_u32 v[18:19], s[0:1], v7, v1, v[18:19]
	v_mov_b32_e32 v26, v19
	v_mov_b32_e32 v21, v11
	v_lshl_add_u64 v[20:21], v[26:27], 0, v[20:21]
	v_mad_u64_u32 v[20:21], s[0:1], v7, v2, v[20:21]
	v_mov_b32_e32 v26, v21
	v_mov_b32_e32 v5, v11
	v_lshl_add_u64 v[4:5], v[26:27], 0, v[4:5]
	v_mad_u64_u32 v[4:5], s[0:1], v7, v3, v[4:5]
	v_mov_b32_e32 v26, v5
	v_mov_b32_e32 v23, v11
	v_lshl_add_u64 v[22:23], v[26:27], 0, v[22:23]
	v_mad_u64_u32 v[22:23], s[0:1], v7, v12, v[22:23]
	v_mov_b32_e32 v26, v23
	v_mov_b32_e32 v25, v11
	v_lshl_add_u64 v[24:25], v[26:27], 0, v[24:25]
	v_mad_u64_u32 v[6:7], s[0:1], v7, v13, v[24:25]
	v_mul_lo_u32 v26, s4, v16
	v_mov_b32_e32 v17, v11
	v_mov_b32_e32 v24, v7
	v_mov_b32_e32 v25, v11
	v_mad_u64_u32 v[16:17], s[0:1], v26, s8, v[16:17]
	v_lshl_add_u64 v[24:25], v[24:25], 0, v[10:11]
	v_mov_b32_e32 v10, v17
	v_mov_b32_e32 v19, v11
	v_lshl_add_u64 v[16:17], v[10:11], 0, v[18:19]
	v_mad_u64_u32 v[16:17], s[0:1], s9, v26, v[16:17]
	v_mov_b32_e32 v10, v17
	v_mov_b32_e32 v21, v11
	v_lshl_add_u64 v[18:19], v[10:11], 0, v[20:21]
	v_mad_u64_u32 v[18:19], s[0:1], s10, v26, v[18:19]
	v_mov_b32_e32 v10, v19
	v_mov_b32_e32 v5, v11
	v_lshl_add_u64 v[4:5], v[10:11], 0, v[4:5]
	v_mad_u64_u32 v[4:5], s[0:1], s11, v26, v[4:5]
	v_mov_b32_e32 v10, v5
	v_mov_b32_e32 v23, v11
	v_lshl_add_u64 v[20:21], v[10:11], 0, v[22:23]
	v_mad_u64_u32 v[20:21], s[0:1], s2, v26, v[20:21]
	v_mov_b32_e32 v10, v21
	v_mov_b32_e32 v7, v11
	v_lshl_add_u64 v[6:7], v[10:11], 0, v[6:7]
	v_mad_u64_u32 v[6:7], s[0:1], s3, v26, v[6:7]
	v_mov_b32_e32 v10, v7
	v_mov_b32_e32 v22, v24
	v_mov_b32_e32 v17, v11
	v_lshl_add_u64 v[22:23], v[10:11], 0, v[22:23]
	s_waitcnt vmcnt(0)
	v_mad_u64_u32 v[16:17], s[0:1], v14, v0, v[16:17]
	v_add_u32_e32 v10, v25, v23
	v_mov_b32_e32 v24, v17
	v_mov_b32_e32 v25, v11
	v_mov_b32_e32 v19, v11
	v_lshl_add_u64 v[18:19], v[24:25], 0, v[18:19]
	v_mad_u64_u32 v[18:19], s[0:1], v14, v1, v[18:19]
	v_mov_b32_e32 v24, v19
	v_mov_b32_e32 v5, v11
	v_lshl_add_u64 v[4:5], v[24:25], 0, v[4:5]
	v_mad_u64_u32 v[4:5], s[0:1], v14, v2, v[4:5]
	v_mov_b32_e32 v24, v5
	v_mov_b32_e32 v21, v11
	v_lshl_add_u64 v[20:21], v[24:25], 0, v[20:21]
	v_mad_u64_u32 v[20:21], s[0:1], v14, v3, v[20:21]
	v_mov_b32_e32 v24, v21
	v_mov_b32_e32 v7, v11
	v_lshl_add_u64 v[6:7], v[24:25], 0, v[6:7]
	v_mad_u64_u32 v[6:7], s[0:1], v14, v12, v[6:7]
	v_mov_b32_e32 v24, v7
	v_mov_b32_e32 v23, v11
	v_lshl_add_u64 v[22:23], v[24:25], 0, v[22:23]
	v_mad_u64_u32 v[22:23], s[0:1], v14, v13, v[22:23]
	v_mul_lo_u32 v14, s4, v16
	v_mov_b32_e32 v17, v11
	v_mov_b32_e32 v24, v23
	v_mad_u64_u32 v[16:17], s[0:1], v14, s8, v[16:17]
	v_lshl_add_u64 v[24:25], v[24:25], 0, v[10:11]
	v_mov_b32_e32 v10, v17
	v_mov_b32_e32 v19, v11
	v_lshl_add_u64 v[16:17], v[10:11], 0, v[18:19]
	v_mad_u64_u32 v[16:17], s[0:1], s9, v14, v[16:17]
	v_mov_b32_e32 v10, v17
	v_mov_b32_e32 v5, v11
	v_lshl_add_u64 v[4:5], v[10:11], 0, v[4:5]
	v_mad_u64_u32 v[4:5], s[0:1], s10, v14, v[4:5]
	v_mov_b32_e32 v10, v5
	v_mov_b32_e32 v21, v11
	v_lshl_add_u64 v[18:19], v[10:11], 0, v[20:21]
	v_mad_u64_u32 v[18:19], s[0:1], s11, v14, v[18:19]
	v_mov_b32_e32 v10, v19
	v_mov_b32_e32 v7, v11
	v_lshl_add_u64 v[6:7], v[10:11], 0, v[6:7]
	v_mad_u64_u32 v[6:7], s[0:1], s2, v14, v[6:7]
	v_mov_b32_e32 v10, v7
	v_mov_b32_e32 v23, v11
	v_lshl_add_u64 v[20:21], v[10:11], 0, v[22:23]
	v_mad_u64_u32 v[20:21], s[0:1], s3, v14, v[20:21]
	v_mov_b32_e32 v10, v21
	v_mov_b32_e32 v22, v24
	v_mov_b32_e32 v17, v11
	v_lshl_add_u64 v[22:23], v[10:11], 0, v[22:23]
	v_mad_u64_u32 v[16:17], s[0:1], v15, v0, v[16:17]
	v_add_u32_e32 v10, v25, v23
	v_mov_b32_e32 v24, v17
	v_mov_b32_e32 v25, v11
	v_mov_b32_e32 v5, v11
	v_lshl_add_u64 v[4:5], v[24:25], 0, v[4:5]
	v_mad_u64_u32 v[0:1], s[0:1], v15, v1, v[4:5]
	v_mov_b32_e32 v4, v1
	v_mov_b32_e32 v5, v11
	v_mov_b32_e32 v19, v11
	v_lshl_add_u64 v[4:5], v[4:5], 0, v[18:19]
	v_mad_u64_u32 v[4:5], s[0:1], v15, v2, v[4:5]
	v_mov_b32_e32 v18, v5
	v_mov_b32_e32 v7, v11
	v_lshl_add_u64 v[6:7], v[18:19], 0, v[6:7]
	v_mad_u64_u32 v[2:3], s[0:1], v15, v3, v[6:7]
	v_mov_b32_e32 v6, v3
	v_mov_b32_e32 v7, v11
	v_mov_b32_e32 v21, v11
	v_lshl_add_u64 v[6:7], v[6:7], 0, v[20:21]
	v_mad_u64_u32 v[6:7], s[0:1], v15, v12, v[6:7]
	v_mov_b32_e32 v18, v7
	v_mov_b32_e32 v23, v11
	v_lshl_add_u64 v[18:19], v[18:19], 0, v[22:23]
	v_mad_u64_u32 v[12:13], s[0:1], v15, v13, v[18:19]
	v_mul_lo_u32 v18, s4, v16
	v_mov_b32_e32 v17, v11
	v_mov_b32_e32 v14, v13
	v_mov_b32_e32 v15, v11
	v_mad_u64_u32 v[16:17], s[0:1], v18, s8, v[16:17]
	v_lshl_add_u64 v[14:15], v[14:15], 0, v[10:11]
	v_mov_b32_e32 v10, v17
	v_mov_b32_e32 v1, v11
	v_lshl_add_u64 v[0:1], v[10:11], 0, v[0:1]
	v_mad_u64_u32 v[0:1], s[0:1], s9, v18, v[0:1]
	v_mov_b32_e32 v5, v11
	v_mov_b32_e32 v16, v1
	v_mov_b32_e32 v17, v11
	v_lshl_add_u64 v[4:5], v[16:17], 0, v[4:5]
	v_mad_u64_u32 v[4:5], s[0:1], s10, v18, v[4:5]
	v_mov_b32_e32 v3, v11
	v_mov_b32_e32 v16, v5
	v_lshl_add_u64 v[2:3], v[16:17], 0, v[2:3]
	v_mad_u64_u32 v[2:3], s[0:1], s11, v18, v[2:3]
	v_mov_b32_e32 v7, v11
	v_mov_b32_e32 v16, v3
	v_lshl_add_u64 v[6:7], v[16:17], 0, v[6:7]
	v_mad_u64_u32 v[6:7], s[0:1], s2, v18, v[6:7]
	v_mov_b32_e32 v13, v11
	v_mov_b32_e32 v16, v7
	v_lshl_add_u64 v[12:13], v[16:17], 0, v[12:13]
	v_mad_u64_u32 v[12:13], s[0:1], s3, v18, v[12:13]
	v_mov_b32_e32 v10, v14
	v_mov_b32_e32 v16, v13
	v_lshl_add_u64 v[10:11], v[16:17], 0, v[10:11]
	v_add_u32_e32 v7, v15, v11
	v_add_u32_e32 v1, v7, v4
	v_add_u32_e32 v0, v7, v0
	v_add_u32_e32 v3, v7, v6
	v_add_u32_e32 v2, v7, v2
	v_add_u32_e32 v5, v7, v10
	v_add_u32_e32 v4, v7, v12
	global_store_dwordx4 v[8:9], v[0:3], off
	global_store_dwordx2 v[8:9], v[4:5], off offset:16
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel montgomery_192
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 44
		.amdhsa_user_sgpr_count 2
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_kernarg_preload_length 0
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 47
		.amdhsa_next_free_sgpr 12
		.amdhsa_accum_offset 48
		.amdhsa_reserve_vcc 0
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_tg_split 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.text
.Lfunc_end0:
	.size	montgomery_192, .Lfunc_end0-montgomery_192
                                        ; -- End function
	.set montgomery_192.num_vgpr, 47
	.set montgomery_192.num_agpr, 0
	.set montgomery_192.numbered_sgpr, 12
	.set montgomery_192.num_named_barrier, 0
	.set montgomery_192.private_seg_size, 0
	.set montgomery_192.uses_vcc, 0
	.set montgomery_192.uses_flat_scratch, 0
	.set montgomery_192.has_dyn_sized_stack, 0
	.set montgomery_192.has_recursion, 0
	.set montgomery_192.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 1988
; TotalNumSgprs: 18
; NumVgprs: 47
; NumAgprs: 0
; TotalNumVgprs: 47
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 2
; VGPRBlocks: 5
; NumSGPRsForWavesPerEU: 18
; NumVGPRsForWavesPerEU: 47
; AccumOffset: 48
; Occupancy: 8
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 2
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 11
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.p2alignl 6, 3212836864
	.fill 256, 4, 3212836864
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 0
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 0
	.set amdgpu.max_num_named_barrier, 0
	.text
	.section	".note.GNU-stack","",@progbits
	.amdgpu_metadata
---
amdhsa.kernels:
  - .agpr_count:     0
    .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .type_name:      'N6*'
        .value_kind:     global_buffer
      - .address_space:  global
        .is_const:       true
        .offset:         8
        .size:           8
        .type_name:      'N6*'
        .value_kind:     global_buffer
      - .offset:         16
        .size:           24
        .type_name:      N6
        .value_kind:     by_value
      - .offset:         40
        .size:           4
        .type_name:      uint
        .value_kind:     by_value
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 44
    .language:       OpenCL C
    .language_version:
      - 1
      - 2
    .max_flat_workgroup_size: 64
    .name:           montgomery_192
    .private_segment_fixed_size: 0
    .reqd_workgroup_size:
      - 64
      - 1
      - 1
    .sgpr_count:     18
    .sgpr_spill_count: 0
    .symbol:         montgomery_192.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     47
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
