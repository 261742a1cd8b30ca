;; gfx803 live=v0-v1 | a carry made a number and added
v_add_u32 v0, vcc, v0, v2
v_cndmask_b32 v4, 0, 1, vcc
v_add_u32 v1, vcc, v1, v3
v_add_u32 v1, vcc, v1, v4
;; gfx1100 wave=32 live=v0-v1 | the same in wave32
v_add_co_u32 v0, s0, v0, v2
v_cndmask_b32 v4, 0, 1, s0
v_add3_u32 v1, v1, v3, v4
;; gfx803 live=v0-v1,v4 | kept: the number is wanted too
v_add_u32 v0, vcc, v0, v2
v_cndmask_b32 v4, 0, 1, vcc
v_addc_u32 v1, vcc, v1, v3, vcc
;; gfx803 live=v0-v1 | kept: other lanes are active by then
v_add_u32 v0, vcc, v0, v2
v_cndmask_b32 v4, 0, 1, vcc
s_mov_b64 exec, s[4:5]
v_add_u32 v1, vcc, v1, v3
v_add_u32 v1, vcc, v1, v4
