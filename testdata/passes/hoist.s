;; gfx1030 live=v0 | an invariant whose register is used twice
.Lloop:
s_mul_i32 s4, s2, s3
v_add_nc_u32 v0, s4, v0
s_mul_i32 s4, s5, s5
s_sub_u32 s5, s5, s4
s_cbranch_scc0 .Lloop
;; gfx1030 live=v0 | kept: the loop changes an input
.Lloop:
s_mul_i32 s4, s2, s5
v_add_nc_u32 v0, s4, v0
s_sub_u32 s5, s5, 1
s_cbranch_scc0 .Lloop
