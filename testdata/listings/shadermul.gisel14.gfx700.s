	.text
	.section	.AMDGPU.config
	.long	45096
	.long	0
	.long	165608
	.long	0
	.long	45100
	.long	0
	.long	165580
	.long	1
	.long	165584
	.long	1
	.long	4
	.long	0
	.long	8
	.long	0
	.text
	.globl	s_mul_i64                       ; -- Begin function s_mul_i64
	.p2align	8
	.type	s_mul_i64,@function
s_mul_i64:                              ; @s_mul_i64
; %bb.0:
	v_mov_b32_e32 v0, s2
	v_mul_hi_u32 v0, s0, v0
	s_mul_i32 s4, s0, s2
	s_mul_i32 s1, s1, s2
	s_mul_i32 s0, s0, s3
	s_add_i32 s1, s1, s0
	v_add_i32_e32 v0, vcc, s1, v0
	v_readfirstlane_b32 s1, v0
	s_mov_b32 s0, s4
	; return to shader part epilog
.Lfunc_end0:
	.size	s_mul_i64, .Lfunc_end0-s_mul_i64
                                        ; -- End function
	.section	.AMDGPU.csdata
; Kernel info:
; codeLenInByte = 40
; NumSgprs: 7
; NumVgprs: 1
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 0
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 7
; NumVGPRsForWavesPerEU: 1
; Occupancy: 10
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 0
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.section	.AMDGPU.config
	.long	45096
	.long	65
	.long	165608
	.long	0
	.long	45100
	.long	0
	.long	165580
	.long	1
	.long	165584
	.long	1
	.long	4
	.long	0
	.long	8
	.long	0
	.text
	.globl	s_mul_i128                      ; -- Begin function s_mul_i128
	.p2align	8
	.type	s_mul_i128,@function
s_mul_i128:                             ; @s_mul_i128
; %bb.0:
	v_mov_b32_e32 v0, s4
	v_mul_hi_u32 v0, s0, v0
	s_mul_i32 s9, s1, s4
	s_mul_i32 s10, s0, s5
	s_add_u32 s9, s9, s10
	s_cselect_b32 s10, 1, 0
	v_add_i32_e32 v0, vcc, s9, v0
	s_and_b32 s10, s10, 1
	v_cndmask_b32_e64 v1, 0, 1, vcc
	v_add_i32_e32 v1, vcc, s10, v1
	s_mul_i32 s9, s2, s4
	s_mul_i32 s10, s1, s5
	v_mov_b32_e32 v2, s1
	s_add_u32 s9, s9, s10
	v_mul_hi_u32 v2, v2, s4
	s_cselect_b32 s10, 1, 0
	s_mul_i32 s11, s0, s6
	s_and_b32 s10, s10, 1
	v_mov_b32_e32 v3, s5
	s_add_u32 s9, s9, s11
	v_mul_hi_u32 v4, s0, v3
	s_cselect_b32 s11, 1, 0
	s_and_b32 s11, s11, 1
	v_add_i32_e32 v2, vcc, s9, v2
	s_add_i32 s10, s10, s11
	v_cndmask_b32_e64 v5, 0, 1, vcc
	v_add_i32_e32 v5, vcc, s10, v5
	v_add_i32_e32 v2, vcc, v2, v4
	v_cndmask_b32_e64 v4, 0, 1, vcc
	v_add_i32_e32 v4, vcc, v5, v4
	v_add_i32_e32 v1, vcc, v2, v1
	v_cndmask_b32_e64 v2, 0, 1, vcc
	v_add_i32_e32 v2, vcc, v4, v2
	v_mov_b32_e32 v4, s2
	s_mul_i32 s3, s3, s4
	s_mul_i32 s5, s2, s5
	v_mul_hi_u32 v4, v4, s4
	v_mov_b32_e32 v5, s6
	s_mul_i32 s8, s0, s4
	s_mul_i32 s9, s1, s6
	s_mul_i32 s7, s0, s7
	v_mul_hi_u32 v3, s1, v3
	v_mul_hi_u32 v5, s0, v5
	s_add_i32 s0, s3, s5
	s_add_i32 s0, s0, s9
	s_add_i32 s0, s0, s7
	v_add_i32_e32 v4, vcc, s0, v4
	v_add_i32_e32 v3, vcc, v4, v3
	v_add_i32_e32 v3, vcc, v3, v5
	v_add_i32_e32 v2, vcc, v3, v2
	v_readfirstlane_b32 s1, v0
	v_readfirstlane_b32 s2, v1
	v_readfirstlane_b32 s3, v2
	s_mov_b32 s0, s8
	; return to shader part epilog
