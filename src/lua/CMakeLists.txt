# Only Lua's headers: the library is loaded by the call that needs it.
find_path(LUA_HEADERS lua.hpp PATH_SUFFIXES lua5.4 lua-5.4 REQUIRED)
sluice_library(lua USES config render wire)
target_include_directories(sluice_lua SYSTEM PRIVATE ${LUA_HEADERS})
