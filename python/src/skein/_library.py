"""The C library. cffi lets go of the interpreter lock for every call."""

import functools
import os
from pathlib import Path
from typing import Any

import cffi

from skein._errors import InputError, ModelError, SkeinError

# The part of skein.h that is used here. A test holds the two together.
DECLARATIONS = """
typedef struct skein_simulation skein_simulation;
typedef struct skein_frame skein_frame;
typedef enum skein_status { SKEIN_OK = 0, SKEIN_FAULT = 1, SKEIN_REFUSED = 2, SKEIN_BROKEN = 3 } skein_status;
typedef struct skein_error { const char* message; const char* file; int line; } skein_error;
typedef int (*skein_file_function)(void* context, const char* name, const void** bytes, size_t* size);
typedef int (*skein_host_function)(void* context, const char* name, const char* arguments, const char** answer);
typedef struct skein_options { size_t size; const char* const* params; uint64_t seed; double timeout; int threads; int
    compile; int history; const char* record; int64_t record_every; int force; int reseed; int64_t tick;
    skein_file_function read_file; skein_host_function host; void* context; int gpu; const char* pack; } skein_options;
typedef struct skein_column { const char* name; const char* type; const double* values; size_t rows;
    size_t components; size_t width; const char* const* labels; size_t label_count; } skein_column;
struct ArrowArrayStream;
typedef struct skein_snapshot skein_snapshot;
typedef enum skein_type { SKEIN_F64 = 0, SKEIN_F32 = 1, SKEIN_I64 = 2, SKEIN_I32 = 3, SKEIN_U8 = 4 } skein_type;
typedef struct skein_array { const char* field; skein_type type; const void* values; size_t count; const char* const*
    labels; } skein_array;
typedef struct skein_difference { const char* where; const char* first; const char* second; } skein_difference;
typedef enum skein_ticket_state { SKEIN_QUEUED = 0, SKEIN_RUNNING = 1, SKEIN_DONE = 2, SKEIN_FAILED = 3, SKEIN_CANCELLED
    = 4 } skein_ticket_state;
const skein_error* skein_last_error(void);
skein_status skein_open(const char* model, const skein_options* options, skein_simulation** simulation);
void skein_close(skein_simulation* simulation);
skein_status skein_step(skein_simulation* simulation, int64_t ticks);
skein_status skein_reset(skein_simulation* simulation, const uint64_t* seed, const char* const* params);
skein_status skein_tick(skein_simulation* simulation, int64_t* tick);
skein_status skein_stopped(skein_simulation* simulation, int* stopped);
skein_status skein_hash(skein_simulation* simulation, uint64_t* hash);
skein_status skein_next_warning(skein_simulation* simulation, const char** warning);
skein_status skein_command(skein_simulation* simulation, const char* json);
skein_status skein_get(skein_simulation* simulation, const char* key, const char** json);
skein_status skein_set(skein_simulation* simulation, const char* key, const char* json);
skein_status skein_describe_column(skein_simulation* simulation, const char* name, const skein_column** column, const
    size_t** lengths, size_t* depth);
skein_status skein_copy_column(skein_simulation* simulation, const char* name, skein_type type, void* values, size_t
    count);
skein_status skein_set_column(skein_simulation* simulation, const char* kind, const skein_array* values, const int64_t*
    ids, size_t id_count);
skein_status skein_spawn(skein_simulation* simulation, const char* kind, size_t agents, const skein_array* fields,
    size_t field_count, int64_t* first_id);
skein_status skein_kill(skein_simulation* simulation, const char* kind, const int64_t* ids, size_t count);
skein_status skein_order(skein_simulation* simulation, const char* kind, const int64_t* ids, size_t count, const char*
    order, const char* options, int64_t* first_ticket);
skein_status skein_ticket_states(skein_simulation* simulation, const int64_t* tickets, size_t count, skein_ticket_state*
    states);
skein_status skein_cancel(skein_simulation* simulation, const int64_t* tickets, size_t count);
skein_status skein_drain(skein_simulation* simulation, const char* log, skein_frame** frame);
skein_status skein_arrow(skein_simulation* simulation, const char* table, struct ArrowArrayStream* stream);
skein_status skein_recording_arrow(const char* file, const char* table, int64_t tick, struct ArrowArrayStream* stream);
skein_status skein_copy_arrow(const struct ArrowArrayStream* stream, struct ArrowArrayStream* copy);
skein_status skein_view(skein_simulation* simulation, int port, const char* public_url, const char** url);
skein_status skein_take_snapshot(skein_simulation* simulation, skein_snapshot** snapshot);
skein_status skein_restore(skein_simulation* simulation, const skein_snapshot* snapshot);
void skein_release_snapshot(skein_snapshot* snapshot);
skein_status skein_clone(skein_simulation* simulation, const uint64_t* seed, const char* const* params,
    skein_simulation** clone);
skein_status skein_save(skein_simulation* simulation, const char* file);
skein_status skein_save_bytes(skein_simulation* simulation, const void** bytes, size_t* size);
void skein_release_bytes(const void* bytes);
skein_status skein_load(const char* file, const skein_options* options, skein_simulation** simulation);
skein_status skein_load_bytes(const void* bytes, size_t size, const skein_options* options, skein_simulation**
    simulation);
skein_status skein_state_hash(skein_simulation* simulation, uint64_t* hash);
skein_status skein_diff(skein_simulation* first, skein_simulation* second, const skein_difference** differences, size_t*
    count);
skein_status skein_record(skein_simulation* simulation, const char* file, int64_t every, int force);
skein_status skein_reload(skein_simulation* simulation, const char* model);
skein_status skein_take_frame(skein_simulation* simulation, const char* const* names, skein_frame** frame);
void skein_release_frame(skein_frame* frame);
skein_status skein_frame_tick(const skein_frame* frame, int64_t* tick);
skein_status skein_frame_columns(const skein_frame* frame, const skein_column** columns, size_t* count);
skein_status skein_frame_shape(const skein_frame* frame, const char* name, const size_t** lengths, size_t* depth);
skein_status skein_param_names(const char* model, const skein_options* options, int from_save, const char** json);
typedef struct skein_batch skein_batch;
skein_status skein_open_batch(const char* model, const skein_options* options, size_t worlds, const uint64_t* seeds,
    skein_batch** batch);
void skein_close_batch(skein_batch* batch);
skein_status skein_batch_step(skein_batch* batch, int64_t ticks, const uint8_t* mask);
skein_status skein_batch_reset(skein_batch* batch, const uint8_t* mask, const uint64_t* seeds);
skein_status skein_batch_ticks(skein_batch* batch, int64_t* ticks);
skein_status skein_batch_stopped(skein_batch* batch, uint8_t* stopped);
skein_status skein_batch_hashes(skein_batch* batch, uint64_t* hashes);
skein_status skein_batch_next_warning(skein_batch* batch, const char** warning);
skein_status skein_batch_counts(skein_batch* batch, const char* table, int64_t* counts);
skein_status skein_batch_column(skein_batch* batch, const char* name, const skein_column** column, const size_t**
    lengths, size_t* depth);
skein_status skein_batch_read(skein_batch* batch, const char* name, skein_type type, void* values, size_t count, int
    padded, const char* const** labels);
skein_status skein_batch_write(skein_batch* batch, const char* name, skein_type type, const void* values, size_t
    count, int padded, const char* const* labels);
typedef struct skein_sweep skein_sweep;
typedef struct skein_sweep_plan { size_t size; const char* const* params; const char* const* values; size_t rows;
    const uint64_t* seeds; size_t seed_count; int seed_by_row; int64_t ticks; int every_tick; int from_save; }
    skein_sweep_plan;
skein_status skein_start_sweep(const char* model, const skein_options* options, const skein_sweep_plan* plan,
    skein_sweep** sweep);
void skein_close_sweep(skein_sweep* sweep);
skein_status skein_sweep_wait(skein_sweep* sweep, double seconds, size_t* done, size_t* total);
skein_status skein_sweep_next_warning(skein_sweep* sweep, const char** warning);
skein_status skein_sweep_results(skein_sweep* sweep, const skein_column** columns, size_t* count);
"""
# Arrow's own, as far as its memory and its release go.
ARROW_STREAM = "struct ArrowArrayStream { void* calls[3]; void (*release)(struct ArrowArrayStream*); void* data; };"
FILE_NAME = "libskein.so.0"

