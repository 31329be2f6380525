#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include "bnnopt/flow/deploy.hpp"
#include "bnnopt/hardware/emitter.hpp"
#include "bnnopt/plugins/hls.hpp"
#include "hardware/fixtures.hpp"

namespace bnnopt::test {

/// Sets an environment variable until the end of the scope.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) {
    if (const char* earlier = std::getenv(name)) earlier_ = earlier;
    setenv(name, value.c_str(), 1);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { earlier_ ? setenv(name_, earlier_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> earlier_;
};

inline ProjectFiles files_of(const Plan& plan) {
  Registry registry;
  register_hls(registry);
  return registry.emitters.get()->emit(plan, estimate(plan), {});
}

}  // namespace bnnopt::test
