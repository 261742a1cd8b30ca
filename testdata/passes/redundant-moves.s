;; gfx900 | a copy back
s_mov_b32 s4, s2
s_mov_b32 s2, s4
;; gfx1030 | kept: s2 changed in between
s_mov_b32 s4, s2
s_add_u32 s2, s2, 1
v_mov_b32 v0, s2
s_mov_b32 s2, s4
;; gfx1030 | the same constant on both paths
s_mov_b32 s4, 7
s_cbranch_scc1 .Ljoin
v_mov_b32 v0, s4
.Ljoin:
s_mov_b32 s4, 7
;; gfx1030 | kept: another constant on one path
s_mov_b32 s4, 7
s_cbranch_scc1 .Ljoin
s_mov_b32 s4, 8
.Ljoin:
v_mov_b32 v0, s4
s_mov_b32 s4, 7
;; gfx900 | a compare with zero of what just set SCC
s_and_b32 s0, s1, s2
s_cmp_lg_u32 s0, 0
s_cselect_b32 s3, s4, s5
;; gfx900 | kept: the SCC of an add is its carry
s_add_u32 s0, s1, s2
s_cmp_lg_u32 s0, 0
s_cselect_b32 s3, s4, s5
;; gfx900 live=s0-s1 | a carry that is saved, masked and restored
s_add_u32 s0, s0, s2
s_cselect_b64 s[4:5], -1, 0
s_cmp_lg_u64 s[4:5], 0
s_addc_u32 s1, s1, s3
;; gfx900 | kept: a call may overwrite the register
s_mov_b32 s40, 7
s_swappc_b64 s[30:31], s[4:5]
s_mov_b32 s40, 7
;; gfx1100 wave=32 passes=dead-code,redundant-moves | what may come back from a call stays set, once its copy is gone
s_and_b32 vcc_lo, exec_lo, s4
.L1:
s_swappc_b64 s[30:31], s[22:23]
s_mov_b32 vcc_lo, vcc_lo
s_cbranch_vccz .L1
s_endpgm
