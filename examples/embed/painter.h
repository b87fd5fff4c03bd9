#pragma once

#include <SDL.h>

#include <array>
#include <cstdint>
#include <memory>
#include <span>

enum class Shape : uint8_t { square, arrow, disc };

struct Sprite {
  std::array<float, 2> position;
  std::array<float, 2> heading;
  std::array<float, 3> colour;
  float size;
};

/// A window onto a 2D world. Every shape is uploaded once, and a draw sends only one Sprite an agent.
class Painter {
 public:
  /// Throws std::runtime_error if there is no display, or no OpenGL 3.3.
  Painter(const char* title, float world_width, float world_height);
  Painter(const Painter&) = delete;
  Painter& operator=(const Painter&) = delete;
  ~Painter();

  void clear();
  /// One instanced draw.
  void draw(Shape shape, std::span<const Sprite> sprites);
  void save_bmp(const char* file);
  void show();

 private:
  struct Mesh {
    size_t first_index, indices;
  };

  void upload_meshes();

  std::unique_ptr<SDL_Window, void (*)(SDL_Window*)> window_{nullptr, SDL_DestroyWindow};
  std::unique_ptr<void, void (*)(void*)> context_{nullptr, SDL_GL_DeleteContext};  // Owns every OpenGL object.
  std::array<Mesh, 3> meshes_{};
};
