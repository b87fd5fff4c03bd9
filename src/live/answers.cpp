#include "live/answers.h"

#include "engine/commands.h"
#include "live/outline.h"
#include "protocol/csv_tables.h"
#include "serve/messages.h"
#include "serve/tables.h"
#include "serve/wishes.h"

namespace skein::live {

serve::ParamNotes param_notes(engine::Simulation& simulation) {
  std::set<std::string> names;
  for (const protocol::ParamInfo& param : simulation.schema()->params) names.insert(param.name);
  return {.defaults = serve::parse_param_values(simulation.call("param_defaults", "null")),
          .read_by_setup_alone = read_by_setup_alone(simulation.files(), names)};
}

std::string answer_from(engine::Simulation& simulation, const Records& records, serve::Feed& feed,
                        serve::Question question, const std::string& key) {
  const auto tell = [&](const std::string& gaps) {
    if (!gaps.empty()) feed.notify(gaps);
  };
  switch (question) {
    case serve::Question::value: return engine::read_key(simulation, key);
    case serve::Question::mind: return simulation.call("mind", serve::quoted_json(key));
    case serve::Question::orders: return simulation.call("recent_orders", "null");
    case serve::Question::metrics:
    case serve::Question::futures: tell(records.gaps_in_metrics()); return serve::metrics_csv(records.metrics());
    case serve::Question::table: break;
    default: return "null";
  }

  const protocol::Schema& schema = *simulation.schema();
  const int table = serve::table_named(schema, key);
  if (schema.kinds[table].role == protocol::Role::log) {
    tell(records.gaps_in_logs());
    return records.log_csv(schema, table);
  }
  protocol::FrameRequest request;
  protocol::request_kind(request, schema, table);
  return serve::kind_csv(*simulation.frame(request), table);
}

}  // namespace skein::live
