// One Lua state with the standard libraries. It bounds the script's memory; its time is for the process to bound.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "lua/value.h"

namespace sluice::lua {

class Interpreter {
 public:
  // The first call loads the Lua library.
  static Result<std::unique_ptr<Interpreter>> create();
  virtual ~Interpreter() = default;

  // A member of the global table `slurm`.
  virtual void define(const char* name, const Value& value) = 0;
  virtual void define_function(const char* name, Function function) = 0;
  virtual Kept keep(const Value& value) = 0;
  virtual void drop(Kept kept) = 0;

  // Runs a script's top level. Its errors call it `name`.
  virtual Result<> run(std::string_view text, std::string_view name) = 0;
  virtual Result<> check_syntax(std::string_view text, std::string_view name) = 0;
  virtual bool has_function(std::string_view name) = 0;
  // Fails with TooLarge if the script ran out of memory.
  virtual Result<Values> call(std::string_view function, std::span<const Value> arguments) = 0;
};

}  // namespace sluice::lua
