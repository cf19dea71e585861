// Registers with one percent sign, in a header of a system folder.
__device__ inline unsigned lane_plus_halves(unsigned x) {
    unsigned lane, sum;
    asm("mov.u32 %0, %laneid;" : "=r"(lane));
    asm volatile("{ .reg .u16 %low, %h, %%both;\n" // 100% of a comment: "
                 "mov.b32 {%low, %h}, %1; add.u16 %%both, %low, %h; cvt.u32.u16 %0, %both; }"
                 : "=r"(sum) : "r"(x));
    return lane + sum;
}
