"""Each process keeps to one BLAS thread, whose sums are rounded the same way on any machine."""

# Read by each library as it loads. Apple's can be limited in no other way.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
