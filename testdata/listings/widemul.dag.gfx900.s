	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.amdhsa_code_object_version 6
	.text
	.globl	mul_i256                        ; -- Begin function mul_i256
	.p2align	8
	.type	mul_i256,@function
mul_i256:                               ; @mul_i256
; %bb.0:
	s_load_dwordx4 s[16:19], s[8:9], 0x0
	v_mov_b32_e32 v0, 0
	s_waitcnt lgkmcnt(0)
	s_load_dwordx16 s[0:15], s[18:19], 0x0
	s_mov_b32 s18, 0
	s_mov_b32 s21, s18
	s_waitcnt lgkmcnt(0)
	s_mul_i32 s24, s3, s8
	s_mul_hi_u32 s25, s2, s8
	s_mul_hi_u32 s23, s3, s8
	s_add_u32 s24, s24, s25
	s_mul_i32 s19, s2, s9
	s_addc_u32 s23, s23, 0
	s_mul_hi_u32 s22, s2, s9
	s_mul_i32 s20, s2, s8
	s_add_u32 s19, s19, s24
	s_addc_u32 s22, s22, 0
	s_or_b64 s[20:21], s[20:21], s[18:19]
	s_mul_i32 s26, s1, s8
	s_mul_hi_u32 s27, s0, s8
	s_mul_hi_u32 s25, s1, s8
	s_add_u32 s26, s26, s27
	s_mul_i32 s24, s0, s9
	s_addc_u32 s25, s25, 0
	s_mul_hi_u32 s19, s0, s9
	s_add_u32 s24, s24, s26
	s_addc_u32 s19, s19, 0
	s_add_u32 s19, s25, s19
	s_addc_u32 s25, 0, 0
	s_mul_i32 s27, s1, s9
	s_mul_hi_u32 s26, s1, s9
	s_add_u32 s19, s27, s19
	s_addc_u32 s25, s26, s25
	s_add_u32 s22, s23, s22
	s_addc_u32 s23, 0, 0
	s_mul_i32 s27, s3, s9
	s_mul_hi_u32 s26, s3, s9
	s_add_u32 s22, s27, s22
	s_addc_u32 s23, s26, s23
	s_add_u32 s26, s20, s19
	s_addc_u32 s25, s21, s25
	s_addc_u32 s22, s22, 0
	s_addc_u32 s23, s23, 0
	s_mul_i32 s27, s1, s10
	s_mul_hi_u32 s28, s0, s10
	s_mul_hi_u32 s21, s1, s10
	s_add_u32 s27, s27, s28
	s_mul_i32 s19, s0, s11
	s_addc_u32 s28, s21, 0
	s_mul_hi_u32 s20, s0, s11
	s_add_u32 s19, s19, s27
	s_addc_u32 s27, s20, 0
	s_mul_i32 s20, s0, s10
	s_mov_b32 s21, s18
	s_or_b64 s[20:21], s[20:21], s[18:19]
	s_add_u32 s19, s28, s27
	s_addc_u32 s27, 0, 0
	s_mul_i32 s29, s1, s11
	s_mul_hi_u32 s28, s1, s11
	s_add_u32 s19, s29, s19
	s_addc_u32 s27, s28, s27
	s_add_u32 s26, s20, s26
	s_addc_u32 s25, s21, s25
	s_addc_u32 s19, s19, 0
	s_addc_u32 s20, s27, 0
	s_add_u32 s22, s22, s19
	s_addc_u32 s23, s23, s20
	s_addc_u32 s27, 0, 0
	s_addc_u32 s28, 0, 0
	s_mul_i32 s29, s3, s10
	s_mul_hi_u32 s30, s2, s10
	s_mul_hi_u32 s21, s3, s10
	s_add_u32 s29, s29, s30
	s_mul_i32 s19, s2, s11
	s_addc_u32 s30, s21, 0
	s_mul_hi_u32 s20, s2, s11
	s_add_u32 s19, s19, s29
	s_addc_u32 s29, s20, 0
	s_mul_i32 s20, s2, s10
	s_mov_b32 s21, s18
	s_or_b64 s[20:21], s[20:21], s[18:19]
	s_add_u32 s19, s30, s29
	s_addc_u32 s29, 0, 0
	s_mul_i32 s31, s3, s11
	s_mul_hi_u32 s30, s3, s11
	s_add_u32 s19, s31, s19
	s_addc_u32 s29, s30, s29
	s_add_u32 s20, s20, s22
	s_addc_u32 s21, s21, s23
	s_addc_u32 s22, s19, s27
	s_mul_i32 s11, s4, s11
	s_mul_hi_u32 s19, s4, s10
	s_addc_u32 s23, s29, s28
	s_add_i32 s11, s19, s11
	s_mul_i32 s19, s5, s10
	s_add_i32 s11, s11, s19
	s_mul_i32 s19, s6, s9
	s_mul_hi_u32 s27, s6, s8
	s_add_i32 s19, s27, s19
	s_mul_i32 s7, s7, s8
	s_mul_i32 s10, s4, s10
	s_add_i32 s19, s19, s7
	s_mul_i32 s6, s6, s8
	s_add_u32 s6, s6, s10
	s_addc_u32 s7, s19, s11
	s_mul_i32 s27, s9, s4
	s_mul_hi_u32 s28, s8, s4
	s_mul_hi_u32 s19, s9, s4
	s_add_u32 s27, s27, s28
	s_mul_i32 s11, s8, s5
	s_addc_u32 s28, s19, 0
	s_mul_hi_u32 s10, s8, s5
	s_add_u32 s19, s11, s27
	s_addc_u32 s10, s10, 0
	s_add_u32 s10, s28, s10
	s_addc_u32 s11, 0, 0
	s_mul_hi_u32 s27, s9, s5
	s_mul_i32 s5, s9, s5
	s_add_u32 s5, s5, s10
	s_addc_u32 s9, s27, s11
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
	s_mul_i32 s1, s13, s1
	s_add_u32 s1, s1, s5
	s_addc_u32 s5, s11, s10
	s_add_u32 s1, s1, s2
	s_addc_u32 s10, s5, s3
	s_mul_i32 s2, s8, s4
	s_mov_b32 s3, s18
	s_or_b64 s[2:3], s[2:3], s[18:19]
	s_mov_b32 s19, s9
	s_mul_i32 s4, s12, s0
	s_mov_b32 s5, s18
	s_or_b64 s[4:5], s[4:5], s[18:19]
	s_add_u32 s2, s4, s2
	s_addc_u32 s3, s5, s3
	s_addc_u32 s1, s1, s6
	s_addc_u32 s4, s10, s7
	s_add_u32 s2, s20, s2
	s_addc_u32 s3, s21, s3
	s_addc_u32 s1, s22, s1
	s_mul_i32 s0, s0, s8
	s_addc_u32 s4, s23, s4
	v_mov_b32_e32 v1, s0
	v_mov_b32_e32 v2, s24
	v_mov_b32_e32 v3, s26
	v_mov_b32_e32 v4, s25
	global_store_dwordx4 v0, v[1:4], s[16:17]
	s_nop 0
	v_mov_b32_e32 v1, s2
	v_mov_b32_e32 v2, s3
	v_mov_b32_e32 v3, s1
	v_mov_b32_e32 v4, s4
	global_store_dwordx4 v0, v[1:4], s[16:17] offset:16
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel mul_i256
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 272
		.amdhsa_user_sgpr_count 14
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_dispatch_ptr 1
		.amdhsa_user_sgpr_queue_ptr 1
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 1
		.amdhsa_user_sgpr_flat_scratch_init 1
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_system_sgpr_workgroup_id_z 1
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 2
		.amdhsa_next_free_vgpr 5
		.amdhsa_next_free_sgpr 32
		.amdhsa_reserve_vcc 0
		.amdhsa_reserve_flat_scratch 0
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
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
	.size	mul_i256, .Lfunc_end0-mul_i256
                                        ; -- End function
	.set mul_i256.num_vgpr, 5
	.set mul_i256.num_agpr, 0
	.set mul_i256.numbered_sgpr, 32
	.set mul_i256.num_named_barrier, 0
	.set mul_i256.private_seg_size, 0
	.set mul_i256.uses_vcc, 0
	.set mul_i256.uses_flat_scratch, 0
	.set mul_i256.has_dyn_sized_stack, 0
	.set mul_i256.has_recursion, 0
	.set mul_i256.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 740
