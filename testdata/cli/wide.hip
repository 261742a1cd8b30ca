// wide.cl for HIP, with host code beside it. It needs no HIP header.
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

__attribute__((device)) const unsigned salts[4] = {3, 5, 7, 11};

extern "C" __attribute__((global)) void wide(unsigned __int128 *out, unsigned __int128 a, unsigned __int128 b, int n) {
    *out = a * b + salts[n & 3];
}

int on_the_host(int n) { return n * 7; }
