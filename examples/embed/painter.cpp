#include "painter.h"

#define GL_GLEXT_PROTOTYPES
#include <SDL_opengl.h>

#include <cmath>
#include <cstddef>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr int kWindowWidth = 1120;

constexpr const char* kVertexShader = R"(#version 330 core
layout(location = 0) in vec2 corner;
layout(location = 1) in vec2 position;
layout(location = 2) in vec2 heading;
layout(location = 3) in vec3 colour;
layout(location = 4) in float size;
uniform vec2 world;
out vec3 paint;
void main() {
  vec2 ahead = heading == vec2(0) ? vec2(1, 0) : normalize(heading);
  vec2 point = position + mat2(ahead, -ahead.y, ahead.x) * corner * size;
  gl_Position = vec4(point / world * 2 - 1, 0, 1);
  paint = colour;
})";

constexpr const char* kFragmentShader = R"(#version 330 core
in vec3 paint;
out vec4 pixel;
void main() { pixel = vec4(paint, 1); })";

using Outline = std::vector<std::array<float, 2>>;

void require(bool done, const std::string& what) {
  if (!done) throw std::runtime_error("cannot " + what + ": " + SDL_GetError());
}

GLuint link_program() {
  const GLuint program = glCreateProgram();
  for (const auto& [stage, source] :
       {std::pair{GL_VERTEX_SHADER, kVertexShader}, {GL_FRAGMENT_SHADER, kFragmentShader}}) {
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  std::array<char, 1024> log{};
  glGetProgramInfoLog(program, log.size(), nullptr, log.data());
  GLint linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked == GL_FALSE) throw std::runtime_error(std::string("cannot build the shaders: ") + log.data());
  return program;
}

void bind_new_buffer(GLenum target) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(target, buffer);
}

void feed_attribute(GLuint location, GLint floats, GLsizei stride, size_t offset, bool per_sprite) {
  glEnableVertexAttribArray(location);
  glVertexAttribPointer(location, floats, GL_FLOAT, GL_FALSE, stride, reinterpret_cast<void*>(offset));
  glVertexAttribDivisor(location, per_sprite ? 1 : 0);
}

Outline disc() {
  Outline outline(24);
  for (size_t i = 0; i < outline.size(); ++i) {
    const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(i) / static_cast<float>(outline.size());
    outline[i] = {std::cos(angle) / 2, std::sin(angle) / 2};
  }
  return outline;
}

}  // namespace

Painter::Painter(const char* title, float world_width, float world_height) {
  require(SDL_Init(SDL_INIT_VIDEO) == 0, "start SDL");
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
  const auto height = static_cast<int>(kWindowWidth * world_height / world_width);
  window_.reset(
      SDL_CreateWindow(title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, kWindowWidth, height, SDL_WINDOW_OPENGL));
  require(window_ != nullptr, "open a window");
  context_.reset(SDL_GL_CreateContext(window_.get()));
  require(context_ != nullptr, "start OpenGL 3.3");

  const GLuint program = link_program();
  glUseProgram(program);
  glUniform2f(glGetUniformLocation(program, "world"), world_width, world_height);
  GLuint layout = 0;
  glGenVertexArrays(1, &layout);
  glBindVertexArray(layout);
  upload_meshes();

  bind_new_buffer(GL_ARRAY_BUFFER);  // The sprites'. It stays bound.
  feed_attribute(1, 2, sizeof(Sprite), offsetof(Sprite, position), true);
  feed_attribute(2, 2, sizeof(Sprite), offsetof(Sprite, heading), true);
  feed_attribute(3, 3, sizeof(Sprite), offsetof(Sprite, colour), true);
  feed_attribute(4, 1, sizeof(Sprite), offsetof(Sprite, size), true);
  glClearColor(0.06F, 0.07F, 0.1F, 1);
}

Painter::~Painter() {
  context_.reset();
  window_.reset();
  SDL_Quit();
}

void Painter::upload_meshes() {
  const std::array<Outline, 3> outlines{
      Outline{{-0.5, -0.5}, {0.5, -0.5}, {0.5, 0.5}, {-0.5, 0.5}},
      Outline{{0.5, 0}, {-0.5, 0.35F}, {-0.25, 0}, {-0.5, -0.35F}},
      disc(),
  };
  Outline corners;
  std::vector<GLuint> indices;
  for (size_t shape = 0; shape < outlines.size(); ++shape) {
    // Each outline becomes a fan of triangles around its first corner.
    const Outline& outline = outlines.at(shape);
    meshes_.at(shape) = {indices.size(), 3 * (outline.size() - 2)};
    const auto hub = static_cast<GLuint>(corners.size());
    for (GLuint i = 1; i + 1 < outline.size(); ++i) indices.insert(indices.end(), {hub, hub + i, hub + i + 1});
    corners.insert(corners.end(), outline.begin(), outline.end());
  }
  bind_new_buffer(GL_ELEMENT_ARRAY_BUFFER);
  glBufferData(GL_ELEMENT_ARRAY_BUFFER, std::span(indices).size_bytes(), indices.data(), GL_STATIC_DRAW);
  bind_new_buffer(GL_ARRAY_BUFFER);
  glBufferData(GL_ARRAY_BUFFER, std::span(corners).size_bytes(), corners.data(), GL_STATIC_DRAW);
  feed_attribute(0, 2, 0, 0, false);
}

void Painter::clear() { glClear(GL_COLOR_BUFFER_BIT); }

void Painter::draw(Shape shape, std::span<const Sprite> sprites) {
  const Mesh& mesh = meshes_.at(static_cast<size_t>(shape));
  glBufferData(GL_ARRAY_BUFFER, sprites.size_bytes(), sprites.data(), GL_STREAM_DRAW);
  glDrawElementsInstanced(GL_TRIANGLES, static_cast<GLsizei>(mesh.indices), GL_UNSIGNED_INT,
                          reinterpret_cast<void*>(mesh.first_index * sizeof(GLuint)),
                          static_cast<GLsizei>(sprites.size()));
}

void Painter::save_bmp(const char* file) {
  int width = 0;
  int height = 0;
  SDL_GL_GetDrawableSize(window_.get(), &width, &height);
  const std::unique_ptr<SDL_Surface, void (*)(SDL_Surface*)> picture(
      SDL_CreateRGBSurfaceWithFormat(0, width, height, 24, SDL_PIXELFORMAT_RGB24), SDL_FreeSurface);
  require(picture != nullptr, "make a picture");
  for (int row = 0; row < height; ++row) {  // OpenGL's rows run upwards.
    void* const pixels = static_cast<char*>(picture->pixels) + row * picture->pitch;
    glReadPixels(0, height - 1 - row, width, 1, GL_RGB, GL_UNSIGNED_BYTE, pixels);
  }
  require(SDL_SaveBMP(picture.get(), file) == 0, "save the picture");
}

void Painter::show() { SDL_GL_SwapWindow(window_.get()); }
