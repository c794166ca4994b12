// Lua's errors are long jumps, which must not cross a C++ frame. So C++ code raises none, and memory is refused only
// while the script itself runs.
#include "lua/interpreter.h"

#include <cstdlib>
#include <deque>
#include <lua.hpp>
#include <new>

#include "base/overloaded.h"
#include "base/shared_library.h"
#include "base/text.h"

// clang-format off
#define SLUICE_LUA_FUNCTIONS(each)                                                                                     \
  each(lua_newstate) each(lua_close) each(luaL_openlibs) each(luaL_loadbufferx) each(lua_pcallk) each(lua_error)       \
  each(lua_gettop) each(lua_settop) each(lua_checkstack) each(lua_type) each(lua_isinteger) each(lua_tointegerx)       \
  each(lua_tonumberx) each(lua_tolstring) each(lua_toboolean) each(lua_touserdata) each(lua_pushnil)                   \
  each(lua_pushboolean) each(lua_pushinteger) each(lua_pushnumber) each(lua_pushlstring) each(lua_pushcclosure)        \
  each(lua_pushlightuserdata) each(lua_createtable) each(lua_newuserdatauv) each(lua_setmetatable) each(lua_rawset)    \
  each(lua_rawget) each(lua_rawgeti) each(lua_rawgetp) each(lua_rawsetp) each(lua_setfield) each(lua_setglobal)        \
  each(lua_rotate) each(lua_pushvalue) each(lua_next) each(luaL_ref) each(luaL_unref)
// clang-format on

namespace sluice::lua {
namespace {

constexpr std::size_t kMaxMemoryBytes = 256 << 20;
constexpr int kStackRoom = 16;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

struct Library {
  SLUICE_LUA_FUNCTIONS(SLUICE_FUNCTION_MEMBER)
};
SLUICE_LIBRARY_LOADER(load_functions, Library, SLUICE_LUA_FUNCTIONS)
Library api;

Result<> load_library() {
  static bool loaded = false;
  std::string first_problem;
  for (const char* file : {"liblua5.4.so.0", "liblua-5.4.so", "liblua.so.5.4"}) {
    // Modules in C look for Lua's functions in the program.
    loaded = loaded || (::dlopen(file, RTLD_NOW | RTLD_GLOBAL) != nullptr && load_functions(api, file));
    if (loaded) return {};
    if (first_problem.empty()) first_problem = ::dlerror();
  }
  return fail(format("Lua 5.4 is not installed: {}", first_problem));
}

using Holder = std::shared_ptr<Object>;

class State final : public Interpreter {
 public:
  State() : main_(api.lua_newstate(allocate, this)) {
    *static_cast<State**>(lua_getextraspace(main_)) = this;
    api.luaL_openlibs(main_);
    holder_traits_ = make_traits({{"__gc", release}});
    object_traits_ = make_traits({{"__index", native<get>}, {"__newindex", native<set>}, {"__pairs", native<pairs>}});
    api.lua_createtable(main_, 0, 0);
    api.lua_pushvalue(main_, -1);
    api.lua_setglobal(main_, "slurm");
    slurm_ = api.luaL_ref(main_, LUA_REGISTRYINDEX);
  }
  ~State() override { api.lua_close(main_); }

  void define(const char* name, const Value& value) override {
    push(main_, Kept{slurm_});
    push(main_, value);
    set_member(name);
  }

  void define_function(const char* name, Function function) override {
    push(main_, Kept{slurm_});
    api.lua_pushlightuserdata(main_, &functions_.emplace_back(std::move(function)));
    api.lua_pushcclosure(main_, native<invoke>, 1);
    set_member(name);
  }

  Kept keep(const Value& value) override {
    push(main_, value);
    return {api.luaL_ref(main_, LUA_REGISTRYINDEX)};
  }
  void drop(Kept kept) override { api.luaL_unref(main_, LUA_REGISTRYINDEX, kept.reference); }

  Result<> run(std::string_view text, std::string_view name) override {
    SLUICE_TRY(compile(text, name));
    SLUICE_TRY(call_pushed({}));
    return {};
  }

  Result<> check_syntax(std::string_view text, std::string_view name) override {
    SLUICE_TRY(compile(text, name));
    api.lua_settop(main_, 0);
    return {};
  }

  bool has_function(std::string_view name) override {
    const bool found = push_global(name) == LUA_TFUNCTION;
    api.lua_settop(main_, 0);
    return found;
  }

