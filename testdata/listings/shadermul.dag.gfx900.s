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
	s_mul_i32 s3, s0, s3
	s_mul_hi_u32 s4, s0, s2
	s_add_i32 s3, s4, s3
	s_mul_i32 s1, s1, s2
	s_add_i32 s1, s3, s1
	s_mul_i32 s0, s0, s2
	; return to shader part epilog
.Lfunc_end0:
	.size	s_mul_i64, .Lfunc_end0-s_mul_i64
                                        ; -- End function
	.set s_mul_i64.num_vgpr, 0
	.set s_mul_i64.num_agpr, 0
	.set s_mul_i64.numbered_sgpr, 5
	.set s_mul_i64.num_named_barrier, 0
	.set s_mul_i64.private_seg_size, 0
	.set s_mul_i64.uses_vcc, 0
	.set s_mul_i64.uses_flat_scratch, 0
	.set s_mul_i64.has_dyn_sized_stack, 0
	.set s_mul_i64.has_recursion, 0
	.set s_mul_i64.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 24
; TotalNumSgprs: 9
; NumVgprs: 2
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 1
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 9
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
	s_mul_i32 s3, s4, s3
	s_mul_hi_u32 s8, s4, s2
	s_add_i32 s3, s8, s3
	s_mul_i32 s8, s5, s2
	s_add_i32 s3, s3, s8
	s_mul_i32 s8, s6, s1
	s_mul_hi_u32 s9, s6, s0
	s_add_i32 s8, s9, s8
	s_mul_i32 s7, s7, s0
	s_mul_i32 s2, s4, s2
	s_add_i32 s8, s8, s7
	s_mul_i32 s6, s6, s0
	s_add_u32 s2, s6, s2
	s_addc_u32 s3, s8, s3
	s_mul_i32 s10, s1, s4
	s_mul_hi_u32 s11, s0, s4
	s_mul_hi_u32 s9, s1, s4
	s_add_u32 s10, s10, s11
	s_mul_i32 s7, s0, s5
	s_addc_u32 s9, s9, 0
	s_mul_hi_u32 s8, s0, s5
	s_add_u32 s7, s7, s10
	s_addc_u32 s8, s8, 0
	s_add_u32 s8, s9, s8
	s_addc_u32 s9, 0, 0
	s_mul_hi_u32 s10, s1, s5
	s_mul_i32 s1, s1, s5
	s_add_u32 s1, s1, s8
	s_mov_b32 s6, 0
	s_addc_u32 s5, s10, s9
	s_add_u32 s2, s1, s2
	s_mul_i32 s0, s0, s4
	s_mov_b32 s1, s6
	s_addc_u32 s3, s5, s3
	s_or_b64 s[0:1], s[0:1], s[6:7]
	; return to shader part epilog
.Lfunc_end1:
	.size	s_mul_i128, .Lfunc_end1-s_mul_i128
                                        ; -- End function
	.set s_mul_i128.num_vgpr, 0
	.set s_mul_i128.num_agpr, 0
	.set s_mul_i128.numbered_sgpr, 12
	.set s_mul_i128.num_named_barrier, 0
	.set s_mul_i128.private_seg_size, 0
	.set s_mul_i128.uses_vcc, 0
	.set s_mul_i128.uses_flat_scratch, 0
	.set s_mul_i128.has_dyn_sized_stack, 0
	.set s_mul_i128.has_recursion, 0
	.set s_mul_i128.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 140
