/* Skein as a C library. The manual's page is docs/embedding.md.
 * libskein-runtime has the same functions and no compiler: see docs/shipping.md.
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
typedef struct skein_snapshot skein_snapshot;
struct ArrowArrayStream;

typedef enum skein_status {
  SKEIN_OK = 0,
  SKEIN_FAULT = 1,   /* The model failed. The run can be read or restored; other calls fail in the same way. */
  SKEIN_REFUSED = 2, /* An argument is wrong. Nothing has changed. */
  SKEIN_BROKEN = 3   /* Memory ran out, or Skein has a bug. */
} skein_status;

typedef struct skein_error {
  const char* message; /* The whole report, as the command line prints it. */
  const char* file;    /* "" if no file is to blame. */
  int line;            /* 0 if no line is. */
} skein_error;

/* Supplies a file that the model reads, by its path from the model's folder. It returns 1 and sets *bytes and *size,
 * which must last until it is next called, or returns 0 to leave that file to the disk. */
typedef int (*skein_file_function)(void* context, const char* name, const void** bytes, size_t* size);
/* Answers a call of sk.host(name), whose arguments are a JSON list. It returns 0 and sets *answer to JSON, or returns 1
 * and sets it to why it failed. The text must last until it is next called. It cannot use that simulation. */
typedef int (*skein_host_function)(void* context, const char* name, const char* arguments, const char** answer);

/* Start from SKEIN_DEFAULTS, and change what you need. */
typedef struct skein_options {
  size_t size;               /* Of this struct, so that later releases can add to it. */
  const char* const* params; /* Such as "birds=1000", then a null. May be null. */
  uint64_t seed;
  double timeout;     /* Seconds for loading, setup or any one tick; 0 for no limit. */
  int threads;        /* 0 for every core. */
  int compile;        /* 0 runs everything on LuaJIT, with the same result. */
  int history;        /* 1 keeps every tick's metrics and log rows, and not just the latest tick's. */
  const char* record; /* A file to record to, or null. These three are as skein_record takes them. */
  int64_t record_every;
  int force;
  int reseed;   /* For skein_load: 1 makes later draws with `seed`, and 0 goes on with the save's. */
  int64_t tick; /* For skein_load: the tick to go on from, or -1 for the file's last. */
  /* Each may be null. The simulation and its clones call them for as long as they live, with `context`. */
  skein_file_function read_file;
  skein_host_function host;
  void* context;
  int gpu;          /* 1 runs what can on an NVIDIA GPU, with the same result. Opening fails if there is none. */
  const char* pack; /* For skein_load: the pack that has the saved model's kernels, or null. */
} skein_options;
#define SKEIN_DEFAULTS {sizeof(skein_options), NULL, 1, 60.0, 0, 1, 0, NULL, 10, 0, 0, -1, NULL, NULL, NULL, 0, NULL}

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

/* The type of the numbers in a caller's array. */
typedef enum skein_type { SKEIN_F64 = 0, SKEIN_F32 = 1, SKEIN_I64 = 2, SKEIN_I32 = 3, SKEIN_U8 = 4 } skein_type;

/* A caller's values for one field, laid out as in skein_column and with the same meanings. */
typedef struct skein_array {
  const char* field; /* "pos" */
  skein_type type;
  const void* values;
  size_t count;              /* Of numbers in all. */
  const char* const* labels; /* The strings that the values index, then a null. Null unless they do. */
} skein_array;

/* One thing that two runs do not have alike: its key or name, and its value in each. */
typedef struct skein_difference {
  const char* where;
  const char* first;
  const char* second;
} skein_difference;

/* Such as "1.2.0". */
const char* skein_version(void);
/* This thread's latest failure. Never null; it lasts until the thread's next failure. */
const skein_error* skein_last_error(void);

/* Loads a model, from its Lua file or its pack, and sets it up, making tick 0. `options` may be null. On failure
 * *simulation is null. */
skein_status skein_open(const char* model, const skein_options* options, skein_simulation** simulation);
/* No other call on it may be under way. Its frames and snapshots live on. Null is allowed. */
void skein_close(skein_simulation* simulation);

/* Runs so many ticks, or fewer if the model calls sk.stop. */
skein_status skein_step(skein_simulation* simulation, int64_t ticks);
/* Starts again from setup, as skein_open would with the present seed and params, also after a fault. `seed` and
 * `params` (as in the options) change those, and either may be null. */
skein_status skein_reset(skein_simulation* simulation, const uint64_t* seed, const char* const* params);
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

/* Describes a field of a kind or of the globals, or a kind's "id", as skein_frame_column and skein_frame_shape do. It
 * has its present rows, but no values, and no labels for strings. It lasts until this thread's next such call. */
skein_status skein_describe_column(skein_simulation* simulation, const char* name, const skein_column** column,
                                   const size_t** lengths, size_t* depth);
/* Copies such a column, unless it holds strings, straight into exactly `count` numbers of a type that can hold it. */
skein_status skein_copy_column(skein_simulation* simulation, const char* name, skein_type type, void* values,
                               size_t count);

