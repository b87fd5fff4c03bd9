/* A host with a Lua of its own, which it uses before, during and after a simulation. It prints the simulation's hash,
 * its Lua's version, and whether a model's error came back as one.
 * Usage: host MODEL [LIBSKEIN]. With OPENS_SKEIN defined, it finds Skein through dlopen. */
#include <dlfcn.h>
#include <inttypes.h>
#include <lauxlib.h>
#include <lualib.h>
#include <skein.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef OPENS_SKEIN
#define CALL(name) ((__typeof__(name)*)dlsym(dlopen(argv[2], RTLD_NOW | RTLD_GLOBAL), #name))
#else
#define CALL(name) name
#endif

static void require(int holds) {
  if (!holds) exit(1);
}

int main(int argc, char** argv) {
  require(argc > 1);
  lua_State* lua = luaL_newstate();
  luaL_openlibs(lua);

  const char* params[] = {"fail_at=4", NULL};
  skein_options options = SKEIN_DEFAULTS;
  options.params = params;
  options.compile = 0;
  skein_simulation* zoo = NULL;
  uint64_t hash = 0;
  require(CALL(skein_open)(argv[1], &options, &zoo) == SKEIN_OK);
  require(luaL_dostring(lua, "which = _VERSION .. (jit and ' jit' or '')") == 0);
  require(CALL(skein_step)(zoo, 3) == SKEIN_OK);
  require(CALL(skein_hash)(zoo, &hash) == SKEIN_OK);
  const int failed = CALL(skein_step)(zoo, 1) == SKEIN_FAULT;
  CALL(skein_close)(zoo);

  require(luaL_dostring(lua, "return which") == 0);
  printf("%016" PRIx64 " %s %s\n", hash, lua_tostring(lua, -1), failed ? "fault" : "no fault");
  lua_close(lua);
  return 0;
}
