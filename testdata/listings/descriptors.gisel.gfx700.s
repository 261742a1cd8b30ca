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
	.globl	load_1d                         ; -- Begin function load_1d
	.p2align	8
	.type	load_1d,@function
load_1d:                                ; @load_1d
; %bb.0:
	s_mov_b32 s0, s2
	s_mov_b32 s1, s3
	s_mov_b32 s2, s4
	s_mov_b32 s3, s5
	s_mov_b32 s4, s6
	s_mov_b32 s5, s7
	s_mov_b32 s6, s8
	s_mov_b32 s7, s9
	image_load v[0:3], v0, s[0:7] dmask:0xf unorm
	s_waitcnt vmcnt(0)
	; return to shader part epilog
.Lfunc_end0:
	.size	load_1d, .Lfunc_end0-load_1d
                                        ; -- End function
	.set load_1d.num_vgpr, 4
	.set load_1d.num_agpr, 0
	.set load_1d.numbered_sgpr, 10
	.set load_1d.num_named_barrier, 0
	.set load_1d.private_seg_size, 0
	.set load_1d.uses_vcc, 0
	.set load_1d.uses_flat_scratch, 0
	.set load_1d.has_dyn_sized_stack, 0
	.set load_1d.has_recursion, 0
	.set load_1d.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 44
; TotalNumSgprs: 10
; NumVgprs: 4
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 1
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 10
; NumVGPRsForWavesPerEU: 4
; Occupancy: 10
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 2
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
	.long	3
	.long	165584
	.long	3
	.long	4
	.long	0
	.long	8
	.long	0
	.text
	.globl	load_2d_after_pointer           ; -- Begin function load_2d_after_pointer
	.p2align	8
	.type	load_2d_after_pointer,@function
load_2d_after_pointer:                  ; @load_2d_after_pointer
; %bb.0:
	image_load v[0:3], v[0:1], s[4:11] dmask:0xf unorm
	s_load_dwordx4 s[0:3], s[2:3], 0x0
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_mul_f32_e32 v0, s0, v0
	v_mul_f32_e32 v1, s1, v1
	v_mul_f32_e32 v2, s2, v2
	v_mul_f32_e32 v3, s3, v3
	; return to shader part epilog
.Lfunc_end1:
	.size	load_2d_after_pointer, .Lfunc_end1-load_2d_after_pointer
                                        ; -- End function
	.set load_2d_after_pointer.num_vgpr, 4
	.set load_2d_after_pointer.num_agpr, 0
	.set load_2d_after_pointer.numbered_sgpr, 12
	.set load_2d_after_pointer.num_named_barrier, 0
	.set load_2d_after_pointer.private_seg_size, 0
	.set load_2d_after_pointer.uses_vcc, 0
	.set load_2d_after_pointer.uses_flat_scratch, 0
	.set load_2d_after_pointer.has_dyn_sized_stack, 0
	.set load_2d_after_pointer.has_recursion, 0
	.set load_2d_after_pointer.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 32
; TotalNumSgprs: 12
; NumVgprs: 4
; ScratchSize: 0
; MemoryBound: 1
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 1
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 12
; NumVGPRsForWavesPerEU: 4
; Occupancy: 10
; WaveLimiterHint : 1
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 2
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
	.long	3
	.long	165584
	.long	3
	.long	4
	.long	0
	.long	8
	.long	0
	.text
	.globl	sample_2d                       ; -- Begin function sample_2d
	.p2align	8
	.type	sample_2d,@function
sample_2d:                              ; @sample_2d
; %bb.0:
	s_mov_b64 s[16:17], exec
	s_mov_b32 s0, s3
	s_mov_b32 s1, s4
	s_mov_b32 s2, s5
	s_mov_b32 s3, s6
	s_mov_b32 s4, s7
	s_mov_b32 s5, s8
	s_mov_b32 s6, s9
	s_mov_b32 s7, s10
	s_mov_b32 s8, s11
	s_mov_b32 s9, s12
	s_mov_b32 s10, s13
	s_mov_b32 s11, s14
	s_wqm_b64 exec, exec
	s_and_b64 exec, exec, s[16:17]
	image_sample v[0:3], v[0:1], s[0:7], s[8:11] dmask:0xf
	s_waitcnt vmcnt(0)
	; return to shader part epilog
