	.section	.AMDGPU.config,"",@progbits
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
	.globl	s_mul_i64                       ; -- Begin function s_mul_i64
	.p2align	8
	.type	s_mul_i64,@function
s_mul_i64:                              ; @s_mul_i64
; %bb.0:
	s_mul_i32 s4, s0, s2
	s_mul_hi_u32 s5, s0, s2
	s_mul_i32 s0, s0, s3
	s_add_u32 s0, s0, s5
	s_mul_i32 s1, s1, s2
	s_add_u32 s1, s1, s0
	s_mov_b32 s0, s4
	; return to shader part epilog
.Lfunc_end0:
	.size	s_mul_i64, .Lfunc_end0-s_mul_i64
                                        ; -- End function
	.set s_mul_i64.num_vgpr, 0
	.set s_mul_i64.num_agpr, 0
	.set s_mul_i64.numbered_sgpr, 6
	.set s_mul_i64.num_named_barrier, 0
	.set s_mul_i64.private_seg_size, 0
	.set s_mul_i64.uses_vcc, 0
	.set s_mul_i64.uses_flat_scratch, 0
	.set s_mul_i64.has_dyn_sized_stack, 0
	.set s_mul_i64.has_recursion, 0
	.set s_mul_i64.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 28
; TotalNumSgprs: 10
; NumVgprs: 2
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 1
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 10
; NumVGPRsForWavesPerEU: 2
; Occupancy: 10
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 0
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.section	.AMDGPU.config,"",@progbits
	.long	45096
	.long	128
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
	s_mul_i32 s10, s0, s6
	s_mul_i32 s12, s1, s5
	s_mul_hi_u32 s11, s0, s6
	s_mul_hi_u32 s13, s1, s5
	s_add_u32 s10, s12, s10
	s_addc_u32 s11, s13, s11
	s_mul_i32 s12, s2, s4
	s_mul_hi_u32 s13, s2, s4
	s_add_u32 s10, s12, s10
	s_mul_hi_u32 s9, s0, s4
	s_addc_u32 s11, s13, s11
	s_mul_i32 s12, s0, s5
	s_mul_hi_u32 s13, s0, s5
	s_add_u32 s9, s12, s9
	s_addc_u32 s10, s13, s10
	s_mul_i32 s13, s1, s4
	s_cselect_b32 s12, 1, 0
	s_mul_hi_u32 s14, s1, s4
	s_add_u32 s9, s13, s9
	s_mul_i32 s8, s0, s4
	s_addc_u32 s10, s14, s10
	s_mul_i32 s0, s0, s7
	s_addc_u32 s0, s11, s0
	s_mul_i32 s1, s1, s6
	s_cmp_lg_u32 s12, 0
	s_addc_u32 s0, s0, s1
	s_mul_i32 s2, s2, s5
	s_add_u32 s0, s2, s0
	s_mul_i32 s3, s3, s4
	s_add_u32 s3, s3, s0
	s_mov_b32 s0, s8
	s_mov_b32 s1, s9
	s_mov_b32 s2, s10
	; return to shader part epilog
.Lfunc_end1:
	.size	s_mul_i128, .Lfunc_end1-s_mul_i128
                                        ; -- End function
	.set s_mul_i128.num_vgpr, 0
	.set s_mul_i128.num_agpr, 0
	.set s_mul_i128.numbered_sgpr, 15
	.set s_mul_i128.num_named_barrier, 0
	.set s_mul_i128.private_seg_size, 0
	.set s_mul_i128.uses_vcc, 0
	.set s_mul_i128.uses_flat_scratch, 0
	.set s_mul_i128.has_dyn_sized_stack, 0
	.set s_mul_i128.has_recursion, 0
	.set s_mul_i128.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 132