.Lfunc_end1:
	.size	s_mul_i128, .Lfunc_end1-s_mul_i128
                                        ; -- End function
	.section	.AMDGPU.csdata
; Kernel info:
; codeLenInByte = 272
; NumSgprs: 14
; NumVgprs: 6
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 1
; VGPRBlocks: 1
; NumSGPRsForWavesPerEU: 14
; NumVGPRsForWavesPerEU: 6
; Occupancy: 10
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 0
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.section	.AMDGPU.config
	.long	45096
	.long	196
	.long	165608
	.long	0
	.long	45100
	.long	0
	.long	165580
	.long	1
	.long	165584
	.long	1
	.long	4
	.long	0
	.long	8
	.long	0
	.text
	.globl	s_mul_i256                      ; -- Begin function s_mul_i256
	.p2align	8
	.type	s_mul_i256,@function
s_mul_i256:                             ; @s_mul_i256
; %bb.0:
	s_mov_b32 s16, s0
	v_mov_b32_e32 v0, s8
	v_mul_hi_u32 v0, s16, v0
	s_mul_i32 s17, s1, s8
	s_mul_i32 s18, s16, s9
	s_add_u32 s17, s17, s18
	s_cselect_b32 s18, 1, 0
	v_add_i32_e32 v0, vcc, s17, v0
	s_and_b32 s18, s18, 1
	v_cndmask_b32_e64 v1, 0, 1, vcc
	v_add_i32_e32 v1, vcc, s18, v1
	s_mul_i32 s17, s2, s8
	s_mul_i32 s18, s1, s9
	v_mov_b32_e32 v2, s1
	s_add_u32 s17, s17, s18
	v_mul_hi_u32 v2, v2, s8
	s_cselect_b32 s18, 1, 0
	s_mul_i32 s19, s16, s10
	s_and_b32 s18, s18, 1
	v_mov_b32_e32 v3, s9
	s_add_u32 s17, s17, s19
	v_mul_hi_u32 v4, s16, v3
	s_cselect_b32 s19, 1, 0
	s_and_b32 s19, s19, 1
	v_add_i32_e32 v2, vcc, s17, v2
	s_add_i32 s18, s18, s19
	v_cndmask_b32_e64 v5, 0, 1, vcc
	v_add_i32_e32 v5, vcc, s18, v5
	v_add_i32_e32 v2, vcc, v2, v4
	s_mul_i32 s17, s3, s8
	s_mul_i32 s18, s2, s9
	v_cndmask_b32_e64 v4, 0, 1, vcc
	s_add_u32 s17, s17, s18
	v_add_i32_e32 v4, vcc, v5, v4
	s_cselect_b32 s18, 1, 0
	v_add_i32_e32 v1, vcc, v2, v1
	s_mul_i32 s19, s1, s10
	s_and_b32 s18, s18, 1
	v_cndmask_b32_e64 v2, 0, 1, vcc
	s_add_u32 s17, s17, s19
	v_add_i32_e32 v2, vcc, v4, v2
	v_mov_b32_e32 v4, s2
	s_cselect_b32 s19, 1, 0
	v_mul_hi_u32 v5, v4, s8
	s_and_b32 s19, s19, 1
	s_mul_i32 s20, s16, s11
	s_add_i32 s18, s18, s19
	s_add_u32 s17, s17, s20
	v_mul_hi_u32 v3, s1, v3
	s_cselect_b32 s19, 1, 0
	s_and_b32 s19, s19, 1
	v_add_i32_e32 v5, vcc, s17, v5
	v_mov_b32_e32 v6, s10
	s_add_i32 s18, s18, s19
	v_cndmask_b32_e64 v8, 0, 1, vcc
	v_mul_hi_u32 v7, s16, v6
	v_add_i32_e32 v8, vcc, s18, v8
	s_mul_i32 s17, s4, s8
	s_mul_i32 s18, s3, s9
	v_add_i32_e32 v3, vcc, v5, v3
	s_add_u32 s17, s17, s18
	v_cndmask_b32_e64 v5, 0, 1, vcc
	s_cselect_b32 s18, 1, 0
	v_add_i32_e32 v5, vcc, v8, v5
	s_mul_i32 s19, s2, s10
	s_and_b32 s18, s18, 1
	v_add_i32_e32 v3, vcc, v3, v7
	s_add_u32 s17, s17, s19
	v_cndmask_b32_e64 v7, 0, 1, vcc
	s_cselect_b32 s19, 1, 0
	v_add_i32_e32 v5, vcc, v5, v7
	s_and_b32 s19, s19, 1
	v_add_i32_e32 v2, vcc, v3, v2
	s_mul_i32 s20, s1, s11
	s_add_i32 s18, s18, s19
	v_cndmask_b32_e64 v3, 0, 1, vcc
	s_add_u32 s17, s17, s20
	v_add_i32_e32 v3, vcc, v5, v3
	v_mov_b32_e32 v5, s3
	s_cselect_b32 s19, 1, 0
	v_mul_hi_u32 v7, v5, s8
	s_and_b32 s19, s19, 1
	s_mul_i32 s21, s16, s12
	s_add_i32 s18, s18, s19
	s_add_u32 s17, s17, s21
	s_cselect_b32 s19, 1, 0
	v_mul_hi_u32 v4, v4, s9
	s_and_b32 s19, s19, 1
	v_add_i32_e32 v7, vcc, s17, v7
	s_add_i32 s18, s18, s19
	v_cndmask_b32_e64 v11, 0, 1, vcc
	v_add_i32_e32 v11, vcc, s18, v11
	s_mul_i32 s17, s5, s8
	s_mul_i32 s18, s4, s9
	v_mul_hi_u32 v8, s1, v6
	s_add_u32 s17, s17, s18
	v_add_i32_e32 v4, vcc, v7, v4
	s_cselect_b32 s18, 1, 0
	v_mov_b32_e32 v9, s11
	v_cndmask_b32_e64 v7, 0, 1, vcc
	s_mul_i32 s19, s3, s10
	s_and_b32 s18, s18, 1
	v_mul_hi_u32 v10, s16, v9
	v_add_i32_e32 v7, vcc, v11, v7
	s_add_u32 s17, s17, s19
	v_add_i32_e32 v4, vcc, v4, v8
	s_cselect_b32 s19, 1, 0
	v_cndmask_b32_e64 v8, 0, 1, vcc
	s_and_b32 s19, s19, 1
	v_add_i32_e32 v7, vcc, v7, v8
	s_mul_i32 s20, s2, s11
	s_add_i32 s18, s18, s19
	v_add_i32_e32 v4, vcc, v4, v10
	s_add_u32 s17, s17, s20
	v_cndmask_b32_e64 v8, 0, 1, vcc
	s_cselect_b32 s19, 1, 0
	v_add_i32_e32 v7, vcc, v7, v8
	s_and_b32 s19, s19, 1
	v_add_i32_e32 v3, vcc, v4, v3
	s_mul_i32 s21, s1, s12
	s_add_i32 s18, s18, s19
	v_cndmask_b32_e64 v4, 0, 1, vcc
	s_add_u32 s17, s17, s21
	v_add_i32_e32 v4, vcc, v7, v4
	v_mov_b32_e32 v7, s4
	s_cselect_b32 s19, 1, 0
	v_mul_hi_u32 v8, v7, s8
	s_and_b32 s19, s19, 1
	s_mul_i32 s22, s16, s13
	s_add_i32 s18, s18, s19
	s_add_u32 s17, s17, s22
	s_cselect_b32 s19, 1, 0
	s_and_b32 s19, s19, 1
	v_add_i32_e32 v8, vcc, s17, v8
	v_mul_hi_u32 v10, v5, s9
	s_add_i32 s18, s18, s19
	v_cndmask_b32_e64 v14, 0, 1, vcc
	v_add_i32_e32 v14, vcc, s18, v14
	s_mul_i32 s17, s6, s8
	s_mul_i32 s18, s5, s9
	s_add_u32 s17, s17, s18
	v_mul_hi_u32 v6, s2, v6
	s_cselect_b32 s18, 1, 0
	v_add_i32_e32 v8, vcc, v8, v10
	s_mul_i32 s19, s4, s10
	s_and_b32 s18, s18, 1
	v_cndmask_b32_e64 v10, 0, 1, vcc
	s_add_u32 s17, s17, s19
	v_mul_hi_u32 v11, s1, v9
	v_add_i32_e32 v10, vcc, v14, v10
	s_cselect_b32 s19, 1, 0
	v_add_i32_e32 v6, vcc, v8, v6
	s_and_b32 s19, s19, 1
	v_mov_b32_e32 v12, s12
	v_cndmask_b32_e64 v8, 0, 1, vcc
	s_mul_i32 s20, s3, s11
	s_add_i32 s18, s18, s19
	v_mul_hi_u32 v13, s16, v12
	v_add_i32_e32 v8, vcc, v10, v8
	s_add_u32 s17, s17, s20
	v_add_i32_e32 v6, vcc, v6, v11
	s_cselect_b32 s19, 1, 0
	v_cndmask_b32_e64 v10, 0, 1, vcc
	s_and_b32 s19, s19, 1
	v_add_i32_e32 v8, vcc, v8, v10
	s_mul_i32 s21, s2, s12
	s_add_i32 s18, s18, s19
	v_add_i32_e32 v6, vcc, v6, v13
	s_add_u32 s17, s17, s21
	v_cndmask_b32_e64 v10, 0, 1, vcc
	s_cselect_b32 s19, 1, 0
	v_add_i32_e32 v8, vcc, v8, v10
	s_and_b32 s19, s19, 1
	v_add_i32_e32 v4, vcc, v6, v4
	s_mul_i32 s22, s1, s13
	s_add_i32 s18, s18, s19
	v_cndmask_b32_e64 v6, 0, 1, vcc
	s_add_u32 s17, s17, s22
	v_add_i32_e32 v6, vcc, v8, v6
	v_mov_b32_e32 v8, s5
	s_cselect_b32 s19, 1, 0
	v_mul_hi_u32 v10, v8, s8
	s_and_b32 s19, s19, 1
	s_mul_i32 s23, s16, s14
	s_add_i32 s18, s18, s19
	s_add_u32 s17, s17, s23
	v_mul_hi_u32 v11, v7, s9
	s_cselect_b32 s19, 1, 0
	s_and_b32 s19, s19, 1
	v_add_i32_e32 v10, vcc, s17, v10
	s_add_i32 s18, s18, s19
	v_cndmask_b32_e64 v17, 0, 1, vcc
	v_mul_hi_u32 v5, v5, s10
	v_add_i32_e32 v17, vcc, s18, v17
	v_add_i32_e32 v10, vcc, v10, v11
	v_cndmask_b32_e64 v11, 0, 1, vcc
	v_mul_hi_u32 v13, s2, v9
	v_add_i32_e32 v11, vcc, v17, v11
	v_add_i32_e32 v5, vcc, v10, v5
	v_cndmask_b32_e64 v10, 0, 1, vcc
	v_mul_hi_u32 v14, s1, v12
	v_add_i32_e32 v10, vcc, v11, v10
	v_add_i32_e32 v5, vcc, v5, v13
	v_mov_b32_e32 v15, s13
	v_cndmask_b32_e64 v11, 0, 1, vcc
	v_mul_hi_u32 v16, s16, v15
	v_add_i32_e32 v10, vcc, v10, v11
	v_add_i32_e32 v5, vcc, v5, v14
	v_cndmask_b32_e64 v11, 0, 1, vcc
	v_add_i32_e32 v10, vcc, v10, v11
	v_add_i32_e32 v5, vcc, v5, v16
	v_cndmask_b32_e64 v11, 0, 1, vcc
	v_add_i32_e32 v10, vcc, v10, v11
	s_mul_i32 s7, s7, s8
	s_mul_i32 s17, s6, s9
	v_add_i32_e32 v5, vcc, v5, v6
	s_mul_i32 s5, s5, s10
	s_mul_i32 s4, s4, s11
	s_mul_i32 s11, s3, s12
	s_mul_i32 s12, s2, s13
	s_mul_i32 s13, s1, s14
	v_mul_hi_u32 v11, s2, v12
	v_mul_hi_u32 v12, s1, v15
	s_add_i32 s1, s7, s17
	v_cndmask_b32_e64 v6, 0, 1, vcc
	s_add_i32 s1, s1, s5
	v_add_i32_e32 v6, vcc, v10, v6
	v_mov_b32_e32 v10, s6
	s_add_i32 s1, s1, s4
	v_mul_hi_u32 v10, v10, s8
	s_add_i32 s1, s1, s11
	v_mul_hi_u32 v8, v8, s9
	s_add_i32 s1, s1, s12
	s_mul_i32 s15, s16, s15
	v_mul_hi_u32 v7, v7, s10
	s_add_i32 s1, s1, s13
	v_mul_hi_u32 v9, s3, v9
	s_add_i32 s1, s1, s15
	v_add_i32_e32 v10, vcc, s1, v10
	v_mov_b32_e32 v13, s14
	v_add_i32_e32 v8, vcc, v10, v8
	v_mul_hi_u32 v13, s16, v13
	v_add_i32_e32 v7, vcc, v8, v7
	v_add_i32_e32 v7, vcc, v7, v9
	v_add_i32_e32 v7, vcc, v7, v11
	v_add_i32_e32 v7, vcc, v7, v12
	v_add_i32_e32 v7, vcc, v7, v13
	v_add_i32_e32 v6, vcc, v7, v6
	s_mul_i32 s0, s0, s8
	v_readfirstlane_b32 s1, v0
	v_readfirstlane_b32 s2, v1
	v_readfirstlane_b32 s3, v2
	v_readfirstlane_b32 s4, v3
	v_readfirstlane_b32 s5, v4
	v_readfirstlane_b32 s6, v5
	v_readfirstlane_b32 s7, v6
	; return to shader part epilog
.Lfunc_end2:
	.size	s_mul_i256, .Lfunc_end2-s_mul_i256
                                        ; -- End function
	.section	.AMDGPU.csdata
; Kernel info:
; codeLenInByte = 1344
; NumSgprs: 26
; NumVgprs: 18
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 3
; VGPRBlocks: 4
; NumSGPRsForWavesPerEU: 26
; NumVGPRsForWavesPerEU: 18
; Occupancy: 10
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 0
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.section	".note.GNU-stack"
	.amd_amdgpu_isa "amdgcn----gfx700"
