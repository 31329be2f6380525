// bnnopt-worker JOB [PLUGIN...] trains one trial for a search, which starts it.
#include <sys/prctl.h>

#include <csignal>
#include <cstdio>
#include <span>

#include "bnnopt/flow/worker.hpp"
#include "bnnopt/plugin/loader.hpp"
#include "interrupt.hpp"
#include "spinning.hpp"

int main(int argc, char** argv) {
  using namespace bnnopt;
  // A killed search cannot stop its children.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  cli::limit_spinning();
  // Both the terminal and the search may ask it to stop, and it has a checkpoint to write.
  cli::catch_interrupts(false);
  try {
    if (argc < 2) throw Error("this program serves 'bnnopt search'; run that");
    Registry registry;
    load_plugins(registry);
    for (const char* module : std::span(argv, argc).subspan(2)) load_plugin(registry, module);
    work_on(registry, argv[1], [](const Progress& /*progress*/) { return !cli::interrupted(); });
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