; TotalNumSgprs: 36
; NumVgprs: 5
; ScratchSize: 0
; MemoryBound: 1
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 4
; VGPRBlocks: 1
; NumSGPRsForWavesPerEU: 36
; NumVGPRsForWavesPerEU: 5
; Occupancy: 10
; WaveLimiterHint : 1
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 14
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 1
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 2
	.text
	.globl	umul_wide_i64                   ; -- Begin function umul_wide_i64
	.p2align	8
	.type	umul_wide_i64,@function
umul_wide_i64:                          ; @umul_wide_i64
; %bb.0:
	s_load_dwordx4 s[0:3], s[8:9], 0x0
	v_mov_b32_e32 v4, 0
	s_waitcnt lgkmcnt(0)
	s_load_dwordx4 s[4:7], s[2:3], 0x0
	s_mov_b32 s2, 0
	s_mov_b32 s9, s2
	s_waitcnt lgkmcnt(0)
	s_mul_i32 s12, s5, s6
	s_mul_hi_u32 s13, s4, s6
	s_mul_hi_u32 s10, s4, s7
	s_mul_i32 s3, s4, s7
	s_mul_hi_u32 s11, s5, s6
	s_mul_i32 s8, s4, s6
	s_add_u32 s4, s12, s13
	s_addc_u32 s6, s11, 0
	s_add_u32 s3, s3, s4
	s_addc_u32 s4, s10, 0
	s_or_b64 s[2:3], s[8:9], s[2:3]
	s_add_u32 s4, s6, s4
	s_addc_u32 s6, 0, 0
	s_mul_hi_u32 s8, s5, s7
	s_mul_i32 s5, s5, s7
	s_add_u32 s4, s5, s4
	s_addc_u32 s5, s8, s6
	v_mov_b32_e32 v0, s2
	v_mov_b32_e32 v1, s3
	v_mov_b32_e32 v2, s4
	v_mov_b32_e32 v3, s5
	global_store_dwordx4 v4, v[0:3], s[0:1]
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel umul_wide_i64
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 272
		.amdhsa_user_sgpr_count 14
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_dispatch_ptr 1
		.amdhsa_user_sgpr_queue_ptr 1
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 1
		.amdhsa_user_sgpr_flat_scratch_init 1
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_system_sgpr_workgroup_id_z 1
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 2
		.amdhsa_next_free_vgpr 5
		.amdhsa_next_free_sgpr 14
		.amdhsa_reserve_vcc 0
		.amdhsa_reserve_flat_scratch 0
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.text
.Lfunc_end1:
	.size	umul_wide_i64, .Lfunc_end1-umul_wide_i64
                                        ; -- End function
	.set umul_wide_i64.num_vgpr, 5
	.set umul_wide_i64.num_agpr, 0
	.set umul_wide_i64.numbered_sgpr, 14
	.set umul_wide_i64.num_named_barrier, 0
	.set umul_wide_i64.private_seg_size, 0
	.set umul_wide_i64.uses_vcc, 0
	.set umul_wide_i64.uses_flat_scratch, 0
	.set umul_wide_i64.has_dyn_sized_stack, 0
	.set umul_wide_i64.has_recursion, 0
	.set umul_wide_i64.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 132
