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
	s_mul_i32 s1, s1, s2
	s_mul_i32 s3, s0, s3
	s_mul_i32 s4, s0, s2
	s_mul_hi_u32 s0, s0, s2
	s_add_i32 s1, s1, s3
	s_add_i32 s1, s1, s0
	s_mov_b32 s0, s4
	; return to shader part epilog
.Lfunc_end0:
	.size	s_mul_i64, .Lfunc_end0-s_mul_i64
                                        ; -- End function
	.section	.AMDGPU.csdata
; Kernel info:
; codeLenInByte = 28
; NumSgprs: 5
; NumVgprs: 0
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 0
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 5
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
	.long	64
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
	s_mul_i32 s9, s1, s4
	s_mul_i32 s10, s0, s5
	s_add_u32 s9, s9, s10
	s_cselect_b32 s10, 1, 0
	s_mul_hi_u32 s11, s0, s4
	s_and_b32 s10, s10, 1
	s_add_u32 s9, s9, s11
	s_cselect_b32 s11, 1, 0
	s_and_b32 s11, s11, 1
	s_add_i32 s10, s10, s11
	s_mul_i32 s11, s2, s4
	s_mul_i32 s12, s1, s5
	s_add_u32 s11, s11, s12
	s_cselect_b32 s12, 1, 0
	s_mul_i32 s13, s0, s6
	s_and_b32 s12, s12, 1
	s_add_u32 s11, s11, s13
	s_cselect_b32 s13, 1, 0
	s_and_b32 s13, s13, 1
	s_mul_hi_u32 s14, s1, s4
	s_add_i32 s12, s12, s13
	s_add_u32 s11, s11, s14
	s_cselect_b32 s13, 1, 0
	s_and_b32 s13, s13, 1
	s_mul_hi_u32 s15, s0, s5
	s_add_i32 s12, s12, s13
	s_add_u32 s11, s11, s15
	s_cselect_b32 s13, 1, 0
	s_and_b32 s13, s13, 1
	s_add_i32 s12, s12, s13
	s_add_u32 s10, s11, s10
	s_cselect_b32 s11, 1, 0
	s_and_b32 s11, s11, 1
	s_add_i32 s12, s12, s11
	s_mul_i32 s3, s3, s4
	s_mul_i32 s11, s2, s5
	s_mul_i32 s13, s1, s6
	s_add_i32 s3, s3, s11
	s_mul_i32 s7, s0, s7
	s_add_i32 s3, s3, s13
	s_mul_hi_u32 s2, s2, s4
	s_add_i32 s3, s3, s7
	s_mul_hi_u32 s1, s1, s5
	s_add_i32 s2, s3, s2
	s_mul_i32 s8, s0, s4
	s_mul_hi_u32 s0, s0, s6
	s_add_i32 s1, s2, s1
	s_add_i32 s0, s1, s0
	s_add_i32 s3, s0, s12
	s_mov_b32 s0, s8
	s_mov_b32 s1, s9
	s_mov_b32 s2, s10
	; return to shader part epilog
.Lfunc_end1:
	.size	s_mul_i128, .Lfunc_end1-s_mul_i128
                                        ; -- End function
	.section	.AMDGPU.csdata
