#include "run_program.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <map>
#include <system_error>

namespace doctor {
namespace {

volatile std::sig_atomic_t running_program = 0;

// The signals that stop a process, except those that report a bug in the process itself.
std::vector<int> forwarded_signals() {
  std::vector<int> numbers = {SIGHUP,  SIGINT,  SIGQUIT,   SIGTERM, SIGABRT, SIGUSR1, SIGUSR2,
                              SIGALRM, SIGPROF, SIGVTALRM, SIGXCPU, SIGIO,   SIGPWR};
  for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) numbers.push_back(number);
  return numbers;
}

void forward(int number, siginfo_t* info, void*) {
  // The terminal sends Ctrl+C and Ctrl+\ to the program too.
  const bool is_key = info->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
  if (running_program > 0 && !is_key) kill(running_program, number);
}

// Returns the result of a system call, or throws if the call failed.
int checked(int result, const char* task) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), task);
  return result;
}

// Replaces this process with the program in `file`. It returns only if that fails.
void execute(const std::string& file, Command command, const std::string& output) {
  if (!output.empty()) {
    const int descriptor = creat(output.c_str(), S_IRUSR | S_IWUSR);
    if (descriptor < 0) return;
    dup2(descriptor, STDOUT_FILENO);
    dup2(descriptor, STDERR_FILENO);
  }
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execv(file.c_str(), arguments.data());
}

Ending ending_of(int status, const std::string& file) {
  if (WIFSIGNALED(status)) {
    const int number = WTERMSIG(status);
    return {128 + number, std::string("a signal stopped the program: ") + strsignal(number)};
  }
  const int code = WEXITSTATUS(status);
  if (code == 0) return {};
  // With "#!/usr/bin/env python3", env starts, and then it cannot find "python3\r".
  const std::string cause = code == code_not_found ? line_ending_problem(file) : "";
  return {code, "the program exited with code " + std::to_string(code) +
                    (cause.empty() ? "" : ". " + cause)};
}

}  // namespace

void set_variables(const Command& variables) {
  for (const std::string& variable : variables) {
    const std::size_t equals = variable.find('=');
    setenv(variable.substr(0, equals).c_str(), variable.substr(equals + 1).c_str(), 1);
  }
}

// What the doctor's caller chose to do with each signal. The program gets the same.
struct Runner::Inherited {
  std::map<int, struct sigaction> actions;

  void restore() const {
    for (const auto& [number, action] : actions) sigaction(number, &action, nullptr);
  }
};

Runner::Runner() : inherited_(std::make_unique<Inherited>()) {
  struct sigaction action{};
  action.sa_handler = SIG_DFL;  // If SIGCHLD is ignored, Linux discards the program's exit code.
  sigaction(SIGCHLD, &action, &inherited_->actions[SIGCHLD]);
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  action.sa_sigaction = forward;
  for (const int number : forwarded_signals()) {
    sigaction(number, &action, &inherited_->actions[number]);
  }
}

Runner::~Runner() { inherited_->restore(); }

Ending Runner::run(const Command& variables, const Command& command,
                   const std::string& output) const {
  const std::string file = find_program(command[0]);
  int errors[2];  // The child writes errno into this pipe if the program cannot start.
  checked(pipe2(errors, O_CLOEXEC), "cannot create a pipe");

  sigset_t all, before;  // Signals must wait until there is a program to forward them to.
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  const pid_t program = checked(fork(), "cannot create a process");
  if (program == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // The doctor cannot catch SIGKILL to forward it.
    inherited_->restore();
    sigprocmask(SIG_SETMASK, &before, nullptr);
    set_variables(variables);
    execute(file, command, output);
    const int error = errno;
    _exit(write(errors[1], &error, sizeof error) > 0 ? 0 : code_not_runnable);
  }
  running_program = program;
  sigprocmask(SIG_SETMASK, &before, nullptr);

  int status = 0, error = 0;
  close(errors[1]);
  const bool has_started = read(errors[0], &error, sizeof error) <= 0;
  close(errors[0]);
  checked(waitpid(program, &status, 0), "cannot wait for the program");
  running_program = 0;
  if (has_started) return ending_of(status, file);
  throw CannotRun(error == ENOENT ? code_not_found : code_not_runnable,
                  why_not_run(command[0], error));
}

}  // namespace doctor
