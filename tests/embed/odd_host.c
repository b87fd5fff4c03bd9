/* A host that rounds its own way, in the locale that its environment names. It sets and reads back numbers, and prints
 * the hash and how it writes a half. Usage: host MODEL ROUNDING, where ROUNDING is 0 to 3. */
#include <fenv.h>
#include <inttypes.h>
#include <locale.h>
#include <skein.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(holds) require(holds, #holds)

static void require(int holds, const char* text) {
  if (holds) return;
  fprintf(stderr, "%s\n%s\n", text, skein_last_error()->message);
  exit(1);
}

int main(int argc, char** argv) {
  static const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  static const double numbers[] = {0.1, 0.3, 1.0 / 3, -2.0 / 3, 1e23, 5e-324, 1.7976931348623157e308};
  REQUIRE(argc == 3);
  REQUIRE(setlocale(LC_ALL, "") != NULL);
  const int rounding = roundings[atoi(argv[2])];
  fesetround(rounding);

  const char* params[] = {"step=0.7", NULL};
  skein_options options = SKEIN_DEFAULTS;
  options.params = params;
  skein_simulation* simulation = NULL;
  REQUIRE(skein_open(argv[1], &options, &simulation) == SKEIN_OK);
  for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; ++i) {
    double read = 0;
    REQUIRE(skein_set_numbers(simulation, "globals/given", &numbers[i], 1) == SKEIN_OK);
    REQUIRE(skein_get_numbers(simulation, "globals/given", &read, 1) == SKEIN_OK);
    REQUIRE(read == numbers[i]);
  }
  REQUIRE(skein_set(simulation, "globals/given", "0.3") == SKEIN_OK);
  REQUIRE(skein_command(simulation, "{\"tick\": 2, \"set\": \"params/step\", \"value\": 0.1}") == SKEIN_OK);
  REQUIRE(skein_step(simulation, 3) == SKEIN_OK);
  uint64_t hash = 0;
  REQUIRE(skein_hash(simulation, &hash) == SKEIN_OK);
  skein_close(simulation);

  REQUIRE(fegetround() == rounding);
  printf("%016" PRIx64 " %.1f\n", hash, 0.5);
  return 0;
}