/* These change many agents at once. Values are checked as any store is, and either all is done or nothing.
 * Null `ids` set the field of every agent, in id order. */
skein_status skein_set_column(skein_simulation* simulation, const char* kind, const skein_array* values,
                              const int64_t* ids, size_t id_count);
/* The newborn get the ids from *first_id up, and their defaults for the fields that are not given. */
skein_status skein_spawn(skein_simulation* simulation, const char* kind, size_t agents, const skein_array* fields,
                         size_t field_count, int64_t* first_id);
skein_status skein_kill(skein_simulation* simulation, const char* kind, const int64_t* ids, size_t count);

/* Gives many agents an order at once. Their tickets are the numbers from *first_ticket up. `options` is null or a JSON
 * object with any of "arg", "priority" and "replace", as in a command, or in place of "arg" a list, "each". */
skein_status skein_order(skein_simulation* simulation, const char* kind, const int64_t* ids, size_t count,
                         const char* order, const char* options, int64_t* first_ticket);
typedef enum skein_ticket_state {
  SKEIN_QUEUED = 0,
  SKEIN_RUNNING = 1,
  SKEIN_DONE = 2,
  SKEIN_FAILED = 3,
  SKEIN_CANCELLED = 4
} skein_ticket_state;
skein_status skein_ticket_states(skein_simulation* simulation, const int64_t* tickets, size_t count,
                                 skein_ticket_state* states);
skein_status skein_cancel(skein_simulation* simulation, const int64_t* tickets, size_t count);

/* Takes a picture of the present tick, which stays as it is while later ones run. `names` lists columns ("bird.pos")
 * or whole tables ("bird"), then a null; null takes everything. The tables are the kinds (with the column "id"), the
 * logs and "metrics" (with "tick"), "globals" and "params". On failure *frame is null. */
skein_status skein_take_frame(skein_simulation* simulation, const char* const* names, skein_frame** frame);
/* A frame of the rows that a log has gained since this was last called for it. */
skein_status skein_drain(skein_simulation* simulation, const char* log, skein_frame** frame);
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

/* A table as it is now, through Arrow's C stream interface. It has the columns of its CSV, each in its own type. The
 * caller releases the stream, which may outlive the simulation. */
skein_status skein_arrow(skein_simulation* simulation, const char* table, struct ArrowArrayStream* stream);
/* The same from a recording: all of a log or of "metrics", or another table at a stored frame (-1 for the last). */
skein_status skein_recording_arrow(const char* file, const char* table, int64_t tick, struct ArrowArrayStream* stream);
/* Another stream of the same rows from their start, which shares their memory. `stream` must be one of Skein's. */
skein_status skein_copy_arrow(const struct ArrowArrayStream* stream, struct ArrowArrayStream* copy);

/* Serves the viewer on this machine, in place of any that the simulation had, until it is closed. Port 0 is any, and -1
 * only stops serving. `public_url` is null, or where a proxy shows it. *url is what to open. */
skein_status skein_view(skein_simulation* simulation, int port, const char* public_url, const char** url);

/* A run as a value. See docs/saving.md. If something cannot be saved, the error names it and the run goes on. */

/* The whole state, in memory. A snapshot never changes, and can be restored any number of times, also after a fault,
 * into its own simulation or into another that was loaded alike. */
skein_status skein_take_snapshot(skein_simulation* simulation, skein_snapshot** snapshot);
skein_status skein_restore(skein_simulation* simulation, const skein_snapshot* snapshot);
/* Null is allowed. */
void skein_release_snapshot(skein_snapshot* snapshot);

/* An independent world. `seed` is for its later draws, and `params` are as in the options. Either may be null. */
skein_status skein_clone(skein_simulation* simulation, const uint64_t* seed, const char* const* params,
                         skein_simulation** clone);

/* A file that stands alone, with the model in it. An old file is replaced only by a whole one. */
skein_status skein_save(skein_simulation* simulation, const char* file);
/* The bytes of such a file. Release them with skein_release_bytes, which allows null. */
skein_status skein_save_bytes(skein_simulation* simulation, const void** bytes, size_t* size);
void skein_release_bytes(const void* bytes);
/* Go on from a save or a recording. The params of `options`, which may be null, change those of the saved run. */
skein_status skein_load(const char* file, const skein_options* options, skein_simulation** simulation);
skein_status skein_load_bytes(const void* bytes, size_t size, const skein_options* options,
                              skein_simulation** simulation);

/* Covers all that a snapshot holds but past metrics and logs. It may change from release to release. */
skein_status skein_state_hash(skein_simulation* simulation, uint64_t* hash);
/* The first fields, queues and variables that differ. They last until this thread's next such call. */
skein_status skein_diff(skein_simulation* first, skein_simulation* second, const skein_difference** differences,
                        size_t* count);

/* Records from the present tick on, with a frame every `every` ticks. An existing file is an error unless `force` is 1.
 * A null file ends the recording, as skein_close does, and says whether all of it was written. */
