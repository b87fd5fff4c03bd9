/* A host that times either library, on one thread. `host MODEL TICKS [PARAM...]` opens a model, steps once, and then
 * steps so many times. `host PACK from SAVE` loads a save instead. */
#include <inttypes.h>
#include <skein.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void check(skein_status status) {
  if (status == SKEIN_OK) return;
  fprintf(stderr, "%s\n", skein_last_error()->message);
  exit(1);
}

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  skein_options options = SKEIN_DEFAULTS;
  skein_simulation* run = NULL;
  options.threads = 1;

  const double begun = now_ms();
  if (strcmp(argv[2], "from") == 0) {
    options.pack = argv[1];
    check(skein_load(argv[3], &options, &run));
  } else {
    options.params = (const char* const*)argv + 3;
    check(skein_open(argv[1], &options, &run));
  }
  const double opened = now_ms();
  check(skein_step(run, 1));
  const double stepped = now_ms();
  check(skein_step(run, atoi(argv[2])));
  const double ended = now_ms();

  const char* warning = NULL;
  uint64_t hash = 0;
  while (skein_next_warning(run, &warning) == SKEIN_OK && warning != NULL) puts(warning);
  check(skein_hash(run, &hash));
  printf("open_ms=%g first_ms=%g later_ms=%g %016" PRIx64 "\n", opened - begun, stepped - opened, ended - stepped,
         hash);
  skein_close(run);
  return 0;
}