.Lfunc_end2:
	.size	sample_2d, .Lfunc_end2-sample_2d
                                        ; -- End function
	.set sample_2d.num_vgpr, 4
	.set sample_2d.num_agpr, 0
	.set sample_2d.numbered_sgpr, 18
	.set sample_2d.num_named_barrier, 0
	.set sample_2d.private_seg_size, 0
	.set sample_2d.uses_vcc, 0
	.set sample_2d.uses_flat_scratch, 0
	.set sample_2d.has_dyn_sized_stack, 0
	.set sample_2d.has_recursion, 0
	.set sample_2d.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 72
; TotalNumSgprs: 18
; NumVgprs: 4
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 2
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 18
; NumVGPRsForWavesPerEU: 4
; Occupancy: 10
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 2
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.section	.AMDGPU.config,"",@progbits
	.long	45096
	.long	129
	.long	165608
	.long	0
	.long	45100
	.long	0
	.long	165580
	.long	3
	.long	165584
	.long	3
	.long	4
	.long	0
	.long	8
	.long	0
	.text
	.globl	copy_2d                         ; -- Begin function copy_2d
	.p2align	8
	.type	copy_2d,@function
copy_2d:                                ; @copy_2d
; %bb.0:
	image_load v[2:5], v[0:1], s[4:11] dmask:0xf unorm
	s_waitcnt vmcnt(0)
	image_store v[2:5], v[0:1], s[12:19] dmask:0xf unorm
	s_endpgm
.Lfunc_end3:
	.size	copy_2d, .Lfunc_end3-copy_2d
                                        ; -- End function
	.set copy_2d.num_vgpr, 6
	.set copy_2d.num_agpr, 0
	.set copy_2d.numbered_sgpr, 20
	.set copy_2d.num_named_barrier, 0
	.set copy_2d.private_seg_size, 0
	.set copy_2d.uses_vcc, 0
	.set copy_2d.uses_flat_scratch, 0
	.set copy_2d.has_dyn_sized_stack, 0
	.set copy_2d.has_recursion, 0
	.set copy_2d.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 24
; TotalNumSgprs: 20
; NumVgprs: 6
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 2
; VGPRBlocks: 1
; NumSGPRsForWavesPerEU: 20
; NumVGPRsForWavesPerEU: 6
; Occupancy: 10
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 2
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.section	.AMDGPU.config,"",@progbits
	.long	47176
	.long	11468864
	.long	47180
	.long	5020
	.long	47200
	.long	0
	.long	4
	.long	0
	.long	8
	.long	0
	.text
	.globl	fma_three_buffers               ; -- Begin function fma_three_buffers
	.p2align	8
	.type	fma_three_buffers,@function
	.amdgpu_hsa_kernel fma_three_buffers
fma_three_buffers:                      ; @fma_three_buffers
	.amd_kernel_code_t
		amd_code_version_major = 1
		amd_code_version_minor = 2
		amd_machine_kind = 1
		amd_machine_version_major = 7
		amd_machine_version_minor = 0
		amd_machine_version_stepping = 0
		kernel_code_entry_byte_offset = 256
		kernel_code_prefetch_byte_size = 0
		granulated_workitem_vgpr_count = 0
		granulated_wavefront_sgpr_count = 1
		priority = 0
		float_mode = 240
		priv = 0
		enable_dx10_clamp = 1
		debug_mode = 0
		enable_ieee_mode = 1
		enable_wgp_mode = 0
		enable_mem_ordered = 0
		enable_fwd_progress = 0
		enable_sgpr_private_segment_wave_byte_offset = 0
		user_sgpr_count = 14
		enable_trap_handler = 0
		enable_sgpr_workgroup_id_x = 1
		enable_sgpr_workgroup_id_y = 1
		enable_sgpr_workgroup_id_z = 1
		enable_sgpr_workgroup_info = 0
		enable_vgpr_workitem_id = 2
		enable_exception_msb = 0
		granulated_lds_size = 0
		enable_exception = 0
		enable_sgpr_private_segment_buffer = 1
		enable_sgpr_dispatch_ptr = 1
		enable_sgpr_queue_ptr = 1
		enable_sgpr_kernarg_segment_ptr = 1
		enable_sgpr_dispatch_id = 1
		enable_sgpr_flat_scratch_init = 1
		enable_sgpr_private_segment_size = 0
		enable_sgpr_grid_workgroup_count_x = 0
		enable_sgpr_grid_workgroup_count_y = 0
		enable_sgpr_grid_workgroup_count_z = 0
		enable_wavefront_size32 = 0
		enable_ordered_append_gds = 0
		private_element_size = 1
		is_ptr64 = 1
		is_dynamic_callstack = 0
		is_debug_enabled = 0
		is_xnack_enabled = 0
		workitem_private_segment_byte_size = 0
		workgroup_group_segment_byte_size = 0
		gds_segment_byte_size = 0
		kernarg_segment_byte_size = 48
		workgroup_fbarrier_count = 0
		wavefront_sgpr_count = 16
		workitem_vgpr_count = 3
		reserved_vgpr_first = 0
		reserved_vgpr_count = 0
		reserved_sgpr_first = 0
		reserved_sgpr_count = 0
		debug_wavefront_private_segment_offset_sgpr = 0
		debug_private_segment_buffer_sgpr = 0
		kernarg_segment_alignment = 4
		group_segment_alignment = 4
		private_segment_alignment = 4
		wavefront_size = 6
		call_convention = -1
		runtime_loader_kernel_symbol = 0
	.end_amd_kernel_code_t
