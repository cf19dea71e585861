// Static members as constants, through objects that are none. Each adds a bit to the status.
struct Shape { static constexpr int rows = 4; enum { columns = 2 }; int cells; };
struct Known { int cells; };
template <int Number> __device__ int number() { return Number; }
template <class Any> __device__ int rows_of(const Any &any) { constexpr int n = any.rows; return n; }
struct Owner {
    Shape shape;
    __device__ int sum(const Shape *other, int choice) const {
        const auto &own = shape;
        constexpr Known known = {8};
        constexpr int first = own.rows / other->rows, second = shape.columns, fourth = known.cells;
        static_assert(other[1].columns == 2, "");
        __shared__ int room[own.rows][own.columns];
        int total = first + second + rows_of(own) + fourth + sizeof room / 2;
        switch (choice) { case own.rows: total += 32; }
        if constexpr (own.columns == 2) total += 64;
#ifdef PORTED
        int local[own.rows] = {};
        total += number<own.rows>() - 4 + local[3];
#endif
        return total + (own.cells > (other->cells));
    }
};
__global__ void kernel(Owner owner, int *out) { *out = owner.sum(&owner.shape, 4); }
int main() {
    int *out;
    cudaMallocManaged(&out, sizeof *out);
    kernel<<<1, 1>>>(Owner(), out);
    cudaDeviceSynchronize();
    return *out;
}
