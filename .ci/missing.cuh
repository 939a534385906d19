// What nvcc declares and clang's own CUDA headers do not. Only the linter reads this.
template <class T>
__device__ void __stcs(T* address, T value);  // NOLINT(bugprone-reserved-identifier)