; Kernel info:
; codeLenInByte = 208
; NumSgprs: 16
; NumVgprs: 0
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 1
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 16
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
	.long	256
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
	s_mul_i32 s17, s1, s8
	s_mul_i32 s18, s16, s9
	s_add_u32 s17, s17, s18
	s_cselect_b32 s18, 1, 0
	s_mul_hi_u32 s19, s16, s8
	s_and_b32 s18, s18, 1
	s_add_u32 s17, s17, s19
	s_cselect_b32 s19, 1, 0
	s_and_b32 s19, s19, 1
	s_add_i32 s18, s18, s19
	s_mul_i32 s19, s2, s8
	s_mul_i32 s20, s1, s9
	s_add_u32 s19, s19, s20
	s_cselect_b32 s20, 1, 0
	s_mul_i32 s21, s16, s10
	s_and_b32 s20, s20, 1
	s_add_u32 s19, s19, s21
	s_cselect_b32 s21, 1, 0
	s_and_b32 s21, s21, 1
	s_mul_hi_u32 s22, s1, s8
	s_add_i32 s20, s20, s21
	s_add_u32 s19, s19, s22
	s_cselect_b32 s21, 1, 0
	s_and_b32 s21, s21, 1
	s_mul_hi_u32 s23, s16, s9
	s_add_i32 s20, s20, s21
	s_add_u32 s19, s19, s23
	s_cselect_b32 s21, 1, 0
	s_and_b32 s21, s21, 1
	s_add_i32 s20, s20, s21
	s_add_u32 s18, s19, s18
	s_cselect_b32 s19, 1, 0
	s_and_b32 s19, s19, 1
	s_add_i32 s20, s20, s19
	s_mul_i32 s19, s3, s8
	s_mul_i32 s21, s2, s9
	s_add_u32 s19, s19, s21
	s_cselect_b32 s21, 1, 0
	s_mul_i32 s22, s1, s10
	s_and_b32 s21, s21, 1
	s_add_u32 s19, s19, s22
	s_cselect_b32 s22, 1, 0
	s_and_b32 s22, s22, 1
	s_mul_i32 s23, s16, s11
	s_add_i32 s21, s21, s22
	s_add_u32 s19, s19, s23
	s_cselect_b32 s22, 1, 0
	s_and_b32 s22, s22, 1
	s_mul_hi_u32 s24, s2, s8
	s_add_i32 s21, s21, s22
	s_add_u32 s19, s19, s24
	s_cselect_b32 s22, 1, 0
	s_and_b32 s22, s22, 1
	s_mul_hi_u32 s25, s1, s9
	s_add_i32 s21, s21, s22
	s_add_u32 s19, s19, s25
	s_cselect_b32 s22, 1, 0
	s_and_b32 s22, s22, 1
	s_mul_hi_u32 s26, s16, s10
	s_add_i32 s21, s21, s22
	s_add_u32 s19, s19, s26
	s_cselect_b32 s22, 1, 0
	s_and_b32 s22, s22, 1
	s_add_i32 s21, s21, s22
	s_add_u32 s19, s19, s20
	s_cselect_b32 s20, 1, 0
	s_and_b32 s20, s20, 1
	s_add_i32 s21, s21, s20
	s_mul_i32 s20, s4, s8
	s_mul_i32 s22, s3, s9
	s_add_u32 s20, s20, s22
	s_cselect_b32 s22, 1, 0
	s_mul_i32 s23, s2, s10
	s_and_b32 s22, s22, 1
	s_add_u32 s20, s20, s23
	s_cselect_b32 s23, 1, 0
	s_and_b32 s23, s23, 1
	s_mul_i32 s24, s1, s11
	s_add_i32 s22, s22, s23
	s_add_u32 s20, s20, s24
	s_cselect_b32 s23, 1, 0
	s_and_b32 s23, s23, 1
	s_mul_i32 s25, s16, s12
	s_add_i32 s22, s22, s23
	s_add_u32 s20, s20, s25
	s_cselect_b32 s23, 1, 0
	s_and_b32 s23, s23, 1
	s_mul_hi_u32 s26, s3, s8
	s_add_i32 s22, s22, s23
	s_add_u32 s20, s20, s26
	s_cselect_b32 s23, 1, 0
	s_and_b32 s23, s23, 1
	s_mul_hi_u32 s27, s2, s9
	s_add_i32 s22, s22, s23
	s_add_u32 s20, s20, s27
	s_cselect_b32 s23, 1, 0
	s_and_b32 s23, s23, 1
	s_mul_hi_u32 s28, s1, s10
	s_add_i32 s22, s22, s23
	s_add_u32 s20, s20, s28
	s_cselect_b32 s23, 1, 0
	s_and_b32 s23, s23, 1
	s_mul_hi_u32 s29, s16, s11
	s_add_i32 s22, s22, s23
	s_add_u32 s20, s20, s29
	s_cselect_b32 s23, 1, 0
	s_and_b32 s23, s23, 1
	s_add_i32 s22, s22, s23
	s_add_u32 s20, s20, s21
	s_cselect_b32 s21, 1, 0
	s_and_b32 s21, s21, 1
	s_add_i32 s22, s22, s21
	s_mul_i32 s21, s5, s8
	s_mul_i32 s23, s4, s9
	s_add_u32 s21, s21, s23
	s_cselect_b32 s23, 1, 0
	s_mul_i32 s24, s3, s10
	s_and_b32 s23, s23, 1
	s_add_u32 s21, s21, s24
	s_cselect_b32 s24, 1, 0
	s_and_b32 s24, s24, 1
	s_mul_i32 s25, s2, s11
	s_add_i32 s23, s23, s24
	s_add_u32 s21, s21, s25
	s_cselect_b32 s24, 1, 0
	s_and_b32 s24, s24, 1
	s_mul_i32 s26, s1, s12
	s_add_i32 s23, s23, s24
	s_add_u32 s21, s21, s26
	s_cselect_b32 s24, 1, 0
	s_and_b32 s24, s24, 1
	s_mul_i32 s27, s16, s13
	s_add_i32 s23, s23, s24
	s_add_u32 s21, s21, s27
	s_cselect_b32 s24, 1, 0
	s_and_b32 s24, s24, 1
	s_mul_hi_u32 s28, s4, s8
	s_add_i32 s23, s23, s24
	s_add_u32 s21, s21, s28
	s_cselect_b32 s24, 1, 0
	s_and_b32 s24, s24, 1
	s_mul_hi_u32 s29, s3, s9
	s_add_i32 s23, s23, s24
	s_add_u32 s21, s21, s29
	s_cselect_b32 s24, 1, 0
	s_and_b32 s24, s24, 1
	s_mul_hi_u32 s30, s2, s10
	s_add_i32 s23, s23, s24
	s_add_u32 s21, s21, s30
	s_cselect_b32 s24, 1, 0
	s_and_b32 s24, s24, 1
	s_mul_hi_u32 s31, s1, s11
	s_add_i32 s23, s23, s24
	s_add_u32 s21, s21, s31
	s_cselect_b32 s24, 1, 0
	s_and_b32 s24, s24, 1
	s_mul_hi_u32 s33, s16, s12
	s_add_i32 s23, s23, s24
	s_add_u32 s21, s21, s33
	s_cselect_b32 s24, 1, 0
	s_and_b32 s24, s24, 1
	s_add_i32 s23, s23, s24
	s_add_u32 s21, s21, s22
	s_cselect_b32 s22, 1, 0
	s_and_b32 s22, s22, 1
	s_add_i32 s23, s23, s22
	s_mul_i32 s22, s6, s8
	s_mul_i32 s24, s5, s9
	s_add_u32 s22, s22, s24
	s_cselect_b32 s24, 1, 0
	s_mul_i32 s25, s4, s10
	s_and_b32 s24, s24, 1
	s_add_u32 s22, s22, s25
	s_cselect_b32 s25, 1, 0
	s_and_b32 s25, s25, 1
	s_mul_i32 s26, s3, s11
	s_add_i32 s24, s24, s25
	s_add_u32 s22, s22, s26
	s_cselect_b32 s25, 1, 0
	s_and_b32 s25, s25, 1
	s_mul_i32 s27, s2, s12
	s_add_i32 s24, s24, s25
	s_add_u32 s22, s22, s27
	s_cselect_b32 s25, 1, 0
	s_and_b32 s25, s25, 1
	s_mul_i32 s28, s1, s13
	s_add_i32 s24, s24, s25
	s_add_u32 s22, s22, s28
	s_cselect_b32 s25, 1, 0
	s_and_b32 s25, s25, 1
	s_mul_i32 s29, s16, s14
	s_add_i32 s24, s24, s25
	s_add_u32 s22, s22, s29
	s_cselect_b32 s25, 1, 0
	s_and_b32 s25, s25, 1
	s_mul_hi_u32 s30, s5, s8
	s_add_i32 s24, s24, s25
	s_add_u32 s22, s22, s30
	s_cselect_b32 s25, 1, 0
	s_and_b32 s25, s25, 1
	s_mul_hi_u32 s31, s4, s9
	s_add_i32 s24, s24, s25
	s_add_u32 s22, s22, s31
	s_cselect_b32 s25, 1, 0
	s_and_b32 s25, s25, 1
	s_mul_hi_u32 s33, s3, s10
	s_add_i32 s24, s24, s25
	s_add_u32 s22, s22, s33
	s_cselect_b32 s25, 1, 0
	s_and_b32 s25, s25, 1
	s_mul_hi_u32 s34, s2, s11
	s_add_i32 s24, s24, s25
	s_add_u32 s22, s22, s34
	s_cselect_b32 s25, 1, 0
	s_and_b32 s25, s25, 1
	s_mul_hi_u32 s35, s1, s12
	s_add_i32 s24, s24, s25
	s_add_u32 s22, s22, s35
	s_cselect_b32 s25, 1, 0
	s_and_b32 s25, s25, 1
	s_mul_hi_u32 s36, s16, s13
	s_add_i32 s24, s24, s25
	s_add_u32 s22, s22, s36
	s_cselect_b32 s25, 1, 0
	s_and_b32 s25, s25, 1
	s_add_i32 s24, s24, s25
	s_add_u32 s22, s22, s23
	s_cselect_b32 s23, 1, 0
	s_and_b32 s23, s23, 1
	s_add_i32 s24, s24, s23
	s_mul_i32 s7, s7, s8
	s_mul_i32 s23, s6, s9
	s_mul_i32 s25, s5, s10
	s_add_i32 s7, s7, s23
	s_mul_i32 s26, s4, s11
	s_add_i32 s7, s7, s25
	s_mul_i32 s27, s3, s12
	s_add_i32 s7, s7, s26
	s_mul_i32 s28, s2, s13
	s_add_i32 s7, s7, s27
	s_mul_i32 s29, s1, s14
	s_add_i32 s7, s7, s28
	s_mul_i32 s15, s16, s15
	s_add_i32 s7, s7, s29
	s_mul_hi_u32 s6, s6, s8
	s_add_i32 s7, s7, s15
	s_mul_hi_u32 s5, s5, s9
	s_add_i32 s6, s7, s6
	s_mul_hi_u32 s4, s4, s10
	s_add_i32 s5, s6, s5
	s_mul_hi_u32 s3, s3, s11
	s_add_i32 s4, s5, s4
	s_mul_hi_u32 s2, s2, s12
	s_add_i32 s3, s4, s3
	s_mul_hi_u32 s1, s1, s13
	s_add_i32 s2, s3, s2
	s_mul_i32 s0, s0, s8
	s_mul_hi_u32 s8, s16, s14
	s_add_i32 s1, s2, s1
	s_add_i32 s1, s1, s8
	s_add_i32 s7, s1, s24
	s_mov_b32 s1, s17
	s_mov_b32 s2, s18
	s_mov_b32 s3, s19
	s_mov_b32 s4, s20
	s_mov_b32 s5, s21
	s_mov_b32 s6, s22
	; return to shader part epilog
.Lfunc_end2:
	.size	s_mul_i256, .Lfunc_end2-s_mul_i256
                                        ; -- End function
	.section	.AMDGPU.csdata
; Kernel info:
; codeLenInByte = 1072
; NumSgprs: 37
; NumVgprs: 0
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 4
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 37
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
	.section	".note.GNU-stack"
	.amd_amdgpu_isa "amdgcn----gfx900"
