#include <fcntl.h>
#include <fmt/core.h>
#include <nestsmith/fuzz/process.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

namespace nestsmith::fuzz {
namespace {

[[noreturn]] void fail_system_call(const char* purpose) {
  throw std::system_error(errno, std::generic_category(), fmt::format("cannot {}", purpose));
}

void write_line(int pipe, std::string line) {
  line += '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(pipe, rest.data(), rest.size()));
    if (written < 0) _exit(EXIT_FAILURE);
    rest.remove_prefix(written);
  }
}

// An exception must not unwind into the parent's frames, nor may exit() flush the parent's buffers again.
[[noreturn]] void run_child(pid_t parent, int pipe,
                            const std::function<void(const Child::Send&)>& body) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  std::signal(SIGALRM, SIG_DFL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  body([pipe](std::string message) { write_line(pipe, std::move(message)); });
  _exit(EXIT_SUCCESS);
}

}  // namespace

bool Ending::timed_out() const { return WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM; }

std::string Ending::describe() const {
  if (WIFSIGNALED(status))
    return fmt::format("killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  return fmt::format("exited with code {}", WEXITSTATUS(status));
}

void set_deadline(double seconds) {
  double whole = 0;
  const double fraction = std::modf(seconds, &whole);
  const itimerval timer{{}, {static_cast<time_t>(whole), static_cast<suseconds_t>(fraction * 1e6)}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

Child::Child(const std::function<void(const Send&)>& body) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_system_call("open a pipe");
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ == 0) run_child(parent, ends[1], body);
  close(ends[1]);
  pipe_ = ends[0];
  if (id_ < 0) {
    close(pipe_);
    fail_system_call("start a process");
  }
}

Child::~Child() {
  if (id_ > 0) {
    kill(id_, SIGKILL);
    wait();
  }
  close(pipe_);
}

bool Child::receive(const std::function<void(std::string_view)>& on_message) {
  std::array<char, 16384> chunk{};
  const ssize_t count = TEMP_FAILURE_RETRY(read(pipe_, chunk.data(), chunk.size()));
  if (count < 0) fail_system_call("read from a worker");
  for (const char c : std::span(chunk).first(count)) {
    if (c == '\n') {
      on_message(std::exchange(partial_, {}));
    } else {
      partial_ += c;
    }
  }
  return count > 0;
}

Ending Child::wait() {
  Ending ending;
  TEMP_FAILURE_RETRY(waitpid(id_, &ending.status, 0));
  id_ = 0;
  return ending;
}

std::shared_ptr<void> map_shared(size_t bytes) {
  if (bytes == 0) return nullptr;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail_system_call("map shared memory");
  return {memory, [bytes](void* mapped) { munmap(mapped, bytes); }};
}

double cpu_seconds_used() {
  double total = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
      total += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
    }
  }
  return total;
}

int available_processors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace nestsmith::fuzz
