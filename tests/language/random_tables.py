"""Random programs about lists, maps, string fields, recursion, and lines that cannot be compiled."""

import random
import re

from random_programs import WORLD, indented

PROGRAMS = 6

HELPERS = """
local outside = { count = 0 }
local function weigh(item)
  if type(item) ~= "table" then return number_of(item) end
  return item.w or item[1] or #item
end
local function upto(n)
  local list = {}
  for i = 1, n do list[i] = i * i % 7 end
  return list
end
local function steps(n, count)
  if n <= 1 then return count end
  if n % 2 == 0 then return steps(n / 2, count + 1) end
  return steps(3 * n + 1, count + 1)
end
local is_odd
local function is_even(n) if n == 0 then return true end return is_odd(n - 1) end
function is_odd(n) if n == 0 then return false end return is_even(n - 1) end
local function sum_to(n) return n < 1 and 0 or n + sum_to(n - 1) end
local NAMES, routes, by_name = { "ann", "w", "flee", "" }, {}, { ann = 2, flee = { 1, 2 }, w = false }
sk.module "reroute" { compiled = false, run = function()
  for _ = 1, 9 do
    local ant = Ant:random()
    ant.name = "n" .. math.random(3)
    routes[ant] = ({ upto(math.random(4)), { w = ant.id, who = ant }, routes[Ant:random()] })[math.random(3)]
    routes[math.random(0, 5) / 2] = routes[ant]
    if routes[ant] and routes[ant][1] then routes[ant][1] = math.random() end
  end
end }
"""

# Every program has these. No list ever has a hole, since `#` may then give any border.
START = ["local seen = 0", "local numbers, ants, mixed, map = {}, {}, { 1, false }, {}",
         "local records, nested, counts, held = {}, {}, {}, { w = 1 }",
         "local function see(x) seen = seen * 0.75 + tame(x) end"]

VALUES = {
    "small": ["2", "5", "math.random(0, 6)", "me.id % 5", "#numbers % 9", "(me.u + #ants) % 12"],
    "num": ["<small>", "me.x", "math.random()", "(numbers[<small>] or -1)", "seen", "number_of(map[<key>])",
            "weigh(held)", "steps(<small> + 1, 0)", "#records", "weigh(nested[<small>])", "weigh(routes[<key>])",
            "weigh(by_name[<name>])", "(<ant>.recent[<small>] or 7)", "#me.recent"],
    "name": ["me.name", "<ant>.name", "NAMES[<small> % 4 + 1]", "me.mood"],
    "bool": ["math.random() < 0.5", "<num> > 1", "is_even(<small>)", "ants[1] == me", "held == records[<small>]",
             "map[<key>] ~= nil", "<name> == <name>", "routes[<ant>] == routes[<ant>]"],
    "ant": ["me", "(me.pal or me)", "(ants[<small>] or me)", "Ant:random()", "captured.ant"],
    "key": ["<small>", "<small> - 2.5", "<ant>", "me.mood", '"w"', "(<bool>)", "-(<small>)", "Patch:at(me)"],
    "any": ["<num>", "(<bool>)", "<name>", '"flee"'],
    "record": ["{ w = <num>, who = <ant> }", "{ w = <small>, at = me.pos, mood = me.mood }", "held"],
}
STATEMENTS = [
    "numbers[#numbers + 1] = <num>", "table.insert(numbers, <small>)", "table.insert(numbers, 1, <num>)",
    "see(table.remove(numbers) or 9)", "see(table.remove(numbers, <small>) or 8)", "numbers[#numbers] = nil",
    "numbers = upto(<small> * 4)", "table.sort(numbers)", "see(select('#', table.remove(numbers, <small>)))",
    "table.sort(numbers, function(a, b) return a % 3 > b % 3 end)",
    "for i = #numbers, 2, -1 do local j = math.random(i) numbers[i], numbers[j] = numbers[j], numbers[i] end",
    "do local a, b = unpack(upto(<small>)) see((a or 3) - (b or 4)) end",
    "for other in Ant:near(me, <small>) do ants[#ants + 1] = other end", "table.insert(ants, <ant>)",
    "table.sort(ants, function(a, b) return a.n < b.n end)", "mixed[#mixed + 1] = <any>", "mixed[1] = <any>",
    "map[<key>] = <any>", "map[<key>] = <bool> and <num> or nil", "map[<key>] = nil",
    "for _, other in ipairs(ants) do map[other] = number_of(map[other]) + 1 end",
    "for i = <small>, 1, -1 do map[i] = i end", "records[#records + 1] = <record>", "held = <record>",
    "held = records[<small>] or held", "held.w = <num>", "for _, each in ipairs(records) do each.w = each.w + 1 end",
    "table.sort(records, function(a, b) return a.w > b.w end)", "see(held.who and held.who.id or 0)",
    "see(held.at and held.at.x or number_of(held.mood))", "table.insert(nested, upto(<small>))",
    "if nested[1] then table.insert(nested[#nested], <num>) end", "nested[#nested + 1] = { <num>, <num> }",
    "do local scratch = upto(<small>) scratch[#scratch + 1] = <num> see(scratch[1] + #scratch) end",
    "me.name = <name>", "counts[<name>] = (counts[<name>] or 0) + 1", "see(counts.flee or counts[<name>] or 5)",
    "table.insert(me.recent, <num>)", "me.recent[#me.recent + 1] = <small>", "see(table.remove(me.recent, 1) or 3)",
    "me.recent = numbers", "table.sort(me.recent)", "for i, x in ipairs(<ant>.recent) do see(i * x) end",
    "for _, x in ipairs(routes[<ant>] or numbers) do see(x) end", "mixed[1] = routes[<ant>] and weigh(routes[me])",
    "for key, x in pairs(routes) do see(weigh(x) + number_of(key == me)) end",
    "see(Ant:count(function(other) return #upto(other.u % 4) > 1 end))",
]
LOOPS = ["for _ = 1, <small> do", "for _ in Ant:near(me, 1.5) do", "if <bool> then", "for _ in pairs(map) do"]
CUTS = ["if <bool> then see(#tostring(<small>)) end", "if me.id % 7 == 0 then see(sum_to(<small>)) end",
        "if me.id % 3 == 0 then me.f = #(me.mood:upper()) + (me.pal or me).y end"]