; %bb.0:
	s_load_dwordx8 s[0:7], s[8:9], 0x0
	s_mov_b32 s10, -1
	s_mov_b32 s11, 0xf000
	s_waitcnt lgkmcnt(0)
	s_mov_b64 s[8:9], s[2:3]
	buffer_load_ushort v0, off, s[8:11], 0 glc
	s_waitcnt vmcnt(0)
	s_mov_b64 s[8:9], s[4:5]
	buffer_load_ushort v1, off, s[8:11], 0 glc
	s_waitcnt vmcnt(0)
	s_mov_b64 s[8:9], s[6:7]
	buffer_load_ushort v2, off, s[8:11], 0 glc
	s_waitcnt vmcnt(0)
	s_mov_b64 s[2:3], s[10:11]
	v_cvt_f32_f16_e32 v0, v0
	v_cvt_f32_f16_e32 v1, v1
	v_cvt_f32_f16_e32 v2, v2
	v_fma_f32 v0, v0, v1, v2
	v_cvt_f16_f32_e32 v0, v0
	buffer_store_short v0, off, s[0:3], 0
	s_endpgm
.Lfunc_end4:
	.size	fma_three_buffers, .Lfunc_end4-fma_three_buffers
                                        ; -- End function
	.set fma_three_buffers.num_vgpr, 3
	.set fma_three_buffers.num_agpr, 0
	.set fma_three_buffers.numbered_sgpr, 12
	.set fma_three_buffers.num_named_barrier, 0
	.set fma_three_buffers.private_seg_size, 0
	.set fma_three_buffers.uses_vcc, 0
	.set fma_three_buffers.uses_flat_scratch, 1
	.set fma_three_buffers.has_dyn_sized_stack, 0
	.set fma_three_buffers.has_recursion, 0
	.set fma_three_buffers.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 108
; TotalNumSgprs: 16
; NumVgprs: 3
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 1
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 16
; NumVGPRsForWavesPerEU: 3
; Occupancy: 10
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 14
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 1
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 2
	.section	.AMDGPU.config,"",@progbits
	.long	47176
	.long	11468864
	.long	47180
	.long	5020
	.long	47200
	.long	0
	.long	4
	.long	0
	.long	8
	.long	0
	.text
	.globl	add_buffer_resources            ; -- Begin function add_buffer_resources
	.p2align	8
	.type	add_buffer_resources,@function
	.amdgpu_hsa_kernel add_buffer_resources