  Result<Values> call(std::string_view function, std::span<const Value> arguments) override {
    push_global(function);
    return call_pushed(arguments);
  }

 private:
  // The number of values that it has pushed.
  using Body = Result<int> (*)(State&, lua_State*);

  static void* allocate(void* state, void* block, std::size_t old_size, std::size_t size) {
    auto& self = *static_cast<State*>(state);
    const std::size_t used = self.used_ - (block != nullptr ? old_size : 0) + size;
    if (self.in_script_ && used > self.used_ && used > kMaxMemoryBytes) return nullptr;
    void* moved = nullptr;
    if (size == 0) {
      std::free(block);
    } else if (moved = std::realloc(block, size); moved == nullptr) {
      return nullptr;
    }
    self.used_ = used;
    return moved;
  }

  static int run_body(Body body, lua_State* lua) {
    auto& self = **static_cast<State**>(lua_getextraspace(lua));
    const bool was_in_script = std::exchange(self.in_script_, false);
    const auto pushed = body(self, lua);
    if (!pushed) self.push(lua, describe(pushed.error()));
    self.in_script_ = was_in_script;
    return pushed.value_or(-1);
  }

  template <Body Run>
  static int native(lua_State* lua) {
    const int pushed = run_body(Run, lua);
    return pushed < 0 ? api.lua_error(lua) : pushed;
  }

  static int release(lua_State* lua) {
    static_cast<Holder*>(api.lua_touserdata(lua, 1))->reset();
    return 0;
  }

  // An object is an empty table with its holder under a key that no script has.
  Holder object_at(lua_State* lua, int index) {
    if (api.lua_type(lua, index) != LUA_TTABLE) return nullptr;
    api.lua_rawgetp(lua, index, this);
    const auto* holder = static_cast<Holder*>(api.lua_touserdata(lua, -1));
    api.lua_settop(lua, -2);
    return holder != nullptr ? *holder : nullptr;
  }

  static Result<int> get(State& self, lua_State* lua) {
    const auto object = self.object_at(lua, 1);
    const auto key = text_of(self.read(lua, 2));
    const auto value = object && key ? object->get(*key) : Value();
    if (!value) return fail(value.error());
    self.push(lua, *value);
    return 1;
  }

  static Result<int> set(State& self, lua_State* lua) {
    const auto object = self.object_at(lua, 1);
    const auto key = text_of(self.read(lua, 2));
    if (!object || !key) return fail("a field's name must be a text");
    SLUICE_TRY(object->set(*key, self.read(lua, 3)));
    return 0;
  }

  static int next(lua_State* lua) {
    api.lua_settop(lua, 2);
    return api.lua_type(lua, 1) == LUA_TTABLE && api.lua_next(lua, 1) != 0 ? 2 : 0;
  }

  static Result<int> pairs(State& self, lua_State* lua) {
    const auto object = self.object_at(lua, 1);
    auto keys = object ? object->keys() : fail("it is no table of Slurm's");
    if (!keys) return fail(keys.error());
    Table copy;
    for (auto& key : *keys) {
      auto value = object->get(key);
      if (!value) return fail(value.error());
      copy.entries.emplace_back(std::move(key), std::move(*value));
    }
    api.lua_pushcclosure(lua, next, 0);
    self.push(lua, table_of(std::move(copy)));
    return 2;
  }

  static Result<int> invoke(State& self, lua_State* lua) {
    const auto result = (*static_cast<Function*>(api.lua_touserdata(lua, lua_upvalueindex(1))))(self.read_all(lua));
    if (!result) return fail(result.error());
    self.push(lua, *result);
    return 1;
  }

  int make_traits(std::initializer_list<std::pair<const char*, lua_CFunction>> methods) {
    api.lua_createtable(main_, 0, 0);
    for (const auto& [name, method] : methods) {
      api.lua_pushcclosure(main_, method, 0);
      api.lua_setfield(main_, -2, name);
    }
    return api.luaL_ref(main_, LUA_REGISTRYINDEX);
  }

  void set_member(const char* name) {
    api.lua_setfield(main_, -2, name);
    api.lua_settop(main_, 0);
  }