ACTS = {"at once": ['sk.add(<ant>, "y", 1)', "me.y = me.y / 2 + tame(<num>)", "Trace:add { x = tame(<num>) }"],
        "turns": ["<ant>.y = tame(<num>)", "Trace:add { x = tame(<num>) }", "me.pos = space:random_point()",
                  "if me.id % 4 == 0 then outside.count = outside.count + 1 end", "see(outside.count)"]}
END = ["for i, x in ipairs(numbers) do see(i + x) end", "for _, other in ipairs(ants) do see(other.id) end",
       "for _, x in ipairs(mixed) do see(number_of(x)) end", "for _, x in ipairs(records) do see(weigh(x)) end",
       "for _, x in ipairs(nested) do see(weigh(x) + #x) end", "see(weigh(held))",
       "for key, x in pairs(map) do see(number_of(x) - (type(key) == 'table' and key.id or number_of(key))) end"]


def fill(dice, template, depth=3):
    def value(match):
        options = VALUES[match[1]]
        return fill(dice, dice.choice(options if depth > 0 else options[:1]), depth - 1)
    return re.sub(r"<([a-z]+)>", value, template)


def block(dice, choices, depth):
    lines = []
    for _ in range(dice.randint(1, 3 + depth)):
        if depth > 0 and dice.random() < 0.3:
            leave = ["  if <bool> then break end"] * (dice.random() < 0.3)
            head = dice.choice(LOOPS)
            lines += [head, *indented(block(dice, choices, depth - 1)), *leave * head.startswith("for"), "end"]
        else:
            lines.append(dice.choice(choices))
    return lines


def rule(dice, name):
    mode = dice.choice(("at once", "at once", "turns"))
    choices = dice.sample(STATEMENTS, 12) + ACTS[mode] + CUTS * (dice.random() < 0.3)
    body = [*START, *block(dice, choices, 2), *END, "note(me, seen)"]
    turns = 'turns = "random", ' * (mode == "turns")
    head = f'sk.module "{name}" {{ each = Ant, {turns}run = function(me)'
    return [head, *indented([fill(dice, line) for line in body]), "end }"]


def model(seed):
    """The model's source, and the values of its params."""
    dice = random.Random(seed)
    lines = [line for number in range(PROGRAMS) for line in rule(dice, f"rule {number}")]
    return WORLD + HELPERS + "\n".join(lines) + "\n", {"ants": dice.choice((13, 29, 70))}
