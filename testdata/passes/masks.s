;; gfx900 kernel | the inner of two restores
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
s_cbranch_execz .L2
v_cmp_lt_u32 vcc, 9, v1
s_and_saveexec_b64 s[6:7], vcc
s_cbranch_execz .L1
global_store_dword v0, v1, s[0:1]
.L1:
s_or_b64 exec, exec, s[6:7]
.L2:
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v2, s[0:1]
s_endpgm
;; gfx900 kernel | kept: a store runs between the two
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
v_cmp_lt_u32 vcc, 9, v1
s_and_saveexec_b64 s[6:7], vcc
global_store_dword v0, v1, s[0:1]
s_or_b64 exec, exec, s[6:7]
global_store_dword v0, v2, s[0:1]
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v2, s[0:1]
s_endpgm
;; gfx900 kernel | the outer mask need not have the inner lanes, which the inner save does
v_cmp_lt_u32 vcc, 9, v1
s_and_saveexec_b64 s[6:7], vcc
global_store_dword v0, v1, s[0:1]
s_or_b64 exec, exec, s[6:7]
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v2, s[0:1]
s_endpgm
;; gfx900 kernel | a region that is closed and opened again
s_and_saveexec_b64 s[4:5], s[2:3]
global_store_dword v0, v1, s[0:1]
s_or_b64 exec, exec, s[4:5]
s_and_saveexec_b64 s[4:5], s[6:7]
global_store_dword v0, v2, s[0:1]
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | kept: the second compare needs all lanes
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
global_store_dword v0, v1, s[0:1]
s_or_b64 exec, exec, s[4:5]
v_cmp_lt_u32 vcc, 9, v1
s_and_saveexec_b64 s[4:5], vcc
global_store_dword v0, v2, s[0:1]
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | a region with nothing in it
s_and_saveexec_b64 s[4:5], s[2:3]
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | the mask for an else
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
s_xor_b64 s[4:5], exec, s[4:5]
s_cbranch_execz .L1
global_store_dword v0, v1, s[0:1]
.L1:
s_andn2_saveexec_b64 s[4:5], s[4:5]
global_store_dword v0, v2, s[0:1]
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | kept: lanes leave the first arm for good
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
s_xor_b64 s[4:5], exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_andn2_b64 exec, exec, s[2:3]
global_store_dword v0, v1, s[0:1]
s_andn2_saveexec_b64 s[4:5], s[4:5]
global_store_dword v0, v2, s[0:1]
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | an else with nothing in it
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
s_xor_b64 s[4:5], exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_andn2_saveexec_b64 s[4:5], s[4:5]
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v2, s[0:1]
s_endpgm
;; gfx900 kernel | an if at the end of an else
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
s_xor_b64 s[4:5], exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_andn2_saveexec_b64 s[4:5], s[4:5]
v_cmp_lt_u32 vcc, 9, v1
s_and_saveexec_b64 s[6:7], vcc
global_store_dword v0, v2, s[0:1]
s_or_b64 exec, exec, s[6:7]
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | an AND that the save repeats
s_and_b64 s[2:3], s[2:3], exec
s_and_saveexec_b64 s[4:5], s[2:3]
global_store_dword v0, v1, s[0:1]
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v2, s[0:1]
s_endpgm
;; gfx900 kernel passes=masks,redundant-moves | a compare lies within exec
v_cmp_lt_u32 vcc, 3, v0
s_and_b64 vcc, vcc, exec
v_mov_b32 v1, vcc_lo
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel passes=masks,redundant-moves | kept: exec has narrowed since
v_cmp_lt_u32 vcc, 3, v0
s_and_b64 exec, exec, s[2:3]
s_and_b64 vcc, vcc, exec
v_mov_b32 v1, vcc_lo
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | a save and a narrowing
s_mov_b64 s[4:5], exec
s_and_b64 s[6:7], s[4:5], s[2:3]
s_mov_b64 exec, s[6:7]
global_store_dword v0, v1, s[0:1]
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v2, s[0:1]
s_endpgm
;; gfx900 kernel | kept: the save is read before that
s_mov_b64 s[4:5], exec
v_mov_b32 v1, s4
s_and_b64 exec, exec, s[2:3]
global_store_dword v0, v1, s[0:1]
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v2, s[0:1]
s_endpgm
;; gfx900 kernel | the restore after a loop, before an outer one
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
s_mov_b64 s[6:7], 0
.L1:
global_store_dword v0, v1, s[0:1]
v_lshrrev_b32 v1, 1, v1
v_cmp_eq_u32 vcc, 0, v1
s_or_b64 s[6:7], vcc, s[6:7]
s_andn2_b64 exec, exec, s[6:7]
s_cbranch_execnz .L1
s_or_b64 exec, exec, s[6:7]
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v2, s[0:1]
s_endpgm
;; gfx900 kernel | kept: nothing is made of what two compares have to do with each other
v_cmp_eq_u32 s[2:3], 3, v0
v_cmp_ne_u32 s[4:5], 3, v0
s_or_b64 exec, s[2:3], s[4:5]
global_store_dword v0, v1, s[0:1]
s_endpgm
