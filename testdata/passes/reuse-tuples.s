;; gfx1030 live=v0-v1,s10-s11 | the constant half is in place
s_mov_b64 s[8:9], s[0:1]
buffer_load_dword v0, off, s[8:11], 0
s_mov_b64 s[12:13], s[2:3]
s_mov_b64 s[14:15], s[10:11]
buffer_load_dword v1, off, s[12:15], 0
;; gfx1030 live=v0-v1,s8-s11 | kept: the first descriptor is still wanted
s_mov_b64 s[8:9], s[0:1]
buffer_load_dword v0, off, s[8:11], 0
s_mov_b64 s[12:13], s[6:7]
s_mov_b64 s[14:15], s[10:11]
buffer_load_dword v1, off, s[12:15], 0
