;; gfx900 kernel | exec is not 0 where a kernel starts
s_cbranch_execz .L1
global_store_dword v0, v1, s[0:1]
.L1:
s_endpgm
;; gfx900 kernel | kept: here it may be
s_and_b64 exec, exec, s[4:5]
s_cbranch_execz .L1
global_store_dword v0, v1, s[0:1]
.L1:
s_endpgm
;; gfx900 kernel | what can no longer be reached goes, but for its effects
s_cbranch_execnz .L1
v_mov_b32 v1, 0
s_add_u32 s2, s2, 1
global_store_dword v0, v2, s[0:1]
.L1:
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | a test that was made before
s_cmp_lt_u32 s2, s3
s_cbranch_scc1 .L1
global_store_dword v0, v1, s[0:1]
s_cmp_ge_u32 s2, s3
s_cbranch_scc0 .L1
global_store_dword v0, v2, s[0:1]
.L1:
s_endpgm
;; gfx900 kernel | kept: its operand has changed
s_cmp_lt_u32 s2, s3
s_cbranch_scc1 .L1
global_store_dword v0, v1, s[0:1]
s_add_u32 s2, s2, 1
s_cmp_ge_u32 s2, s3
s_cbranch_scc0 .L1
global_store_dword v0, v2, s[0:1]
.L1:
s_endpgm
;; gfx900 kernel | a branch over a jump
s_cbranch_scc0 .L1
s_branch .L2
.L1:
global_store_dword v0, v1, s[0:1]
.L2:
s_endpgm
;; gfx900 kernel | kept: the jump comes after other code
s_cbranch_scc0 .L1
v_mov_b32 v1, 0
s_branch .L2
.L1:
global_store_dword v0, v1, s[0:1]
.L2:
s_endpgm
;; gfx900 kernel | a branch to a jump
s_cbranch_vccz .L3
s_cbranch_scc0 .L1
global_store_dword v0, v1, s[0:1]
.L1:
s_branch .L2
.L3:
global_store_dword v0, v2, s[0:1]
.L2:
s_endpgm
;; gfx900 kernel | kept: it would be a second way into a loop
s_cbranch_scc0 .L1
global_store_dword v0, v1, s[0:1]
.L1:
s_branch .L2
.L3:
global_store_dword v0, v2, s[0:1]
.L2:
s_add_u32 s2, s2, s3
s_cbranch_scc1 .L3
s_endpgm
;; gfx900 kernel | kept: 2f would name another label up there
s_cbranch_vccz 3f
s_cbranch_scc0 1f
global_store_dword v0, v1, s[0:1]
2:
global_store_dword v0, v3, s[0:1]
1:
s_branch 2f
3:
global_store_dword v0, v2, s[0:1]
2:
s_endpgm
;; gfx900 kernel passes=branches,dead-code | a flag whose test takes the branch after the first arm
s_cmp_lt_u32 s2, s3
s_mov_b64 s[6:7], -1
s_cbranch_scc1 .L1
global_store_dword v0, v1, s[0:1]
s_mov_b64 s[6:7], 0
.L1:
s_andn2_b64 vcc, exec, s[6:7]
s_cbranch_vccnz .L2
global_store_dword v0, v2, s[0:1]
.L2:
s_endpgm
;; gfx900 kernel passes=branches,dead-code | one whose test takes it after the skip
s_cmp_lt_u32 s2, s3
s_mov_b64 s[6:7], -1
s_cbranch_scc1 .L1
global_store_dword v0, v1, s[0:1]
s_mov_b64 s[6:7], 0
.L1:
s_andn2_b64 vcc, exec, s[6:7]
s_cbranch_vccz .L2
global_store_dword v0, v2, s[0:1]
.L2:
s_endpgm
;; gfx900 kernel passes=branches,dead-code | kept: exec may be 0
s_and_b64 exec, exec, s[4:5]
s_cmp_lt_u32 s2, s3
s_mov_b64 s[6:7], -1
s_cbranch_scc1 .L1
global_store_dword v0, v1, s[0:1]
s_mov_b64 s[6:7], 0
.L1:
s_andn2_b64 vcc, exec, s[6:7]
s_cbranch_vccnz .L2
s_sendmsg 1
.L2:
s_endpgm
;; gfx900 kernel passes=branches,dead-code | kept: the result of the test is read later
s_cmp_lt_u32 s2, s3
s_mov_b64 s[6:7], -1
s_cbranch_scc1 .L1
global_store_dword v0, v1, s[0:1]
s_mov_b64 s[6:7], 0
.L1:
s_andn2_b64 vcc, exec, s[6:7]
s_cbranch_vccnz .L2
global_store_dword v0, v2, s[0:1]
.L2:
v_mov_b32 v1, vcc_lo
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel passes=branches,dead-code | kept: a vector write would have to be copied
s_cmp_lt_u32 s2, s3
s_mov_b64 s[6:7], -1
s_cbranch_scc1 .L1
global_store_dword v0, v1, s[0:1]
s_mov_b64 s[6:7], 0
.L1:
s_andn2_b64 vcc, exec, s[6:7]
v_mov_b32 v1, 0
s_cbranch_vccnz .L2
global_store_dword v0, v2, s[0:1]
.L2:
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 live=s19,exec | a condition that each way in has tested by itself
s_cmp_lt_i32 s0, 2
s_cbranch_scc1 .L2
.L1:
s_add_u32 s19, s19, s19
s_cbranch_scc1 .L1
.L2:
s_cmp_lt_i32 s0, 2
s_cbranch_scc1 .L3
s_and_saveexec_b64 s[26:27], s[2:3]
.L3:
s_cmp_lt_i32 s0, 2
s_cbranch_scc0 .L4
s_add_u32 s19, s19, s19
.L4:
