// A game with Skein inside: the arena, with the green bumper on the arrow keys. P saves a picture, and Escape quits.
// Each turn of the loop draws one tick's frame while the next tick runs.
#include <chrono>
#include <future>
#include <iostream>
#include <memory>
#include <skein.hpp>
#include <stdexcept>
#include <thread>

#include "painter.h"

namespace {

using Colour = std::array<float, 3>;

constexpr float kArenaWidth = 160;
constexpr float kArenaHeight = 100;
constexpr std::chrono::microseconds kPeriod{1'000'000 / 60};

struct Look {
  std::string kind;
  Shape shape;
  float size;
  Colour colour;
  std::string heading = {};  // A vector field.
  std::string marked = {};   // A boolean field, which picks the other colour.
  Colour marked_colour = {};
};

void draw(Painter& painter, const skein::Frame& frame, const Look& look) {
  const auto values = [&](const std::string& field) {
    return field.empty() ? nullptr : frame.column(look.kind + "." + field).values;
  };
  const auto vector_at = [](const double* column, size_t row) -> std::array<float, 2> {
    if (column == nullptr) return {};
    return {static_cast<float>(column[2 * row]), static_cast<float>(column[2 * row + 1])};
  };
  const double* const positions = values("pos");
  const double* const headings = values(look.heading);
  const double* const marks = values(look.marked);
  std::vector<Sprite> sprites(frame.column(look.kind + ".pos").rows);
  for (size_t row = 0; row < sprites.size(); ++row) {
    const Colour& colour = marks != nullptr && marks[row] != 0 ? look.marked_colour : look.colour;
    sprites[row] = {vector_at(positions, row), vector_at(headings, row), colour, look.size};
  }
  painter.draw(look.shape, sprites);
}

std::vector<double> direction_held() {
  const Uint8* const keys = SDL_GetKeyboardState(nullptr);
  const auto axis = [&](SDL_Scancode more, SDL_Scancode less) { return static_cast<double>(keys[more] - keys[less]); };
  return {axis(SDL_SCANCODE_RIGHT, SDL_SCANCODE_LEFT), axis(SDL_SCANCODE_UP, SDL_SCANCODE_DOWN)};
}

// False when it is time to quit.
bool answer_events(Painter& painter) {
  for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
    const SDL_Keycode key = event.type == SDL_KEYDOWN ? event.key.keysym.sym : SDL_Keycode{SDLK_UNKNOWN};
    if (event.type == SDL_QUIT || key == SDLK_ESCAPE) return false;
    if (key == SDLK_p) painter.save_bmp("arena.bmp");
  }
  return true;
}

void play(const std::vector<std::string>& params) {
  const std::array<Look, 3> looks{{
      {"cube", Shape::square, 4, {0.44F, 0.5F, 0.56F}},
      {"glider", Shape::arrow, 1.4F, {0.37F, 0.69F, 1}, "vel", "scared", {1, 0.82F, 0.4F}},
      {"bumper", Shape::disc, 3, {1, 0.39F, 0.28F}, "", "player", {0.2F, 1, 0.4F}},
  }};
  const std::unique_ptr<char, void (*)(void*)> folder(SDL_GetBasePath(), SDL_free);
  if (!folder) throw std::runtime_error(SDL_GetError());
  skein::Simulation arena(std::string(folder.get()) + "arena", params);  // The pack lies beside the game.
  Painter painter("Arena: steer the green bumper with the arrow keys", kArenaWidth, kArenaHeight);
  const auto picture = [&] { return arena.frame({"cube", "glider", "bumper"}); };

  skein::Frame frame = picture();
  for (bool playing = true; playing;) {
    const auto due = std::chrono::steady_clock::now() + kPeriod;
    arena.set_numbers("globals/steer", direction_held());
    auto next = std::async(std::launch::async, [&] {
      arena.step();
      return picture();
    });
    painter.clear();
    for (const Look& look : looks) draw(painter, frame, look);
    playing = answer_events(painter);
    painter.show();
    frame = next.get();
    while (const auto warning = arena.next_warning()) std::cerr << *warning << '\n';
    std::this_thread::sleep_until(due);
  }
  std::cout << "Played " << frame.tick() << " ticks.\n";
}

}  // namespace

// Arguments set the arena's params, such as gliders=5000.
int main(int argc, char** argv) {
  try {
    play({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
