	.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
	.amdhsa_code_object_version 6
	.text
	.protected	add3                    ; -- Begin function add3
	.globl	add3
	.p2align	8
	.type	add3,@function
add3:                                   ; @add3
; %bb.0:
	s_load_dwordx4 s[0:3], s[4:5], 0x8
	v_lshlrev_b32_e32 v6, 4, v0
	s_waitcnt lgkmcnt(0)
	s_clause 0x1
	global_load_dwordx3 v[0:2], v6, s[0:1]
	global_load_dwordx3 v[3:5], v6, s[2:3]
	s_waitcnt vmcnt(0)
	v_add_co_u32 v0, s0, v0, v3
	v_cndmask_b32_e64 v3, 0, 1, s0
	s_load_dwordx2 s[0:1], s[4:5], 0x0
	v_add_co_u32 v1, s2, v3, v1
	v_add_co_ci_u32_e64 v3, null, 0, 0, s2
	v_add_co_u32 v1, vcc_lo, v1, v4
	v_add_co_ci_u32_e64 v3, null, 0, v3, vcc_lo
	v_add3_u32 v2, v2, v3, v5
	s_waitcnt lgkmcnt(0)
	global_store_dwordx3 v6, v[0:2], s[0:1]
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel add3
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 24
		.amdhsa_user_sgpr_count 6
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_wavefront_size32 1
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 7
		.amdhsa_next_free_sgpr 6
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_flat_scratch 0
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_workgroup_processor_mode 1
		.amdhsa_memory_ordered 1
		.amdhsa_forward_progress 1
		.amdhsa_shared_vgpr_count 0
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
	.size	add3, .Lfunc_end0-add3
                                        ; -- End function
	.set add3.num_vgpr, 7
	.set add3.num_agpr, 0
	.set add3.numbered_sgpr, 6
	.set add3.num_named_barrier, 0
	.set add3.private_seg_size, 0
	.set add3.uses_vcc, 1
	.set add3.uses_flat_scratch, 0
	.set add3.has_dyn_sized_stack, 0
	.set add3.has_recursion, 0
	.set add3.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 120
; TotalNumSgprs: 8
; NumVgprs: 7
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 0
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 8
; NumVGPRsForWavesPerEU: 7
; Occupancy: 16
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 6
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.text
	.protected	__clang_ocl_kern_imp_add3 ; -- Begin function __clang_ocl_kern_imp_add3
	.globl	__clang_ocl_kern_imp_add3
	.p2align	2
	.type	__clang_ocl_kern_imp_add3,@function
__clang_ocl_kern_imp_add3:              ; @__clang_ocl_kern_imp_add3
; %bb.0:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_and_b32_e32 v6, 0x3ff, v31
	v_lshlrev_b32_e32 v8, 4, v6
	v_add_co_u32 v2, vcc_lo, v2, v8
	v_add_co_ci_u32_e64 v3, null, 0, v3, vcc_lo
	v_add_co_u32 v6, vcc_lo, v4, v8
	v_add_co_ci_u32_e64 v7, null, 0, v5, vcc_lo
	global_load_dwordx3 v[2:4], v[2:3], off
	global_load_dwordx3 v[5:7], v[6:7], off
	s_waitcnt vmcnt(0)
	v_add_co_u32 v2, s4, v2, v5
	v_cndmask_b32_e64 v5, 0, 1, s4
	v_add_co_u32 v3, s4, v5, v3
	v_add_co_ci_u32_e64 v5, null, 0, 0, s4
	v_add_co_u32 v3, vcc_lo, v3, v6
	v_add_co_ci_u32_e64 v5, null, 0, v5, vcc_lo
	v_add_co_u32 v0, vcc_lo, v0, v8
	v_add_co_ci_u32_e64 v1, null, 0, v1, vcc_lo
	v_add3_u32 v4, v4, v5, v7
	global_store_dwordx3 v[0:1], v[2:4], off
	s_setpc_b64 s[30:31]
.Lfunc_end1:
	.size	__clang_ocl_kern_imp_add3, .Lfunc_end1-__clang_ocl_kern_imp_add3
                                        ; -- End function
	.set __clang_ocl_kern_imp_add3.num_vgpr, 32
	.set __clang_ocl_kern_imp_add3.num_agpr, 0
	.set __clang_ocl_kern_imp_add3.numbered_sgpr, 32
	.set __clang_ocl_kern_imp_add3.num_named_barrier, 0
	.set __clang_ocl_kern_imp_add3.private_seg_size, 0
	.set __clang_ocl_kern_imp_add3.uses_vcc, 1
	.set __clang_ocl_kern_imp_add3.uses_flat_scratch, 0
	.set __clang_ocl_kern_imp_add3.has_dyn_sized_stack, 0
	.set __clang_ocl_kern_imp_add3.has_recursion, 0
	.set __clang_ocl_kern_imp_add3.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Function info:
; codeLenInByte = 152
; TotalNumSgprs: 34
; NumVgprs: 32
; ScratchSize: 0
; MemoryBound: 0
	.text
	.p2alignl 6, 3214868480
	.fill 48, 4, 3214868480
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 32
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 32
	.set amdgpu.max_num_named_barrier, 0
	.text
	.section	".note.GNU-stack","",@progbits
	.addrsig
	.amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - .actual_access:  write_only
        .address_space:  global
        .is_restrict:    true
        .offset:         0
        .size:           8
        .type_name:      'uint*'
        .value_kind:     global_buffer
      - .address_space:  global
        .is_const:       true
        .offset:         8
        .size:           8
        .type_name:      'uint*'
        .value_kind:     global_buffer
      - .address_space:  global
        .is_const:       true
        .offset:         16
        .size:           8
        .type_name:      'uint*'
        .value_kind:     global_buffer
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 24
    .language:       OpenCL C
    .language_version:
      - 1
      - 2
    .max_flat_workgroup_size: 256
    .name:           add3
    .private_segment_fixed_size: 0
    .sgpr_count:     8
    .sgpr_spill_count: 0
    .symbol:         add3.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     7
    .vgpr_spill_count: 0
    .wavefront_size: 32
    .workgroup_processor_mode: 1
amdhsa.target:   amdgcn-amd-amdhsa--gfx1030
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
