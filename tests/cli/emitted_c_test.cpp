// The C that users take away, compiled and called as they would.

#include <fmt/format.h>

#include "shell.h"

namespace nestsmith {
namespace {

using testing::HasSubstr;

class EmittedC : public Shell {
 protected:
  // Builds `main` twice, with k.c and with its drop-in, and expects the same output. Gives a letter for each
  // call of the imported code: 'k' if the kernel ran, and 'o' if the original loops did.
  [[nodiscard]] std::string paths_taken(const std::string& options, const std::string& main) const {
    EXPECT_EQ(output_of(fmt::format("nestsmith show k.c {} -o fast.c", options)), "");
    std::string drop_in = read("fast.c");
    const size_t name = drop_in.rfind("ns_ran_");
    const size_t end = drop_in.find('(', name);
    drop_in.insert(end + 1, drop_in.substr(name, end - name) + ", ").replace(name, end - name, "TRACED");
    write("traced.c", "int trace(int);\n#define TRACED(f, ...) trace(f(__VA_ARGS__))\n" + drop_in);
    write("main.c", R"(#include <stdio.h>
      int trace(int ran) { fputc(ran ? 'k' : 'o', stderr); return ran; }
      float x[200];
      void reset(void) { for (int i = 0; i < 200; i++) printf("%a ", x[i]), x[i] = i % 7 - 2; })" +
                        main);
    const Outcome ours =
        run("cc -Wall -Wextra -Werror -Wno-unknown-pragmas main.c traced.c -o ours && ./ours");
    EXPECT_EQ(ours.code, 0) << ours;
    EXPECT_EQ(ours.out, output_of("cc main.c k.c -o theirs && ./theirs"));
    return ours.err;
  }
};

TEST_F(EmittedC, HasAHeaderForCAndCxx) {
  EXPECT_EQ(output_of("nestsmith show dot -o dot.c"), "");
  EXPECT_EQ(read("dot.h"), output_of("nestsmith show dot --emit h"));
  write("main.cpp", R"(#include "dot.h"
    int main() { float x[] = {3, 4}, y = 0; return dot_kernel(2, x, x, &y) + int(y); })");
  EXPECT_EQ(run("cc -c dot.c && c++ main.cpp dot.o && ./a.out").code, 25);
}

TEST_F(EmittedC, LeavesTheUsersFilesAlone) {
  write("k.c", "void f(int n, int *x) { for (int i = 0; i < n; i++) x[i] = i; }");
  write("fast.h", "mine");
  EXPECT_THAT(run("nestsmith show k.c -o ./k.c"), fails_with(2, "will not overwrite"));
  EXPECT_THAT(run("nestsmith show k.c -o fast.c").err, HasSubstr("fast.h is left as it is"));
  EXPECT_EQ(read("fast.h"), "mine");
}

TEST_F(EmittedC, FallsBackAtOtherSizesAndOnOverlap) {
  write("k.c", R"(float gain = 2;
    float scale(int n, int step, const float *in, float *out) {
      float sum = 0;
      for (int i = 0; i < n; i++) out[i] = gain * in[i * step];
      for (int i = 0; i < n; i++) sum += out[i];
      return sum;
    })");
  EXPECT_EQ(paths_taken("--size n=20 --fix step=1 -e 'specialize; reverse i'", R"(
    #include "fast.h"
    extern float gain;
    void call(int n, int step, float *in, float *out) { reset(); printf("%a\n", scale(n, step, in, out)); }
    int main(void) {
      call(20, 1, x, x + 20); call(20, 1, x + 20, x);
      call(21, 1, x, x + 50); call(-1, 1, x, x + 50); call(20, 2, x, x + 50);
      call(20, 1, x, x + 19); call(20, 1, x + 19, x); call(20, 1, x, x);
      reset();
    })"),
            "kkoooooo");
}

TEST_F(EmittedC, FallsBackOnABrokenAssumptionAndOnScatteredRows) {
  write("k.c", R"(void add(int m, int n, int lda, float *a, float **rows) {
    #pragma scop
      for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) a[i * lda + j] += rows[i][j] + a[i * lda];
    #pragma endscop
      a[0] += 1;
    })");
  EXPECT_EQ(paths_taken("-e 'reverse i'", R"(
    #include "fast.h"
    int main(void) {
      float *joined[] = {x + 100, x + 104, x + 108}, *apart[] = {x + 100, x + 120, x + 108};
      reset(); add(3, 4, 5, x, joined); add(2, 4, 4, x, joined);
      reset(); add(3, 4, 2, x, joined); add(3, 4, 5, x, apart); add(3, 4, 5, x + 90, joined);
      reset();
    })"),
            "kkooo");
}

TEST_F(EmittedC, UndoesAKernelThatStopsHalfway) {
  write("k.c", R"(void count(int n, const int *at, float *bins) {
      if (n > 1)
        for (int i = 0; i < n; i++) bins[at[i]] += 1;
      else
        bins[0] = 9;
    })");
  EXPECT_EQ(paths_taken("--loop 3 --extent bins=4", R"(
    #include "fast.h"
    int main(void) {
      const int at[] = {1, 3, 1, 7};
      reset(); count(3, at, x); count(4, at, x); count(1, at, x); reset();
    })"),
            "ko");
}

TEST_F(EmittedC, ComesFromTuneWithAReport) {
  write("k.c", "void f(int n, float *x) { for (int i = 0; i < n; i++) x[i] *= 2; }");
  EXPECT_EQ(run("nestsmith tune k.c -e 'rename i cell' --trials 2 -o fast.c --report page.html").code, 0);
  EXPECT_THAT(output_of("cc -c fast.c && nm fast.o"), HasSubstr("T f\n"));
  EXPECT_THAT(read("fast.h"), HasSubstr("void f(int n, float *x);"));
  const std::string page = read("page.html");
  EXPECT_THAT(page, testing::AllOf(HasSubstr("<code>rename i cell</code>"), HasSubstr("<mark>cell"),
                                   HasSubstr("<svg class=\"roofline\"")));
  EXPECT_THAT(page, testing::Not(testing::ContainsRegex("<script|https?:|\"-?nan")));
}

TEST_F(EmittedC, SaysWhyItIsNoDropIn) {
  write("k.c", "void f(int n) { static int x[9]; for (int i = 0; i < n; i++) x[i] += i; }");
  const Outcome outcome = run("nestsmith show k.c --emit c");
  EXPECT_THAT(outcome.err, HasSubstr("not a drop-in, since 'x' cannot be named"));
  EXPECT_THAT(outcome.out, HasSubstr("int f_kernel("));
  EXPECT_EQ(output_of("nestsmith show k.c --emit c --standalone"), outcome.out);
}

}  // namespace
}  // namespace nestsmith
