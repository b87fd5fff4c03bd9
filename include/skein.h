/* Skein as a C library. The manual's page is docs/embedding.md.
 *
 * Failure: a call that can fail returns a status, and skein_last_error() says why. Nothing throws, exits or installs
 *          a signal handler. A null pointer is an error unless it is said to be allowed.
 * Threads: any thread may use a simulation, and calls on one take turns. Simulations run side by side. A frame never
 *          changes, so any thread may read it at any time.
 * Text:    UTF-8, ending in a zero byte. A string that is returned belongs to the library, and lasts until the same
 *          thread next calls the same function.
 */
#ifndef SKEIN_H
#define SKEIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct skein_simulation skein_simulation;
typedef struct skein_frame skein_frame;

typedef enum skein_status {
  SKEIN_OK = 0,
  SKEIN_FAULT = 1,   /* The model failed. The run is over, and later calls on it fail in the same way. */
  SKEIN_REFUSED = 2, /* An argument is wrong. Nothing has changed. */
  SKEIN_BROKEN = 3   /* Memory ran out, or Skein has a bug. */
} skein_status;

typedef struct skein_error {
  const char* message; /* The whole report, as the command line prints it. */
  const char* file;    /* "" if no file is to blame. */
  int line;            /* 0 if no line is. */
} skein_error;

/* Start from SKEIN_DEFAULTS, and change what you need. */
typedef struct skein_options {
  size_t size;               /* Of this struct, so that later releases can add to it. */
  const char* const* params; /* Such as "birds=1000", then a null. May be null. */
  uint64_t seed;
  double timeout; /* Seconds for loading, setup or any one tick; 0 for no limit. */
  int threads;    /* 0 for every core. */
  int compile;    /* 0 runs everything on LuaJIT, with the same result. */
  int history;    /* 1 keeps every tick's metrics and log rows, and not just the latest tick's. */
} skein_options;
#define SKEIN_DEFAULTS {sizeof(skein_options), NULL, 1, 60.0, 0, 1, 0}

/* One field of a table. Rows are in id order, and row r is values[r * width] to values[r * width + width - 1]. */
typedef struct skein_column {
  const char* name; /* "bird.pos" */
  /* "f64", "f32", "q16", "i32" or "u8"; "bool" (0 or 1); "id"; "ref" (an id, or 0 for nil); "enum" or "string" (an
   * index into labels). A blank metric is NaN. */
  const char* type;
  const double* values;
  size_t rows;
  size_t components; /* 2 or 3 for vectors, else 1. */
  size_t width;      /* components, times the items of an array. */
  const char* const* labels;
  size_t label_count;
} skein_column;

/* Such as "1.2.0". */
const char* skein_version(void);
/* This thread's latest failure. Never null; it lasts until the thread's next failure. */
const skein_error* skein_last_error(void);

/* Loads a model and sets it up, making tick 0. `options` may be null. On failure *simulation is null. */
skein_status skein_open(const char* model, const skein_options* options, skein_simulation** simulation);
/* No other call on it may be under way. Its frames live on. Null is allowed. */
void skein_close(skein_simulation* simulation);

/* Runs so many ticks, or fewer if the model calls sk.stop. */
skein_status skein_step(skein_simulation* simulation, int64_t ticks);
skein_status skein_tick(skein_simulation* simulation, int64_t* tick);
skein_status skein_stopped(skein_simulation* simulation, int* stopped);
skein_status skein_hash(skein_simulation* simulation, uint64_t* hash);
/* Takes the oldest unread warning, or gives null: code that was not compiled, or a command that failed in its tick. */
skein_status skein_next_warning(skein_simulation* simulation, const char** warning);

/* Checks one JSON command, and keeps it for the start of its "tick", or of the next. */
skein_status skein_command(skein_simulation* simulation, const char* json);

/* Read and change one key, such as "params/sight" or "bird/17/vel", at once. The value is JSON. */
skein_status skein_get(skein_simulation* simulation, const char* key, const char** json);
skein_status skein_set(skein_simulation* simulation, const char* key, const char* json);
/* The same for a number, a vector or an array of numbers: exactly `count` in all. */
skein_status skein_get_numbers(skein_simulation* simulation, const char* key, double* values, size_t count);
skein_status skein_set_numbers(skein_simulation* simulation, const char* key, const double* values, size_t count);

/* Copies a column, such as "bird.pos", and sets *count to how many numbers it has. Fails if that is more than
 * `capacity`. With null `values` and a capacity of 0, it only counts. */
skein_status skein_read_column(skein_simulation* simulation, const char* name, double* values, size_t capacity,
                               size_t* count);

/* Takes a picture of the present tick, which stays as it is while later ones run. `names` lists columns ("bird.pos")
 * or whole tables ("bird"), then a null; null takes everything. The tables are the kinds (with the column "id"), the
 * logs and "metrics" (with "tick"), "globals" and "params". On failure *frame is null. */
skein_status skein_take_frame(skein_simulation* simulation, const char* const* names, skein_frame** frame);
/* Null is allowed. */
void skein_release_frame(skein_frame* frame);

skein_status skein_frame_tick(const skein_frame* frame, int64_t* tick);
/* One column by name, or all of them as an array. They last as long as the frame. */
skein_status skein_frame_column(const skein_frame* frame, const char* name, const skein_column** column);
skein_status skein_frame_columns(const skein_frame* frame, const skein_column** columns, size_t* count);
/* For a column of arrays: their length, then that of the arrays in them, and so on. A row holds its items with the last
 * index running fastest. A list is such an array, whose lengths are the column NAME.length.
 * *depth is 0 for any other column. The lengths last as long as the frame. */
skein_status skein_frame_shape(const skein_frame* frame, const char* name, const size_t** lengths, size_t* depth);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