skein_status skein_record(skein_simulation* simulation, const char* file, int64_t every, int force);

/* Takes the model's files as they are now, or those of `model` unless it is null, and keeps the world. */
skein_status skein_reload(skein_simulation* simulation, const char* model);

/* The names of a model's params, as a JSON list. It loads the model, or with `from_save` the one in a save, and runs
 * nothing. `options` may be null. */
skein_status skein_param_names(const char* model, const skein_options* options, int from_save, const char** json);

/* Batches: many worlds of one model, each with the bits that it would have alone. See docs/batches.md.
 * An array has an item for each world unless more is said. A mask has a byte, which is not 0 for the worlds that are
 * meant; a null mask means all. If worlds fail, the others still do what was asked, and the status is SKEIN_FAULT. A
 * world that has failed can be read and reset. */
typedef struct skein_batch skein_batch;

/* Null `seeds` are 1 to `worlds`. `options` may be null; its seed, history and recording are not used. Its threads
 * are for all the worlds together, and any of them may call its functions. On failure *batch is null. */
skein_status skein_open_batch(const char* model, const skein_options* options, size_t worlds, const uint64_t* seeds,
                              skein_batch** batch);
/* No other call on it may be under way. Null is allowed. */
void skein_close_batch(skein_batch* batch);
/* Runs so many ticks of each world, or fewer where the model calls sk.stop. */
skein_status skein_batch_step(skein_batch* batch, int64_t ticks, const uint8_t* mask);
/* Takes worlds back to tick 0. With null `seeds`, each keeps its own. */
skein_status skein_batch_reset(skein_batch* batch, const uint8_t* mask, const uint64_t* seeds);
skein_status skein_batch_ticks(skein_batch* batch, int64_t* ticks);
/* 1 where the model has called sk.stop, or has failed. */
skein_status skein_batch_stopped(skein_batch* batch, uint8_t* stopped);
skein_status skein_batch_hashes(skein_batch* batch, uint64_t* hashes);
/* As skein_next_warning. What several worlds say is given once. */
skein_status skein_batch_next_warning(skein_batch* batch, const char** warning);
/* How many rows each world has in a table: a kind, "globals", "metrics", or a log, which holds the latest tick's. */
skein_status skein_batch_counts(skein_batch* batch, const char* table, int64_t* counts);
/* Describes a column, with no rows, as skein_frame_column and skein_frame_shape do. It lasts as long as the batch. */
skein_status skein_batch_column(skein_batch* batch, const char* name, const skein_column** column,
                                const size_t** lengths, size_t* depth);
/* Copy a column out and in. `values` has `count` numbers, and each world an equal share of them. Its rows must fill
 * that share unless `padded` is 1; the rest is then left alone. A write is checked as any store is, and reaches every
 * world or none. Strings are indexes into `labels`, which end in a null: those of a read last until the next. Otherwise
 * `labels` may be null. */
skein_status skein_batch_read(skein_batch* batch, const char* name, skein_type type, void* values, size_t count,
                              int padded, const char* const** labels);
skein_status skein_batch_write(skein_batch* batch, const char* name, skein_type type, const void* values, size_t count,
                               int padded, const char* const* labels);

/* Sweeps: each row of a design with each seed, on threads of the library's. See docs/sweeps.md. */
typedef struct skein_sweep skein_sweep;

typedef struct skein_sweep_plan {
  size_t size;               /* Of this struct, so that later releases can add to it. */
  const char* const* params; /* The names of the design's columns, then a null. May be null. */
  const char* const* values; /* Its cells, row by row, as they would follow the "=" in an option's param. */
  size_t rows;
  const uint64_t* seeds; /* May be null: the options' seed, or else the save's. */
  size_t seed_count;
  int seed_by_row; /* 1: `seeds` has one for each row, which runs with that alone. */
  int64_t ticks;   /* The tick to stop at. */
  int every_tick;  /* 1 gives a row of results for every tick, and not only for the last. */
  int from_save;   /* 1: the model is a save or a recording, and every run branches from its last tick. */
} skein_sweep_plan;

/* Checks the plan and starts its runs. `options` may be null. On failure *sweep is null. */
skein_status skein_start_sweep(const char* model, const skein_options* options, const skein_sweep_plan* plan,
                               skein_sweep** sweep);
/* Interrupts the runs that are under way. No other call on it may be. Null is allowed. */
void skein_close_sweep(skein_sweep* sweep);
/* Returns when every run is done, or after so many seconds. A run that has failed is done too. */
skein_status skein_sweep_wait(skein_sweep* sweep, double seconds, size_t* done, size_t* total);
skein_status skein_sweep_next_warning(skein_sweep* sweep, const char** warning);
/* Waits for the end, and gives "runs.row" (of the design, from 0), "runs.seed" and "runs.error" (as strings, the second
 * "" if all went well), "runs.tick" and each "metrics.NAME". They last as long as the sweep. */
skein_status skein_sweep_results(skein_sweep* sweep, const skein_column** columns, size_t* count);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