add_buffer_resources:                   ; @add_buffer_resources
	.amd_kernel_code_t
		amd_code_version_major = 1
		amd_code_version_minor = 2
		amd_machine_kind = 1
		amd_machine_version_major = 7
		amd_machine_version_minor = 0
		amd_machine_version_stepping = 0
		kernel_code_entry_byte_offset = 256
		kernel_code_prefetch_byte_size = 0
		granulated_workitem_vgpr_count = 0
		granulated_wavefront_sgpr_count = 1
		priority = 0
		float_mode = 240
		priv = 0
		enable_dx10_clamp = 1
		debug_mode = 0
		enable_ieee_mode = 1
		enable_wgp_mode = 0
		enable_mem_ordered = 0
		enable_fwd_progress = 0
		enable_sgpr_private_segment_wave_byte_offset = 0
		user_sgpr_count = 14
		enable_trap_handler = 0
		enable_sgpr_workgroup_id_x = 1
		enable_sgpr_workgroup_id_y = 1
		enable_sgpr_workgroup_id_z = 1
		enable_sgpr_workgroup_info = 0
		enable_vgpr_workitem_id = 2
		enable_exception_msb = 0
		granulated_lds_size = 0
		enable_exception = 0
		enable_sgpr_private_segment_buffer = 1
		enable_sgpr_dispatch_ptr = 1
		enable_sgpr_queue_ptr = 1
		enable_sgpr_kernarg_segment_ptr = 1
		enable_sgpr_dispatch_id = 1
		enable_sgpr_flat_scratch_init = 1
		enable_sgpr_private_segment_size = 0
		enable_sgpr_grid_workgroup_count_x = 0
		enable_sgpr_grid_workgroup_count_y = 0
		enable_sgpr_grid_workgroup_count_z = 0
		enable_wavefront_size32 = 0
		enable_ordered_append_gds = 0
		private_element_size = 1
		is_ptr64 = 1
		is_dynamic_callstack = 0
		is_debug_enabled = 0
		is_xnack_enabled = 0
		workitem_private_segment_byte_size = 0
		workgroup_group_segment_byte_size = 0
		gds_segment_byte_size = 0
		kernarg_segment_byte_size = 40
		workgroup_fbarrier_count = 0
		wavefront_sgpr_count = 16
		workitem_vgpr_count = 3
		reserved_vgpr_first = 0
		reserved_vgpr_count = 0
		reserved_sgpr_first = 0
		reserved_sgpr_count = 0
		debug_wavefront_private_segment_offset_sgpr = 0
		debug_private_segment_buffer_sgpr = 0
		kernarg_segment_alignment = 4
		group_segment_alignment = 4
		private_segment_alignment = 4
		wavefront_size = 6
		call_convention = -1
		runtime_loader_kernel_symbol = 0
	.end_amd_kernel_code_t
; %bb.0:
	s_load_dwordx4 s[0:3], s[8:9], 0x0
	s_load_dwordx2 s[4:5], s[8:9], 0x4
	s_mov_b32 s11, 0x27000
	s_mov_b32 s10, 0x7ffffffe
	v_lshlrev_b32_e32 v0, 2, v0
	s_waitcnt lgkmcnt(0)
	s_and_b32 s9, s3, 0xffff
	s_and_b32 s5, s5, 0xffff
	s_mov_b32 s8, s2
	s_mov_b32 s6, s10
	s_mov_b32 s7, s11
	buffer_load_dword v1, v0, s[8:11], 0 offen
	buffer_load_dword v2, v0, s[4:7], 0 offen
	s_and_b32 s1, s1, 0xffff
	s_mov_b32 s2, s10
	s_mov_b32 s3, s11
	s_waitcnt vmcnt(0)
	v_add_f32_e32 v1, v1, v2
	buffer_store_dword v1, v0, s[0:3], 0 offen
	s_endpgm
.Lfunc_end5:
	.size	add_buffer_resources, .Lfunc_end5-add_buffer_resources
                                        ; -- End function
	.set add_buffer_resources.num_vgpr, 3
	.set add_buffer_resources.num_agpr, 0
	.set add_buffer_resources.numbered_sgpr, 12
	.set add_buffer_resources.num_named_barrier, 0
	.set add_buffer_resources.private_seg_size, 0
	.set add_buffer_resources.uses_vcc, 0
	.set add_buffer_resources.uses_flat_scratch, 1
	.set add_buffer_resources.has_dyn_sized_stack, 0
	.set add_buffer_resources.has_recursion, 0
	.set add_buffer_resources.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 112
; TotalNumSgprs: 16
; NumVgprs: 3
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 1
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 16
; NumVGPRsForWavesPerEU: 3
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
	.amd_amdgpu_isa "amdgcn-mesa-mesa3d--gfx700"
