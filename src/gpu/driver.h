#pragma once

#include <cstddef>

namespace skein::gpu {

/// The calls of NVIDIA's driver that Skein makes, from libcuda.so.1. Each gives 0, or the code of an error.
/// Handles and addresses on the GPU are all the size of a pointer.
struct Driver {
  using Handle = void*;
  static constexpr int kOutOfMemory = 2;
  static constexpr int kNotReady = 600;

  int (*init)(unsigned flags);
  int (*error_text)(int error, const char** text);
  int (*get_device)(int* device, int ordinal);
  int (*get_attribute)(int* value, int attribute, int device);
  int (*retain_context)(Handle* context, int device);
  int (*push_context)(Handle context);
  int (*pop_context)(Handle* context);
  int (*load_module)(Handle* module, const void* image);
  int (*get_function)(Handle* function, Handle module, const char* name);
  int (*allocate)(std::byte** block, size_t bytes);
  int (*free)(std::byte* block);
  int (*allocate_pinned)(void** block, size_t bytes);
  int (*free_pinned)(void* block);
  int (*create_stream)(Handle* stream, unsigned flags);
  int (*destroy_stream)(Handle stream);
  int (*wait_for_stream)(Handle stream);
  int (*create_event)(Handle* event, unsigned flags);
  int (*destroy_event)(Handle event);
  int (*record_event)(Handle event, Handle stream);
  int (*query_event)(Handle event);
  int (*upload)(void* to, const void* from, size_t bytes, Handle stream);
  int (*download)(void* to, const void* from, size_t bytes, Handle stream);
  int (*copy)(void* to, const void* from, size_t bytes, Handle stream);
  int (*fill)(void* to, unsigned char byte, size_t bytes, Handle stream);
  int (*launch)(Handle function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z, unsigned threads_x,
                unsigned threads_y, unsigned threads_z, unsigned shared_bytes, Handle stream, const void** parameters,
                void** extra);

  Handle context;  ///< The first GPU's primary one.

  /// Throws Fault unless the result is 0.
  void check(int result) const;
};

/// Loads and starts it, once. Throws Fault, with the reason, if there is no driver or no GPU that will do.
[[nodiscard]] const Driver& driver();

}  // namespace skein::gpu