; TotalNumSgprs: 19
; NumVgprs: 2
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 2
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 19
; NumVGPRsForWavesPerEU: 2
; Occupancy: 10
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 0
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.section	.AMDGPU.config,"",@progbits
	.long	45096
	.long	320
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
	s_mul_i32 s18, s16, s10
	s_mul_i32 s20, s1, s9
	s_mul_hi_u32 s19, s16, s10
	s_mul_hi_u32 s21, s1, s9
	s_add_u32 s18, s20, s18
	s_addc_u32 s19, s21, s19
	s_mul_i32 s21, s2, s8
	s_cselect_b32 s20, 1, 0
	s_mul_hi_u32 s22, s2, s8
	s_add_u32 s18, s21, s18
	s_mul_hi_u32 s17, s16, s8
	s_addc_u32 s19, s22, s19
	s_mul_i32 s22, s16, s9
	s_cselect_b32 s21, 1, 0
	s_mul_hi_u32 s23, s16, s9
	s_add_u32 s17, s22, s17
	s_addc_u32 s18, s23, s18
	s_mul_i32 s23, s1, s8
	s_cselect_b32 s22, 1, 0
	s_mul_hi_u32 s24, s1, s8
	s_add_u32 s17, s23, s17
	s_addc_u32 s18, s24, s18
	s_mul_i32 s24, s16, s12
	s_mul_i32 s26, s1, s11
	s_cselect_b32 s23, 1, 0
	s_mul_hi_u32 s25, s16, s12
	s_mul_hi_u32 s27, s1, s11
	s_add_u32 s24, s26, s24
	s_addc_u32 s25, s27, s25
	s_mul_i32 s27, s2, s10
	s_cselect_b32 s26, 1, 0
	s_mul_hi_u32 s28, s2, s10
	s_add_u32 s24, s27, s24
	s_addc_u32 s25, s28, s25
	s_mul_i32 s28, s3, s9
	s_cselect_b32 s27, 1, 0
	s_mul_hi_u32 s29, s3, s9
	s_add_u32 s24, s28, s24
	s_addc_u32 s25, s29, s25
	s_mul_i32 s29, s4, s8
	s_cselect_b32 s28, 1, 0
	s_mul_hi_u32 s30, s4, s8
	s_add_u32 s24, s29, s24
	s_addc_u32 s25, s30, s25
	s_mul_i32 s30, s16, s11
	s_cselect_b32 s29, 1, 0
	s_mul_hi_u32 s31, s16, s11
	s_add_u32 s19, s30, s19
	s_addc_u32 s24, s31, s24
	s_mul_i32 s31, s1, s10
	s_cselect_b32 s30, 1, 0
	s_mul_hi_u32 s33, s1, s10
	s_add_u32 s19, s31, s19
	s_addc_u32 s24, s33, s24
	s_mul_i32 s33, s2, s9
	s_cselect_b32 s31, 1, 0
	s_mul_hi_u32 s34, s2, s9
	s_add_u32 s19, s33, s19
	s_addc_u32 s24, s34, s24
	s_mul_i32 s34, s3, s8
	s_cselect_b32 s33, 1, 0
	s_mul_hi_u32 s35, s3, s8
	s_add_u32 s19, s34, s19
	s_addc_u32 s24, s35, s24
	s_cselect_b32 s34, 1, 0
	s_cmp_lg_u32 s23, 0
	s_addc_u32 s19, s22, s19
	s_cselect_b32 s22, 1, 0
	s_cmp_lg_u32 s21, 0
	s_addc_u32 s20, s20, 0
	s_cmp_lg_u32 s22, 0
	s_addc_u32 s20, s20, s24
	s_mul_i32 s22, s16, s14
	s_mul_i32 s24, s1, s13
	s_cselect_b32 s21, 1, 0
	s_mul_hi_u32 s23, s16, s14
	s_mul_hi_u32 s35, s1, s13
	s_add_u32 s22, s24, s22
	s_addc_u32 s23, s35, s23
	s_mul_i32 s24, s2, s12
	s_mul_hi_u32 s35, s2, s12
	s_add_u32 s22, s24, s22
	s_addc_u32 s23, s35, s23
	s_mul_i32 s24, s3, s11
	s_mul_hi_u32 s35, s3, s11
	s_add_u32 s22, s24, s22
	s_addc_u32 s23, s35, s23
	s_mul_i32 s24, s4, s10
	s_mul_hi_u32 s35, s4, s10
	s_add_u32 s22, s24, s22
	s_addc_u32 s23, s35, s23
	s_mul_i32 s24, s5, s9
	s_mul_hi_u32 s35, s5, s9
	s_add_u32 s22, s24, s22
	s_addc_u32 s23, s35, s23
	s_mul_i32 s24, s6, s8
	s_mul_hi_u32 s35, s6, s8
	s_add_u32 s22, s24, s22
	s_addc_u32 s23, s35, s23
	s_mul_i32 s24, s16, s13
	s_mul_hi_u32 s35, s16, s13
	s_add_u32 s24, s24, s25
	s_addc_u32 s22, s35, s22
	s_mul_i32 s35, s1, s12
	s_cselect_b32 s25, 1, 0
	s_mul_hi_u32 s36, s1, s12
	s_add_u32 s24, s35, s24
	s_addc_u32 s22, s36, s22
	s_mul_i32 s36, s2, s11
	s_cselect_b32 s35, 1, 0
	s_mul_hi_u32 s37, s2, s11
	s_add_u32 s24, s36, s24
	s_addc_u32 s22, s37, s22
	s_mul_i32 s37, s3, s10
	s_cselect_b32 s36, 1, 0
	s_mul_hi_u32 s38, s3, s10
	s_add_u32 s24, s37, s24
	s_addc_u32 s22, s38, s22
	s_mul_i32 s38, s4, s9
	s_cselect_b32 s37, 1, 0
	s_mul_hi_u32 s39, s4, s9
	s_add_u32 s24, s38, s24
	s_addc_u32 s22, s39, s22
	s_mul_i32 s39, s5, s8
	s_cselect_b32 s38, 1, 0
	s_mul_hi_u32 s40, s5, s8
	s_add_u32 s24, s39, s24
	s_addc_u32 s22, s40, s22
	s_cselect_b32 s39, 1, 0
	s_cmp_lg_u32 s31, 0
	s_addc_u32 s30, s30, 0
	s_cmp_lg_u32 s33, 0
	s_addc_u32 s30, s30, 0
	s_cmp_lg_u32 s34, 0
	s_addc_u32 s30, s30, 0
	s_cmp_lg_u32 s21, 0
	s_addc_u32 s21, s30, s24
	s_cselect_b32 s24, 1, 0
	s_cmp_lg_u32 s27, 0
	s_addc_u32 s26, s26, 0
	s_cmp_lg_u32 s28, 0
	s_addc_u32 s26, s26, 0
	s_cmp_lg_u32 s29, 0
	s_addc_u32 s26, s26, 0
	s_cmp_lg_u32 s24, 0
	s_addc_u32 s22, s26, s22
	s_mul_i32 s16, s16, s15
	s_addc_u32 s15, s23, s16
	s_mul_i32 s1, s1, s14
	s_cmp_lg_u32 s39, 0
	s_addc_u32 s1, s15, s1
	s_mul_i32 s2, s2, s13
	s_cmp_lg_u32 s38, 0
	s_addc_u32 s1, s1, s2
	s_mul_i32 s3, s3, s12
	s_cmp_lg_u32 s37, 0
	s_addc_u32 s1, s1, s3
	s_mul_i32 s4, s4, s11
	s_cmp_lg_u32 s36, 0
	s_addc_u32 s1, s1, s4
	s_mul_i32 s5, s5, s10
	s_cmp_lg_u32 s35, 0
	s_addc_u32 s1, s1, s5
	s_mul_i32 s6, s6, s9
	s_cmp_lg_u32 s25, 0
	s_addc_u32 s1, s1, s6
	s_mul_i32 s7, s7, s8
	s_mul_i32 s0, s0, s8
	s_add_u32 s7, s7, s1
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
	.set s_mul_i256.num_vgpr, 0
	.set s_mul_i256.num_agpr, 0
	.set s_mul_i256.numbered_sgpr, 41
	.set s_mul_i256.num_named_barrier, 0
	.set s_mul_i256.private_seg_size, 0
	.set s_mul_i256.uses_vcc, 0
	.set s_mul_i256.uses_flat_scratch, 0
	.set s_mul_i256.has_dyn_sized_stack, 0
	.set s_mul_i256.has_recursion, 0
	.set s_mul_i256.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 704
; TotalNumSgprs: 45
; NumVgprs: 2
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 5
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 45
; NumVGPRsForWavesPerEU: 2
; Occupancy: 10
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 0
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 0
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 0
	.set amdgpu.max_num_named_barrier, 0
	.section	.AMDGPU.csdata,"",@progbits
	.section	".note.GNU-stack","",@progbits
	.amd_amdgpu_isa "amdgcn----gfx900"
