// Named by a macro, and wrong for clang in a way that none of its errors repairs.
template <class Kernel> void launch(Kernel kernel, unsigned *p) {
    kernel << /* one thread */ <1, 1>>
        >(p);
}
