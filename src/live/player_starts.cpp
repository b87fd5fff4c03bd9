// The part of a Player that loads the model: to start a run, or to take one over after an edit.
#include <fmt/format.h>

#include <algorithm>

#include "engine/commands.h"
#include "live/edits.h"
#include "live/player.h"
#include "serve/wishes.h"

namespace skein::live {
namespace {

void put(serve::Settings& settings, const std::pair<std::string, std::string>& setting) {
  std::erase_if(settings, [&](const auto& old) { return old.first == setting.first; });
  settings.push_back(setting);
}

std::vector<std::string> in_words(const serve::Settings& settings) {
  std::vector<std::string> words;
  for (const auto& [name, value] : settings) words.push_back(fmt::format("{} = {}", name, value));
  return words;
}

std::shared_ptr<const std::vector<protocol::Command>> by_tick(std::vector<protocol::Command> script) {
  for (protocol::Command& command : script) command.tick = command.tick.value_or(1);
  std::ranges::stable_sort(script, {}, &protocol::Command::tick);
  return std::make_shared<const std::vector<protocol::Command>>(std::move(script));
}

}  // namespace

void Player::open(const std::function<void()>& on_loaded, bool is_strict) {
  const run::Request& request = around_.request;
  const Opening opening{request.from, request.model.seed, request.model.settings, "the first run"};
  tried_ = opening;
  bool is_loaded = false;
  const auto note_loaded = [&] {
    is_loaded = true;
    on_loaded();
  };
  try {
    begin_run(loader_.start(opening.from, opening.seed, opening.settings), opening, note_loaded);
    attempt([] {});
  } catch (const Overtaken&) {
    attempt([] { throw; });
  } catch (const Fault& fault) {
    const bool an_edit_may_mend_it = fault.place.line > 0 && !is_strict && loader_.has_files();
    if (!is_loaded && !an_edit_may_mend_it) throw;
    attempt([&] { is_loaded ? fail(fault) : set_aside(fault); });
  } catch (const std::exception&) {
    if (!is_loaded) throw;
    attempt([] { throw; });
  }
  if (!is_loaded) on_loaded();
}

bool Player::start(const Opening& opening) {
  tried_ = opening;
  show_loading();
  Loader::Started started;
  try {
    started = loader_.start(opening.from, opening.seed, opening.settings);
  } catch (const Overtaken&) {
    return false;
  } catch (const Fault& fault) {
    set_aside(fault);
    return false;
  } catch (const std::exception& error) {
    set_aside(Fault(error.what()));
    return false;
  }
  begin_run(std::move(started), opening, [] {});
  return true;
}

void Player::begin_run(Loader::Started started, const Opening& opening, const std::function<void()>& on_loaded) {
  if (traveller_.is_loaded()) {
    close_writer();
    if (traveller_.is_at_head()) traveller_.mark_here();
    const Future& last = timeline_.present();
    if (last.head == last.beginning.tick) forget(last.number);  // There is nothing in it to compare.
  }
  const bool is_from_save = !opening.from.file.empty();
  const int64_t first_tick = started.production.simulation().tick();
  if (is_from_save) save_ = opening.from;
  timeline_.begin({first_tick, is_from_save, by_tick(std::move(started.script))}, opening.cause);
  drop_surplus_futures();
  traveller_.adopt(std::move(started.production));
  is_set_up_ = false;
  fault_.reset();
  set_aside_.reset();
  tried_.reset();
  offer_.clear();
  vigil_.forget();
  open_writer(true);
  const Edition& edition = *traveller_.production().edition;
  around_.feed.begin(edition.schema, edition.notes);
  shown_ = edition.schema;
  on_loaded();

  engine::Simulation& simulation = traveller_.simulation();
  const auto begun = Traveller::Clock::now();
  const double compile_ms = simulation.compile_ms();
  loader_.run(*traveller_.production().stage, [&] {
    if (!is_from_save) simulation.setup();
    if (traveller_.is_at_end()) simulation.finish();
  });
  const std::chrono::duration<double, std::milli> compiling(simulation.compile_ms() - compile_ms);
  tally_.start_over(std::chrono::duration_cast<Tally::Duration>(Traveller::Clock::now() - begun - compiling));
  writer_->write({});
  keep_tick();
  engine::check_script(simulation, timeline_.present().waiting_at(first_tick), around_.request.plan.ticks);
  is_set_up_ = true;
  traveller_.mark_seam();
  if (traveller_.is_at_end()) end_run();
}

// They are read from the feed, since a simulation that was cut short may not be able to say.
serve::Settings Player::settings_on_show(bool with_defaults) const {
  const Edition& edition = *traveller_.production().edition;
  serve::Settings settings;
  const std::shared_ptr<const protocol::Frame> shown = around_.feed.snapshot().frame;
  for (size_t index = 0; index < edition.schema->params.size(); ++index) {
    const protocol::ParamInfo& param = edition.schema->params[index];
    const protocol::ParamValue& value = shown && shown_ == edition.schema ? shown->params[index] : param.initial;
    const auto in_file = edition.notes.defaults.find(param.name);
    const bool is_default = in_file == edition.notes.defaults.end() || in_file->second == value;
    if (!is_default || with_defaults) settings.emplace_back(param.name, protocol::as_typed(value));
  }
  return settings;
}

// With the params as they are on show, or are about to be.
Player::Opening Player::present_opening() {
  if (tried_) return *tried_;
  const Beginning& beginning = timeline_.present().beginning;
  Opening opening{.seed = traveller_.simulation().seed()};
  if (beginning.is_from_save && loader_.version() == 0) opening.from = {save_.file, beginning.tick, true};

  opening.settings = settings_on_show(!opening.from.file.empty());
  for (const protocol::Command& command : pending()) {
    if (const auto setting = serve::setting_of(command)) put(opening.settings, *setting);
  }
  return opening;
}

void Player::restart(uint64_t seed, const serve::Settings& changes) {
  if (is_aside_) return;
  attempt([&] {
    Opening opening = present_opening();
    std::vector<std::string> differences = in_words(changes);
    if (seed != opening.seed) differences.push_back(fmt::format("seed {}", seed));
    opening.cause = differences.empty() ? "a restart" : fmt::format("{}", fmt::join(differences, ", "));
    opening.from.reseeds = true;
    opening.seed = seed;
    for (const auto& setting : changes) put(opening.settings, setting);

    // The file may be sound, and only not made for these values.
    const std::string hint = fmt::format("\nThis run was started with {}.", fmt::join(in_words(changes), ", "));
    try {
      if (!start(opening) && set_aside_ && !changes.empty()) set_aside_->cause += hint;
    } catch (Fault& fault) {
      if (!changes.empty()) fault.cause += hint;
      throw;
    }
  });
}

void Player::go_live(const std::string& recording, int64_t tick) {
  const Opening opening{.from = {.file = recording, .tick = tick}, .cause = fmt::format("live from {}", tick)};
  attempt([&] { start(opening); });
}

void Player::reload(bool were_saved) {
  if (were_saved) loader_.note_save();
  if (is_aside_ || !loader_.has_files()) return;
  attempt([&] {
    // Where nothing has happened yet, there is no world to keep that setup would not make better.
    const bool is_at_setup = is_set_up_ && traveller_.tick() == 0 && !timeline_.present().beginning.is_from_save;
    const auto start_again = [&] {
      Opening opening = present_opening();
      opening.cause = "an edit";
      start(opening);
    };
    if (tried_ || !is_set_up_) return start_again();

    show_loading();
    offer_.clear();
    set_aside_.reset();
    Production edited;
    try {
      edited = loader_.edit(traveller_.production().edition->options.seed, settings_on_show(false));
    } catch (const Overtaken&) {
      return;
    } catch (const Fault& fault) {
      return set_aside(fault);
    }

    Edition& edition = *traveller_.production().edition;
    const Files now = loader_.read_again(traveller_.simulation().files());
    if (!traveller_.production().stage->is_spoiled() && is_only_of_view(traveller_.production(), edited, now)) {
      auto schema = std::make_shared<protocol::Schema>(*edition.schema);
      schema->view = edited.edition->schema->view;
      edition.schema = std::move(schema);
      edition.version = loader_.version();
    } else if (is_at_setup) {
      edited = {};
      start_again();
    } else {
      take_over(std::move(edited), now);
    }
  });
}

void Player::take_over(Production edited, const Files& now) {
  const bool can_be_made_whole =
      !traveller_.is_astray() || timeline_.present().mark_before(traveller_.tick()) != nullptr;
  if (can_be_made_whole) {
    fault_.reset();
    traveller_.go_to(traveller_.tick());
  }
  try {
    if (!can_be_made_whole) throw Fault("the world cannot be kept: the timeline has no tick from before the fault");
    check_same_spaces(traveller_.production(), edited);
    loader_.run(*edited.stage, [&] { edited.simulation().take_over(traveller_.simulation()); });
  } catch (const Overtaken&) {
    return;
  } catch (const Fault& fault) {
    offer_ = "The edited model needs a restart.";
    return set_aside(fault);
  }

  offer_ = what_needs_restart(traveller_.production(), edited, now);
  if (offer_.empty() && traveller_.is_at_end()) offer_ = "The run has ended, so no tick shows the edit.";
  close_writer();
  fork_if_past("an edit");
  traveller_.adopt(std::move(edited));
  traveller_.mark_seam();
  around_.feed.notify(fmt::format("Reloaded at tick {}, with the world as it was.", traveller_.tick()));
}

void Player::dismiss() {
  attempt([&] {
    offer_.clear();
    if (!traveller_.is_loaded()) return;
    set_aside_.reset();
    tried_.reset();
  });
}

}  // namespace skein::live
