;; gfx900 kernel | a uniform condition in vcc
s_cmp_lt_u32 s2, s3
s_cselect_b64 s[6:7], -1, 0
s_andn2_b64 vcc, exec, s[6:7]
s_cbranch_vccnz .L1
global_store_dword v0, v1, s[0:1]
.L1:
s_endpgm
;; gfx900 kernel | kept: exec may be 0
s_and_b64 exec, exec, s[4:5]
s_cmp_lt_u32 s2, s3
s_cselect_b64 s[6:7], -1, 0
s_andn2_b64 vcc, exec, s[6:7]
s_cbranch_vccnz .L1
s_sendmsg 1
.L1:
s_endpgm
;; gfx900 kernel | a branch has shown that it is not
s_and_b64 exec, exec, s[4:5]
s_cbranch_execz .L1
s_cmp_lt_u32 s2, s3
s_cselect_b64 s[6:7], -1, 0
s_andn2_b64 vcc, exec, s[6:7]
s_cbranch_vccnz .L1
s_sendmsg 1
.L1:
s_endpgm
;; gfx900 kernel | SCC has changed since, so the compare is made again
s_cmp_lt_u32 s2, s3
s_cselect_b64 s[6:7], -1, 0
s_add_u32 s4, s4, 1
v_mov_b32 v1, s4
s_andn2_b64 vcc, exec, s[6:7]
s_cbranch_vccnz .L1
global_store_dword v0, v1, s[0:1]
.L1:
s_endpgm
;; gfx900 kernel passes=conditions,dead-code | a flag that only repeats a branch
s_cmp_lt_u32 s2, s3
s_mov_b64 s[6:7], -1
s_cbranch_scc0 .L1
s_mov_b64 s[6:7], 0
.L1:
s_andn2_b64 vcc, exec, s[6:7]
v_mov_b32 v1, 1
s_cbranch_vccnz .L2
v_mov_b32 v1, 2
.L2:
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | branches to the next line
s_cmp_lt_u32 s2, s3
s_cbranch_scc0 .L2
s_cmp_eq_u32 s2, 0
s_cbranch_scc1 .L1
.L1:
.L2:
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | kept: a wait lies between
s_cbranch_scc0 .L1
s_waitcnt 0
.L1:
global_store_dword v0, v1, s[0:1]
s_endpgm
;; gfx900 kernel | kept: the head of a loop lies between
s_cbranch_vccz .L2
.L1:
.L2:
s_add_u32 s2, s2, s3
s_cbranch_scc1 .L1
s_endpgm
;; gfx900 live=v0 | kept: the label that it jumps over would become the head of the loop
s_branch .L2
.L1:
.L2:
v_not_b32 v0, v0
s_cbranch_scc1 .L1
;; gfx900 passes=conditions,redundant-moves,dead-code kernel | two blocks become one, whose first sets vccz for the second
s_and_b64 vcc, exec, s[2:3]
s_cbranch_vccnz .L1
.L1:
s_mov_b64 vcc, vcc
s_cbranch_vccz .L2
global_store_dword v0, v1, s[0:1]
.L2:
s_endpgm