ffi = cffi.FFI()
ffi.cdef(DECLARATIONS + ARROW_STREAM)


def _locate() -> str:
    package = Path(__file__).resolve().parent
    in_wheel, in_install_tree, in_checkout = package, package / "../../..", package / "../../../build/release"
    for folder in (in_wheel, in_install_tree, in_checkout):
        if (folder / FILE_NAME).exists():
            return str(folder / FILE_NAME)
    return FILE_NAME


@functools.cache
def library() -> Any:
    try:
        return ffi.dlopen(os.environ.get("SKEIN_LIBRARY") or _locate())
    except OSError as error:
        raise SkeinError(f"{error}\nBuild it with `make`, or name it in SKEIN_LIBRARY.") from None


def text(pointer: Any) -> str:
    return str(ffi.string(pointer).decode(errors="replace"))


def c_string(value: str) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"expected a string, not {value!r}")
    if "\0" in value:
        raise InputError(f"{value!r} holds a zero byte")
    return value.encode(errors="surrogateescape")


class StringList:
    """Strings and then a null, for as long as this object lives."""

    def __init__(self, strings: list[str]) -> None:
        self._items = [ffi.new("char[]", c_string(string)) for string in strings]
        self.pointer = ffi.new("const char*[]", [*self._items, ffi.NULL])


def call(function: str, *arguments: Any) -> None:
    status = getattr(library(), function)(*arguments)
    if status != library().SKEIN_OK:
        error = library().skein_last_error()
        kind = {library().SKEIN_FAULT: ModelError, library().SKEIN_REFUSED: InputError}.get(status, SkeinError)
        raise kind(text(error.message).removeprefix("error: "), text(error.file) or None, error.line or None)


def fetch(c_type: str, function: str, *arguments: Any) -> Any:
    """Calls a function whose last parameter is its result."""
    result = ffi.new(f"{c_type}*")
    call(function, *arguments, result)
    return result[0]
