// A uniform 128-bit product, which LLVM leaves longer than it need be.
kernel void wide(global unsigned __int128 *out, unsigned __int128 a, unsigned __int128 b) {
#ifdef WARN
    int unused;
#endif
#ifdef BROKEN
    __asm volatile("s_no_such_thing");
#endif
    *out = a * b;
}
