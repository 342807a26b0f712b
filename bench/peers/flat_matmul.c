// Matrix products with flat pointers, for the importer.

void flat_matmul(int M, int N, int K, const float *A, const float *B, float *C) {
  for (int i = 0; i < M; i++) {
    for (int j = 0; j < N; j++) {
      C[i * N + j] = 0;
      for (int k = 0; k < K; k++) C[i * N + j] += A[i * K + k] * B[k * N + j];
    }
  }
}

void flat_matmul_f64(int M, int N, int K, const double *A, const double *B, double *C) {
  for (int i = 0; i < M; i++) {
    for (int j = 0; j < N; j++) {
      C[i * N + j] = 0;
      for (int k = 0; k < K; k++) C[i * N + j] += A[i * K + k] * B[k * N + j];
    }
  }
}
