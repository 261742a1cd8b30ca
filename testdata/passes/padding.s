;; gfx900 passes=spills,padding live=v2,s4-s5 | the lane read that it waited for is now a move
v_writelane_b32 v8, s5, 0
v_readlane_b32 s4, v8, 0
s_nop 4
buffer_load_dword v2, off, s[0:3], s4
s_waitcnt vmcnt(0)
;; gfx700 passes=dead-code,padding live=v2,s4 | kept: on gfx7 too, memory waits for a VALU result
v_readfirstlane_b32 s4, v8
s_nop 4
buffer_load_dword v2, off, s[0:3], s4
s_waitcnt vmcnt(0)
;; gfx900 passes=dead-code,padding live=v2,v3 | padding with no known cause outlives other changes
v_mov_b32 v2, 0
s_nop 7
s_mov_b32 s9, 0
v_mov_b32 v3, 0
