#include "interrupt.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace bnnopt::cli {

namespace {

std::atomic<bool> signalled = false;

}  // namespace

void catch_interrupts(bool second_ends) {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { signalled = true; };
  action.sa_flags = SA_RESTART | (second_ends ? SA_RESETHAND : 0);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

bool interrupted() { return signalled; }

}  // namespace bnnopt::cli