; TotalNumSgprs: 16
; NumVgprs: 2
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 1
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 16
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
	s_mul_i32 s19, s3, s8
	s_mul_hi_u32 s21, s2, s8
	s_mul_hi_u32 s18, s3, s8
	s_add_u32 s19, s19, s21
	s_mul_i32 s17, s2, s9
	s_addc_u32 s22, s18, 0
	s_mul_hi_u32 s16, s2, s9
	s_mov_b32 s20, 0
	s_add_u32 s21, s17, s19
	s_addc_u32 s23, s16, 0
	s_mul_i32 s16, s2, s8
	s_mov_b32 s17, s20
	s_or_b64 s[18:19], s[16:17], s[20:21]
	s_mul_i32 s24, s1, s8
	s_mul_hi_u32 s25, s0, s8
	s_mul_hi_u32 s21, s1, s8
	s_add_u32 s24, s24, s25
	s_mul_i32 s16, s0, s9
	s_addc_u32 s21, s21, 0
	s_mul_hi_u32 s17, s0, s9
	s_add_u32 s16, s16, s24
	s_addc_u32 s17, s17, 0
	s_add_u32 s17, s21, s17
	s_addc_u32 s21, 0, 0
	s_mul_i32 s25, s1, s9
	s_mul_hi_u32 s24, s1, s9
	s_add_u32 s17, s25, s17
	s_addc_u32 s21, s24, s21
	s_add_u32 s22, s22, s23
	s_addc_u32 s23, 0, 0
	s_mul_i32 s25, s3, s9
	s_mul_hi_u32 s24, s3, s9
	s_add_u32 s22, s25, s22
	s_addc_u32 s23, s24, s23
	s_add_u32 s17, s18, s17
	s_addc_u32 s24, s19, s21
	s_addc_u32 s22, s22, 0
	s_addc_u32 s23, s23, 0
	s_mul_i32 s25, s1, s10
	s_mul_hi_u32 s26, s0, s10
	s_mul_hi_u32 s21, s1, s10
	s_add_u32 s25, s25, s26
	s_mul_i32 s19, s0, s11
	s_addc_u32 s26, s21, 0
	s_mul_hi_u32 s18, s0, s11
	s_add_u32 s21, s19, s25
	s_addc_u32 s25, s18, 0
	s_mul_i32 s18, s0, s10
	s_mov_b32 s19, s20
	s_or_b64 s[18:19], s[18:19], s[20:21]
	s_add_u32 s21, s26, s25
	s_addc_u32 s25, 0, 0
	s_mul_i32 s27, s1, s11
	s_mul_hi_u32 s26, s1, s11
	s_add_u32 s21, s27, s21
	s_addc_u32 s25, s26, s25
	s_add_u32 s17, s18, s17
	s_addc_u32 s18, s19, s24
	s_addc_u32 s19, s21, 0
	s_addc_u32 s21, s25, 0
	s_add_u32 s19, s22, s19
	s_addc_u32 s24, s23, s21
	s_addc_u32 s25, 0, 0
	s_addc_u32 s26, 0, 0
	s_mul_i32 s27, s3, s10
	s_mul_hi_u32 s28, s2, s10
	s_mul_hi_u32 s23, s3, s10
	s_add_u32 s27, s27, s28
	s_mul_i32 s21, s2, s11
	s_addc_u32 s28, s23, 0
	s_mul_hi_u32 s22, s2, s11
	s_add_u32 s21, s21, s27
	s_addc_u32 s27, s22, 0
	s_mul_i32 s22, s2, s10
	s_mov_b32 s23, s20
	s_or_b64 s[22:23], s[22:23], s[20:21]
	s_add_u32 s21, s28, s27
	s_addc_u32 s27, 0, 0
	s_mul_i32 s29, s3, s11
	s_mul_hi_u32 s28, s3, s11
	s_add_u32 s21, s29, s21
	s_addc_u32 s27, s28, s27
	s_add_u32 s19, s22, s19
	s_addc_u32 s22, s23, s24
	s_addc_u32 s23, s21, s25
	s_mul_i32 s11, s4, s11
	s_mul_hi_u32 s21, s4, s10
	s_addc_u32 s24, s27, s26
	s_add_i32 s11, s21, s11
	s_mul_i32 s21, s5, s10
	s_add_i32 s11, s11, s21
	s_mul_i32 s21, s6, s9
	s_mul_hi_u32 s25, s6, s8
	s_add_i32 s21, s25, s21
	s_mul_i32 s7, s7, s8
	s_mul_i32 s10, s4, s10
	s_add_i32 s21, s21, s7
	s_mul_i32 s6, s6, s8
	s_add_u32 s6, s6, s10
	s_addc_u32 s7, s21, s11
	s_mul_i32 s25, s9, s4
	s_mul_hi_u32 s26, s8, s4
	s_mul_hi_u32 s21, s9, s4
	s_add_u32 s25, s25, s26
	s_mul_i32 s11, s8, s5
	s_addc_u32 s26, s21, 0
	s_mul_hi_u32 s10, s8, s5
	s_add_u32 s21, s11, s25
	s_addc_u32 s10, s10, 0
	s_add_u32 s10, s26, s10
	s_addc_u32 s11, 0, 0
	s_mul_hi_u32 s25, s9, s5
	s_mul_i32 s9, s9, s5
	s_add_u32 s5, s9, s10
	s_addc_u32 s9, s25, s11
	s_add_u32 s6, s5, s6
	s_addc_u32 s7, s9, s7
	s_mul_i32 s5, s0, s15
	s_mul_hi_u32 s9, s0, s14
	s_mul_i32 s10, s2, s13
	s_mul_hi_u32 s11, s2, s12
	s_add_i32 s5, s9, s5
	s_mul_i32 s9, s1, s14
	s_add_i32 s10, s11, s10
	s_mul_i32 s3, s3, s12
	s_add_i32 s5, s5, s9
	s_mul_i32 s9, s0, s14
	s_add_i32 s10, s10, s3
	s_mul_i32 s2, s2, s12
	s_add_u32 s2, s2, s9
	s_addc_u32 s3, s10, s5
	s_mul_i32 s11, s13, s0
	s_mul_hi_u32 s14, s12, s0
	s_mul_hi_u32 s10, s13, s0
	s_add_u32 s11, s11, s14
	s_mul_i32 s9, s12, s1
	s_addc_u32 s10, s10, 0
	s_mul_hi_u32 s5, s12, s1
	s_add_u32 s9, s9, s11
	s_addc_u32 s5, s5, 0
	s_add_u32 s5, s10, s5
	s_addc_u32 s10, 0, 0
	s_mul_hi_u32 s11, s13, s1
	s_mul_i32 s13, s13, s1
	s_add_u32 s1, s13, s5
	s_addc_u32 s5, s11, s10
	s_add_u32 s1, s1, s2
	s_addc_u32 s10, s5, s3
	s_mul_i32 s2, s8, s4
	s_mov_b32 s3, s20
	s_or_b64 s[2:3], s[2:3], s[20:21]
	s_mov_b32 s21, s9
	s_mul_i32 s4, s12, s0
	s_mov_b32 s5, s20
	s_or_b64 s[4:5], s[4:5], s[20:21]
	s_add_u32 s2, s4, s2
	s_addc_u32 s3, s5, s3
	s_addc_u32 s1, s1, s6
	s_addc_u32 s7, s10, s7
	s_add_u32 s4, s19, s2
	s_addc_u32 s5, s22, s3
	s_addc_u32 s6, s23, s1
	s_addc_u32 s7, s24, s7
	s_mul_i32 s0, s0, s8
	s_mov_b32 s1, s16
	s_mov_b32 s2, s17
	s_mov_b32 s3, s18
	; return to shader part epilog
.Lfunc_end2:
	.size	s_mul_i256, .Lfunc_end2-s_mul_i256
                                        ; -- End function
	.set s_mul_i256.num_vgpr, 0
	.set s_mul_i256.num_agpr, 0
	.set s_mul_i256.numbered_sgpr, 30
	.set s_mul_i256.num_named_barrier, 0
	.set s_mul_i256.private_seg_size, 0
	.set s_mul_i256.uses_vcc, 0
	.set s_mul_i256.uses_flat_scratch, 0
	.set s_mul_i256.has_dyn_sized_stack, 0
	.set s_mul_i256.has_recursion, 0
	.set s_mul_i256.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 668
; TotalNumSgprs: 34
; NumVgprs: 2
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 4
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 34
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