; TotalNumSgprs: 18
; NumVgprs: 5
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 2
; VGPRBlocks: 1
; NumSGPRsForWavesPerEU: 18
; NumVGPRsForWavesPerEU: 5
; Occupancy: 10
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 14
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 1
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 2
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 0
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 0
	.set amdgpu.max_num_named_barrier, 0
	.section	.AMDGPU.csdata,"",@progbits
	.section	".note.GNU-stack","",@progbits
	.amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - .address_space:  global
        .name:           out
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  constant
        .name:           in
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .offset:         16
        .size:           4
        .value_kind:     hidden_block_count_x
      - .offset:         20
        .size:           4
        .value_kind:     hidden_block_count_y
      - .offset:         24
        .size:           4
        .value_kind:     hidden_block_count_z
      - .offset:         28
        .size:           2
        .value_kind:     hidden_group_size_x
      - .offset:         30
        .size:           2
        .value_kind:     hidden_group_size_y
      - .offset:         32
        .size:           2
        .value_kind:     hidden_group_size_z
      - .offset:         34
        .size:           2
        .value_kind:     hidden_remainder_x
      - .offset:         36
        .size:           2
        .value_kind:     hidden_remainder_y
      - .offset:         38
        .size:           2
        .value_kind:     hidden_remainder_z
      - .offset:         56
        .size:           8
        .value_kind:     hidden_global_offset_x
      - .offset:         64
        .size:           8
        .value_kind:     hidden_global_offset_y
      - .offset:         72
        .size:           8
        .value_kind:     hidden_global_offset_z
      - .offset:         80
        .size:           2
        .value_kind:     hidden_grid_dims
      - .offset:         96
        .size:           8
        .value_kind:     hidden_hostcall_buffer
      - .offset:         104
        .size:           8
        .value_kind:     hidden_multigrid_sync_arg
      - .offset:         112
        .size:           8
        .value_kind:     hidden_heap_v1
      - .offset:         120
        .size:           8
        .value_kind:     hidden_default_queue
      - .offset:         128
        .size:           8
        .value_kind:     hidden_completion_action
      - .offset:         216
        .size:           8
        .value_kind:     hidden_queue_ptr
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 272
    .max_flat_workgroup_size: 1024
    .name:           mul_i256
    .private_segment_fixed_size: 0
    .sgpr_count:     36
    .sgpr_spill_count: 0
    .symbol:         mul_i256.kd
    .uses_dynamic_stack: false
    .vgpr_count:     5
    .vgpr_spill_count: 0
    .wavefront_size: 64
  - .args:
      - .address_space:  global
        .name:           out
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  constant
        .name:           in
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .offset:         16
        .size:           4
        .value_kind:     hidden_block_count_x
      - .offset:         20
        .size:           4
        .value_kind:     hidden_block_count_y
      - .offset:         24
        .size:           4
        .value_kind:     hidden_block_count_z
      - .offset:         28
        .size:           2
        .value_kind:     hidden_group_size_x
      - .offset:         30
        .size:           2
        .value_kind:     hidden_group_size_y
      - .offset:         32
        .size:           2
        .value_kind:     hidden_group_size_z
      - .offset:         34
        .size:           2
        .value_kind:     hidden_remainder_x
      - .offset:         36
        .size:           2
        .value_kind:     hidden_remainder_y
      - .offset:         38
        .size:           2
        .value_kind:     hidden_remainder_z
      - .offset:         56
        .size:           8
        .value_kind:     hidden_global_offset_x
      - .offset:         64
        .size:           8
        .value_kind:     hidden_global_offset_y
      - .offset:         72
        .size:           8
        .value_kind:     hidden_global_offset_z
      - .offset:         80
        .size:           2
        .value_kind:     hidden_grid_dims
      - .offset:         96
        .size:           8
        .value_kind:     hidden_hostcall_buffer
      - .offset:         104
        .size:           8
        .value_kind:     hidden_multigrid_sync_arg
      - .offset:         112
        .size:           8
        .value_kind:     hidden_heap_v1
      - .offset:         120
        .size:           8
        .value_kind:     hidden_default_queue
      - .offset:         128
        .size:           8
        .value_kind:     hidden_completion_action
      - .offset:         216
        .size:           8
        .value_kind:     hidden_queue_ptr
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 272
    .max_flat_workgroup_size: 1024
    .name:           umul_wide_i64
    .private_segment_fixed_size: 0
    .sgpr_count:     18
    .sgpr_spill_count: 0
    .symbol:         umul_wide_i64.kd
    .uses_dynamic_stack: false
    .vgpr_count:     5
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx900
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
