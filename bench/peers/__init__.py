"""Times tuned kernels beside compilers, autoschedulers and OpenBLAS."""