  void push_object(lua_State* lua, const Holder& object) {
    api.lua_createtable(lua, 0, 1);
    new (api.lua_newuserdatauv(lua, sizeof(Holder), 0)) Holder(object);
    push(lua, Kept{holder_traits_});
    api.lua_setmetatable(lua, -2);
    api.lua_rawsetp(lua, -2, this);
    push(lua, Kept{object_traits_});
    api.lua_setmetatable(lua, -2);
  }

  void push_table(lua_State* lua, const Table& table) {
    api.lua_createtable(lua, 0, static_cast<int>(table.entries.size()));
    for (const auto& [key, value] : table.entries) {
      push(lua, key);
      push(lua, value);
      api.lua_rawset(lua, -3);
    }
  }

  void push(lua_State* lua, const Value& value) {
    api.lua_checkstack(lua, kStackRoom);
    std::visit(Overloaded{[&](Nil) { api.lua_pushnil(lua); },
                          [&](bool truth) { api.lua_pushboolean(lua, static_cast<int>(truth)); },
                          [&](std::int64_t number) { api.lua_pushinteger(lua, number); },
                          [&](double number) { api.lua_pushnumber(lua, number); },
                          [&](const std::string& text) { api.lua_pushlstring(lua, text.data(), text.size()); },
                          [&](const Holder& object) { push_object(lua, object); },
                          [&](const std::shared_ptr<const Table>& table) { push_table(lua, *table); },
                          [&](Kept kept) { api.lua_rawgeti(lua, LUA_REGISTRYINDEX, kept.reference); }},
               value);
  }

  // What is none of ours reads as an empty table.
  Value read(lua_State* lua, int index) {
    std::size_t size = 0;
    switch (api.lua_type(lua, index)) {
      case LUA_TNONE:
      case LUA_TNIL: return {};
      case LUA_TBOOLEAN: return api.lua_toboolean(lua, index) != 0;
      case LUA_TNUMBER:
        if (api.lua_isinteger(lua, index) != 0) return whole(api.lua_tointegerx(lua, index, nullptr));
        return api.lua_tonumberx(lua, index, nullptr);
      case LUA_TSTRING: {
        const char* text = api.lua_tolstring(lua, index, &size);
        return std::string(text, size);
      }
      default: break;
    }
    auto object = object_at(lua, index);
    return object ? Value(std::move(object)) : table_of({});
  }

  Values read_all(lua_State* lua) {
    api.lua_checkstack(lua, kStackRoom);
    Values values(api.lua_gettop(lua));
    for (int index = 0; index < std::ssize(values); ++index) values[index] = read(lua, index + 1);
    return values;
  }

  // Raw, since a script may have made the reading of an unset global an error.
  int push_global(std::string_view name) {
    api.lua_rawgeti(main_, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    api.lua_pushlstring(main_, name.data(), name.size());
    const int type = api.lua_rawget(main_, -2);
    api.lua_rotate(main_, -2, 1);
    api.lua_settop(main_, -2);
    return type;
  }

  std::unexpected<Error> take_error(int status) {
    auto message = text_of(read(main_, -1)).value_or("it raised an error");
    api.lua_settop(main_, 0);
    if (status != LUA_ERRMEM) return fail(std::move(message));
    return fail(ErrorCode::TooLarge, format("it needed more than {} MiB", kMaxMemoryBytes >> 20));
  }

  Result<> compile(std::string_view text, std::string_view name) {
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    if (text.starts_with('#')) text.remove_prefix(std::min(text.find('\n'), text.size()));
    const int status = api.luaL_loadbufferx(main_, text.data(), text.size(), format("@{}", name).c_str(), "t");
    return status == LUA_OK ? Result<>() : take_error(status);
  }

  Result<Values> call_pushed(std::span<const Value> arguments) {
    for (const auto& value : arguments) push(main_, value);
    in_script_ = true;
    const int status = api.lua_pcallk(main_, static_cast<int>(arguments.size()), LUA_MULTRET, 0, 0, nullptr);
    in_script_ = false;
    if (status != LUA_OK) return take_error(status);
    auto results = read_all(main_);
    api.lua_settop(main_, 0);
    return results;
  }

  std::size_t used_ = 0;
  bool in_script_ = false;
  std::deque<Function> functions_;
  lua_State* main_;
  int holder_traits_ = 0;
  int object_traits_ = 0;
  int slurm_ = 0;
};

}  // namespace

Result<std::unique_ptr<Interpreter>> Interpreter::create() {
  SLUICE_TRY(load_library());
  return std::make_unique<State>();
}

}  // namespace sluice::lua
