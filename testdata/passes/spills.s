;; gfx900 live=s2,s4 | a register still holds the value
v_writelane_b32 v8, s2, 0
v_readlane_b32 s4, v8, 0
;; gfx900 live=s2,s4 | kept: the lanes are replaced in between
v_writelane_b32 v8, s2, 0
v_mov_b32 v8, v9
v_mov_b32 v0, v8
v_readlane_b32 s4, v8, 0
;; gfx900 live=s1-s2 | a register is free for the whole time
v_writelane_b32 v8, s2, 0
s_mul_i32 s2, s2, s1
v_readlane_b32 s1, v8, 0
;; gfx900 live=s0-s2 | kept: none is
v_writelane_b32 v8, s2, 0
s_mul_i32 s2, s2, s1
v_readlane_b32 s1, v8, 0
;; gfx900 live=s2 | a spill that is never read
v_writelane_b32 v8, s2, 0
s_mul_i32 s2, s2, s2
;; gfx900 live=s2,v8 | kept: the VGPR is live at the exit
v_writelane_b32 v8, s2, 0
s_mul_i32 s2, s2, s2
