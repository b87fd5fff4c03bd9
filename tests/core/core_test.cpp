// The parser, the IR as it is printed, and the scheduler. What models can see of them is tested in tests/language.
#include <gmock/gmock.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <chrono>
#include <random>
#include <thread>

#include "schedule/task_graph.h"
#include "script/script.h"
#include "syntax/parser.h"
#include "syntax/rewrite.h"

namespace skein {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string bracketed(const syntax::Expression* node, const std::string& source) {
  using Form = syntax::Expression::Form;
  if (node->form == Form::unary) return "(" + source.substr(node->begin, 1) + bracketed(node->parts[0], source) + ")";
  if (node->form != Form::binary) return source.substr(node->begin, node->end - node->begin);
  const size_t gap = node->parts[0]->end;
  return "(" + bracketed(node->parts[0], source) + source.substr(gap, node->parts[1]->begin - gap) +
         bracketed(node->parts[1], source) + ")";
}

const syntax::Expression* returned(const syntax::Chunk& chunk) { return chunk.functions[0].body.back()->values[0]; }

std::string complaint_about(const std::string& source) {
  try {
    std::ignore = syntax::parse("m.lua", source);
  } catch (const Fault& fault) {
    return fault.what();
  }
  return "";
}

TEST(Parser, BindsOperatorsAsLuaDoes) {
  for (const auto& [written, meant] : {std::pair{"a-b-c*d", "((a-b)-(c*d))"},
                                       {"-a^b^-c", "(-(a^(b^(-c))))"},
                                       {"a..b..c+d", "(a..(b..(c+d)))"},
                                       {"a or b and c<d", "(a or (b and (c<d)))"},
                                       {"#a.b%c", "((#a.b)%c)"}}) {
    const auto chunk = syntax::parse("m.lua", std::string("return ") + written);
    EXPECT_EQ(bracketed(returned(*chunk), chunk->source), meant);
  }
}

TEST(Parser, ReadsNumbersAndStrings) {
  for (const auto& [written, meant] : {std::pair{"0x1p-2", 0.25}, {".5e1", 5.0}, {"1e999", HUGE_VAL}, {"0xff", 255.0}})
    EXPECT_EQ(returned(*syntax::parse("m.lua", std::string("return ") + written))->number, meant);
  EXPECT_EQ(returned(*syntax::parse("m.lua", R"(return "\65\x42\u{e9}\z  \n")"))->text, "ABé\n");
  EXPECT_EQ(returned(*syntax::parse("m.lua", "return --[[ c ]] [=[\r\na]]\r\n]=]"))->text, "a]]\n");
}

TEST(Parser, ResolvesEachNameToItsLocal) {
  const auto chunk = syntax::parse("m.lua", "local a = 1 local a = a do local a = 3 a = 4 end return a");
  const syntax::Block& body = chunk->functions[0].body;
  EXPECT_EQ(body[1]->values[0]->local, body[0]->locals[0]);
  EXPECT_EQ(returned(*chunk)->local, body[1]->locals[0]);
  EXPECT_FALSE(body[1]->locals[0]->reassigned);
}

TEST(Parser, SaysWhereAndWhy) {
  EXPECT_THAT(complaint_about("if a then\n\nb()"), HasSubstr("m.lua:3: error: syntax error: 'end' expected"));
  EXPECT_THAT(complaint_about("\nx = 'a\n'"), HasSubstr("m.lua:2: error: syntax error: unfinished string"));
  EXPECT_THAT(complaint_about("x = 1e"), HasSubstr("malformed number '1e'"));
  EXPECT_THAT(complaint_about("x = " + std::string(100'000, '(')), HasSubstr("nests more than"));
}

std::string rewritten(const std::string& source) {
  const auto chunk = syntax::parse("m.lua", source);
  return syntax::rewrite(syntax::CallSites(*chunk, {}));
}

TEST(Rewrite, KeepsEveryLineWhereItWas) {
  const std::string text = rewritten("while a do\n  b = c ^\n 2\nend --last");
  EXPECT_THAT(
      text, testing::ContainsRegex("^[^\n]*_sk_notes.poll\\(\\) end \n  b = \\(_sk_power\\(c ,\n 2\\)\\)\nend --last"));
}

TEST(Rewrite, MarksOnlyTheItemThatMayBeSeveralValues) {
  const std::string source = "return { f(), a:g() }, { ... }, { f(), 1 }, { k = f() }, { (f()) }";
  EXPECT_THAT(rewritten(source),
              HasSubstr("{ f(),  _sk_notes.spread(a:g()) }, {  _sk_notes.spread(...) }, { f(), 1 }, { k = f() }, "
                        "{ (f()) }"));
}

// The kernel of a module that every agent runs at once.
std::string printed(const std::string& body) {
  const std::string model = R"(local sk = require "skein"
    local function twice(v) return v + v end
    sk.module "m" { each = sk.kind("a", { x = 0, y = 0 }), run = function(me) )" +
                            body + " end }";
  script::Sources sources("m.lua", {{"m.lua", model}}, false);
  runtime::Runtime runtime;
  script::Script script(sources, runtime, {.trace = false});
  return ir::to_text(lower::lower(script.request(script.load().rules.at(0))).kernel);
}

size_t count_of(const std::string& word, const std::string& text) {
  const size_t at = text.find(word);
  return at == std::string::npos ? 0 : 1 + count_of(word, text.substr(at + word.size()));
}

TEST(Ir, InlinesCallsVectorsAndTablesAndFoldsTheirChecks) {
  const std::string text = printed("local t = { v = twice(sk.vec2(me.x, me.y)) } me.y = t.v.x * (2 + 3)");
  for (const char* once : {"= load @", "= add f", "= multiply f", "store @"})
    EXPECT_EQ(count_of(once, text), 1) << once << text;
  for (const char* never : {" if", "call", "fail", "loop"}) EXPECT_THAT(text, Not(HasSubstr(never)));
}

TEST(Ir, KeepsTheChecksThatOnlyARunCanMake) {
  EXPECT_EQ(count_of("fail site", printed("me.y = (me.x > 0 and me.x or nil) + 1")), 1);
  EXPECT_EQ(count_of("fail site", printed("me.y = (me.x > 0 and me.x or 0) + 1")), 0);
}

TEST(Ir, LetsALoopBeStopped) {
  EXPECT_THAT(printed("while me.x < 9 do me.x = me.x + 1 end"), testing::ContainsRegex("loop[^\n]*\n *poll"));
}

void run_on_four_threads(const std::vector<schedule::Access>& jobs, const std::function<void(size_t)>& job) {
  std::vector<const schedule::Access*> pointers;
  pointers.reserve(jobs.size());
  for (const schedule::Access& each : jobs) pointers.push_back(&each);
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 4);
  tbb::task_arena(4).execute([&] { schedule::TaskGraph(pointers).run(job); });
}

TEST(Scheduler, OverlapsIndependentJobs) {
  std::atomic<int> begun{0};
  std::atomic<int> met{0};
  const auto patience = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  run_on_four_threads({{.reads = {1}, .writes = {2}}, {.reads = {1}, .writes = {3}}}, [&](size_t) {
    ++begun;
    while (begun < 2 && std::chrono::steady_clock::now() < patience) std::this_thread::yield();
    met += begun == 2 ? 1 : 0;
  });
  EXPECT_EQ(met, 2);
}

TEST(Scheduler, EndsAJobBeforeALaterOneInConflictBegins) {
  std::mt19937 dice(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same graphs each time
  for (int graph = 0; graph < 40; ++graph) {
    std::vector<schedule::Access> jobs(10);
    for (schedule::Access& job : jobs) job = {{int(dice() % 8)}, {int(dice() % 8)}, dice() % 16 == 0};
    std::atomic<int> clock{0};
    std::vector<int> begun(jobs.size());
    std::vector<int> ended(jobs.size());
    run_on_four_threads(jobs, [&](size_t job) {
      begun[job] = clock.fetch_add(1);
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      ended[job] = clock.fetch_add(1);
    });
    EXPECT_EQ(clock, 20);
    for (size_t late = 0; late < jobs.size(); ++late) {
      for (size_t early = 0; early < late; ++early) {
        const schedule::Access& a = jobs[early];
        const schedule::Access& b = jobs[late];
        const bool conflict =
            a.everything || b.everything || a.writes == b.writes || a.writes == b.reads || a.reads == b.writes;
        EXPECT_TRUE(!conflict || ended[early] < begun[late]) << "graph " << graph << ": " << early << ", " << late;
      }
    }
  }
}

TEST(Scheduler, ThrowsTheEarliestFailureAndStartsNothingThatWaitsForIt) {
  std::atomic<bool> follower_ran{false};
  const auto job = [&](size_t index) {
    if (index == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    if (index < 2) throw Fault(std::to_string(index));
    follower_ran = true;
  };
  const auto run = [&] { run_on_four_threads({{.writes = {1}}, {.writes = {2}}, {.reads = {1}}}, job); };
  EXPECT_THAT(run, testing::ThrowsMessage<Fault>("error: 0"));
  EXPECT_FALSE(follower_ran);
}

}  // namespace
}  // namespace skein
