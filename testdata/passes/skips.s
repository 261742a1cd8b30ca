;; gfx900 kernel | over two moves
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
s_cbranch_execz .L1
v_mov_b32 v1, 0
v_mov_b32 v0, 4
.L1:
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | over scalar results that are not read later
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
s_cbranch_execz .L1
s_lshl_b32 s6, s2, 8
v_add_co_u32 v1, vcc, s6, v1
.L1:
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | kept: over four
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
s_cbranch_execz .L1
v_not_b32 v1, v1
v_add_f32 v1, v1, v2
v_not_b32 v1, v1
v_add_f32 v1, v1, v2
.L1:
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | kept: over a slow one
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
s_cbranch_execz .L1
v_rcp_f32 v1, v1
.L1:
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | kept: over memory
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
s_cbranch_execz .L1
global_store_dword v0, v2, s[0:1]
.L1:
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | kept: over a scalar result that is read later
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
s_cbranch_execz .L1
s_lshl_b32 s2, s2, 8
.L1:
s_or_b64 exec, exec, s[4:5]
v_mov_b32 v1, s2
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | kept: over a lane read
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
s_cbranch_execz .L1
v_readfirstlane_b32 s6, v2
v_mov_b32 v1, s6
.L1:
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | kept: over code that has lanes of its own
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
s_cbranch_execz .L1
s_mov_b64 exec, s[4:5]
v_mov_b32 v1, 0
.L1:
s_mov_b64 exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | kept: the branch is one of the four wait states after the compare
v_cmp_lt_u32 vcc, 3, v0
s_and_saveexec_b64 s[4:5], vcc
s_nop 1
s_cbranch_execz .L1
v_div_fmas_f32 v1, v1, v2, v3
.L1:
s_or_b64 exec, exec, s[4:5]
global_store_dword v0, v1, s[0:1]
s_endpgm
