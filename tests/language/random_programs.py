"""A seed gives a whole model, whose rules are random programs in the compiled subset. Each statement starts a line."""

import random
from pathlib import Path

from random_expressions import Expressions, Scope, parse

WORLD = (Path(__file__).parent / "random_world.lua").read_text()
FILES = {"yard.map": "type octile\nheight 4\nwidth 5\nmap\n.....\n.@@..\n..@.@\n...@.\n",
         "rows.csv": "x,y,f\n1,2.5,\n-3,0,7\n4,1e3,\n"}

# How many programs a model has, and the most characters in one. Short ones are quicker by far, and share its loading.
SIZES, WEIGHTS = ((16, 700), (1, 6000)), (3, 1)

LOCALS = ["num"] * 4 + "num? bool vec mood any any ant ant? bug cell array record function small thing vectors".split()
RESULTS = "num num num? bool vec mood any ant? thing record".split()
FRESH = ("array", "vectors", "record", "function")  # A loop that assigns one of these may not compile.
SHOWN = {"array": "IT[1] - IT[2] * IT[3]", "record": "IT.extra or IT.n + IT.v.x", "vec": "IT.x - IT.y", "ant": "IT.id",
         "bug": "IT.id", "cell": "IT.id", "ant?": "IT and IT.id", "thing": "IT.id", "vectors": "IT[1].x + IT[2].y"}
TURNS = ('"id"', '"random"', '{ by = "x" }')

# TARGET stands for an ant that may be assigned to.
ASSIGNMENTS = parse("""
    4 TARGET.x = <num> | 3 TARGET.y = tame(<num>) + TARGET.y / 2 | TARGET.f = <tame> | TARGET.q = <tame>
    TARGET.n = math.floor(<tame>) | TARGET.u = bit.band(<num>, 255) | TARGET.flag = <bool> | 2 TARGET.v = <vec>
    2 TARGET.pos = <point> | TARGET.mood = <mood> | 2 TARGET.pal = <ant?> | TARGET.prey = <bug?>
    TARGET.list[<index>] = <num> | .3 TARGET.list = <array> | .3 TARGET.list = <ant>.list
    .5 TARGET.friends[<first>] = <ant?> | .5 TARGET.x, TARGET.y = <pair>
    .5 TARGET.grid[<first>][<index>] = <num> | .3 TARGET.grid[<first>] = <ant>.list | .2 TARGET.grid = <ant>.grid
    .2 !sk.shuffle(TARGET.list)
    .3 TARGET.boss = <bug?> | .3 TARGET[<field_name> == "x" and "x" or "y"] = 1""")
OF_CELLS = parse("3 me.x = <num> | me.owner = <ant?>")
EFFECTS = parse("""
    2 sk.add(<ant>, "y", <tame>) | sk.add(g, "x", <tame>) | sk.add(g, "n", <small>) | sk.add(<cell>, "x", <num>)
    sk.add(<thing>, "x", <tame>) | .5 sk.add(<ant>, "v", <vec>) | .5 sk.add(<bug>, "pos", <point>)
    sk.keep_min(<ant>, "x", <num>) | .3 sk.add(g, <mood>, 1)
    .7 sk.add(g, "bins", <index>, <tame>) | .4 sk.keep_min(<ant>, "list", <index>, <num>)
    .4 sk.add(<ant>, "grid", { <first>, <index> }, <tame>)
    sk.keep_max(<bug>, "n", <small>) | .5 sk.keep_max(<ant>, "q", <tame>) | 3 Trace:add { x = <num>, who = <ant?> }
    if math.random() < 0.1 then mortal(<ant>) end | .5 if <bool> then mortal(<bug>) end
    if math.random() < 0.1 and Ant:count() < 99 then Ant:spawn { pos = <point>, x = <num>, pal = <ant?> } end
    .5 if math.random() < 0.1 and Bug:count() < 30 then Bug:spawn(<small>, hatch(<point>, <num>)) end
    .7 <bug>:order("poke", <any>) | .3 <bug>:order("push", <vec>, { priority = <small>, replace = <bool> })
    .2 <bug>:order("adopt", { ant = <ant>, x = <num> })""")
CLAIMS = parse('sk.claim(<cell>, "owner") | sk.claim(<bug>, "owner") | sk.claim(g, "chief")')
IN_TURN = parse("""
    <cell>.x = <num> | g.x = <num> | <bug>.pos = <point> | <bug>.owner = <ant?> | g.chief = <ant?>
    .3 Yard:get(<small> * 3 + 1).blocked = <bool>""")
MISTAKES = parse("""
    local _ = <ant>.pal.x | local _ = <num?> + 1 | local _ = <any> < <num> | local _ = <ant>.list[<small>]
    error("bad " .. <num> .. " in " .. <mood>) | assert(<any>) | assert(<bool>, "no") | local _ = math.floor(<num?>)
    local _ = <vec> + <num?> | for _ = 1, tame(<num?>) do end | local _ = Ant:nearest(<vec>, <num>)
    local _ = math.sin(<num?>) | local _ = STATS[<mood>].bonus * 2 | local _ = - <num?>
    local _ = math.max(<num>, <num?>)""")
MISFITS = parse("""
    TARGET.n = <num> | TARGET.u = <tame> | TARGET.pos = <vec> | TARGET.x = <num?> | TARGET.q = <num> | TARGET.f = <num>
    TARGET.mood = MIXED[<small>] | sk.add(<ant>, "u", <tame>) | sk.add(<ant?>, "x", 1) | TARGET.flag = <any>""")

# The head of a loop, and the types of its variables, which stand for NAMES.
LOOPS = [
    (3, "", ("for NAMES = 1, <small> do", "num")), (1, "", ("for NAMES = <small>, 0, -1 do", "small")),
    (1, "", ("for NAMES = 0, 3 do", "small")), (0.5, "", ("for NAMES = 1, 6 do", "num")),
    (1, "", ("for NAMES = <tame> % 2, <small>, (<bool> and 0.75 or -0.5) do", "num")),
    (1, "", ("for NAMES in ipairs(<array>) do", "small num")),
    (0.5, "", ("for NAMES in ipairs(MOODS) do", "small mood")),
    (0.5, "", ("for NAMES in ipairs(<ant>.list) do", "small num")),
    (0.3, "", ("for NAMES in ipairs(<ant>.friends) do", "small ant")),
    (0.5, "", ("for NAMES in ipairs(GRID[<index>]) do", "small num")),
    (3, "@", ("for NAMES in Ant:near(<place>, <radius>) do", "ant vec num")),
    (1, "@", ("for NAMES in Bug:near(<place>, <radius>) do", "bug vec num")),
    (0.3, "", ("for _, NAMES in pairs { a = <num>, b = <num?>, 4 } do", "num")),
    (0.7, "@", ("for NAMES in Patch:near(<place>, <radius>) do", "cell vec num")),
    (0.7, "@", ("for NAMES in Ant:k_nearest(<place>, <small>) do", "ant vec num")),
    (0.4, "@", ("for NAMES in Ant:k_nearest(<place>, <small>, <radius>, <ant:bool>) do", "ant vec num")),
    (0.7, "@", ("for NAMES in Patch:around(<cell>, <small> % 2 + 1) do", "cell")),
    (0.7, "@", ("for NAMES in Ant:on(<cell>) do", "ant")),
    (0.7, "@", ('for NAMES in Ant:with("pal", <ant>) do', "ant")),
    (0.4, "@", ("for NAMES in <bug>:members() do", "ant")),
    (0.5, "@", ("for NAMES in Bug:all() do", "bug")), (0.3, "@", ("for NAMES in Ant:all() do", "ant")),
    (0.6, "@", ("for NAMES in Ant:near(<place>, <radius>, <ant:bool>) do", "ant vec num")),
    (0.3, "@", ("for NAMES in Ant:on(<cell>, <ant:any>) do", "ant")),
    (0.3, "@", ('for NAMES in Ant:with("pal", <ant>, <ant:bool>) do', "ant")),
    (0.3, "@", ("for NAMES in Bug:all(<bug:bool>) do", "bug")),
    (0.3, "@", ("for NAMES in Patch:around(<cell>, 1, <cell:bool>) do", "cell")),
    (0.5, "@", ("local kept, _ = Ant:near(<place>, <radius>), <ant?> for NAMES in kept do", "ant vec num")),
    (1, "@", ("for NAMES in ipairs(<ants>) do", "num ant")),
    (0.3, "", ("for NAMES in ipairs(<ant>.grid[<first>]) do", "small num")),
]


def indented(lines):
    return ["  " + line for line in lines]


class Statements(Expressions):
    mistakes = 0

    def line(self, template, scope):
        if "TARGET" in template:
            template = template.replace("TARGET", "me" if scope.mode == "at once" else "<ant>")
        text = self.fill(template, scope, self.dice.choice((1, 2, 2, 3)))
        return f"do {text} end" if text.startswith("(") else text

    def block(self, scope, depth, most=3, may_leave=False):
        lines = []
        for _ in range(self.dice.randint(1, most)):
            lines += self.statement(scope, depth)
        # What a block has computed must reach the hash.
        for name, has in scope.variables[-3:]:
            if self.dice.random() < 0.5 and has != "function":
                lines.append(f"seen = seen * 0.75 + number_of({SHOWN.get(has, 'IT').replace('IT', name)})")
        if may_leave and self.dice.random() < 0.35:
            lines.append("break" if scope.in_loop and self.dice.random() < 0.7 else self.leave(scope))
        return indented(lines)

    def leave(self, scope):
        if scope.returns:
            return self.line("return " + ", ".join(f"<{each}>" for each in scope.returns), scope)
        return "return note(me, seen)" if scope.mode in ("at once", "turns") else "return note(g, seen)"

    def statement(self, scope, depth):
        nests, changes = min(depth, 1), scope.mode != "pure"
        kinds = {self.local: 4, self.assignment: 4, self.change: 4 * changes, self.mistake: self.mistakes,
                 self.branch: 4 * nests, self.loop: 3 * nests, self.open_loop: nests, self.closure: 1.5 * nests}
        return self.dice.choices(list(kinds), list(kinds.values()))[0](scope, depth - 1)

    def declare(self, scope, types):
        made = [(self.name(), each) for each in types]
        scope.variables += made
        scope.assignable += made
        return "local " + ", ".join(name for name, _ in made)

    def local(self, scope, _):
        types = self.dice.choices(LOCALS, k=self.dice.choice((1, 1, 2)))
        values = self.line("= " + ", ".join(f"<{each}>" for each in types), scope)
        return [f"{self.declare(scope, types)} {values}"]

    def assignment(self, scope, depth):
        places = []
        for name, has in scope.assignable:
            if has == "array":
                places += [(f"{name}[<index>]", "num")] * 2
            if has == "vectors":
                places.append((f"{name}[<small> % 2 + 1]", "vec"))
            if has == "record":
                places += [(f"{name}.n", "num"), (f"{name}.v", "vec"), (f"{name}.extra", "num?")]
            if has not in FRESH or not scope.in_loop or self.dice.random() < 0.1:
                places.append((name, has))
        if not places:
            return self.local(scope, depth)
        chosen = self.dice.choices(places, k=self.dice.choice((1, 1, 1, 2)))
        targets, types = zip(*chosen)
        return [self.line(", ".join(targets) + " = " + ", ".join(f"<{each}>" for each in types), scope)]

    def change(self, scope, _):
        templates = ASSIGNMENTS + CLAIMS * (scope.mode != "once") if scope.me == "ant" else OF_CELLS * 4
        return [self.line(self.choose(templates + EFFECTS + IN_TURN * (scope.mode != "at once"), scope), scope)]

    def mistake(self, scope, _):
        templates = MISTAKES + MISFITS * (scope.mode != "pure" and scope.me == "ant")
        mistake = self.line(self.choose(templates, scope), scope)
        return [self.line("if <bool> or <ant>.id % 5 == 3 then", scope), "  " + mistake, "end"]

    def branch(self, scope, depth):
        maybe = [(name, has[:-1]) for name, has in scope.variables if has.endswith("?")]
        if maybe and self.dice.random() < 0.4:
            name, has = self.dice.choice(maybe)
            sure = self.name()
            body = self.block(scope.inner((sure, has)), depth, may_leave=True)
            test = self.dice.choice((name, name, f"{name} ~= nil", f"not ({name} == nil)"))
            return [f"if {test} then local {sure} = {name}", *body, "end"]
        lines = []
        for head in ["if <bool> then", *self.dice.choice(([], [], ["else"], ["elseif <any> then", "else"]))]:
            lines += [self.line(head, scope), *self.block(scope.inner(), depth, may_leave=True)]
        return lines + ["end"]

    def loop(self, scope, depth):
        head, types = self.choose(LOOPS, scope)
        variables = [(self.name(), each) for each in types.split()]
        is_over_agents = ":" in head or "<ants>" in head
        inner = scope.inner(*variables, in_loop=True, agent_loops=scope.agent_loops - is_over_agents)
        head = self.line(head.replace("NAMES", ", ".join(name for name, _ in variables)), scope)
        return [head, *self.block(inner, depth), "end"]

    def open_loop(self, scope, depth):
        fuel, inner = self.name(), scope.inner(in_loop=True)
        start, burn = self.line(f"local {fuel} = <small>", scope), f"{fuel} = {fuel} - 1"
        if self.dice.random() < 0.5:
            head = self.line(f"while {fuel} >= 0 and <bool> do {burn}", scope)
            return [start, head, *self.block(inner, depth), "end"]
        return [start, f"repeat {burn}", *self.block(inner, depth), self.line(f"until {fuel} < 0 or <bool>", inner)]

    def closure(self, scope, depth):
        """A local function and calls of it. It may assign to what it captures, even halfway through an expression."""
        name, takes = self.name(), self.dice.choices(RESULTS, k=self.dice.randint(0, 2))
        gives = ("num", *self.dice.choices(RESULTS, k=self.dice.randint(0, 2)))
        parameters = [(self.name(), each) for each in takes]
        inner = scope.inner(*parameters, in_loop=False, returns=gives)
        lines = [f"local function {name}({', '.join(each for each, _ in parameters)})", *self.block(inner, depth),
                 "  " + self.leave(inner), "end"]
        call = f"{name}({', '.join(f'<{each}>' for each in takes)})"
        if self.dice.random() < 0.4:
            lines.append(self.line(f"seen = seen + tame(<num> - {call})", scope))
        values = self.line("= " + call, scope)
        return lines + [f"{self.declare(scope, gives)} {values}"]

    def rule(self, name, depth, most):
        mode = self.dice.choices(("at once", "turns", "once", "pure"), (12, 4, 1, 1))[0]
        has_me = mode in ("at once", "turns")
        me = "cell" if has_me and self.dice.random() < 0.2 else "ant"
        scope = Scope([("me", me)] * has_me, mode=mode, me=me, returns=("num",) * (mode == "pure"))
        body = ["  local seen = 0", *self.block(scope, depth, most)]
        if mode == "pure":
            end = self.dice.choice(("end)", "end, { every = 2 })"))
            return [f'sk.metric("{name}", function()', *body, "  return seen", end]
        options = {"ant": "each = Ant, ", "cell": "each = Patch, "}[me] * has_me
        options += f"turns = {self.dice.choice(TURNS)}, " * (mode == "turns")
        options += self.dice.choice(["", "", "", "", "passes = 2, ", "every = 2, " + "stagger = true, " * has_me])
        head = f'sk.module "{name}" {{ {options}run = function({"me" * has_me})'
        return [head, *body, "  " + self.leave(scope), "end }"]


def model(seed):
    """The model's source, and the values of its params."""
    dice = random.Random(seed)
    settings = {"dimensions": dice.choice((2, 2, 3)), "edges": dice.choice(("wrap", "clamp")),
                "ants": dice.choice((3, 13, 29, 29, 37, 70))}
    statements = Statements(dice)
    (count, longest), lines = dice.choices(SIZES, WEIGHTS)[0], []
    for number in range(count):
        # A fault ends the run, so only the last program is likely to make one.
        statements.mistakes = 1.5 if number == count - 1 and dice.random() < 0.4 else 0
        statements.slips = 0.06 if number == count - 1 and dice.random() < 0.5 else 0
        shape = (dice.choice((2, 3, 3, 4)), 5) if count == 1 else (dice.choice((1, 1, 2)), 3)
        while sum(map(len, rule := statements.rule(f"rule {number}", *shape))) > longest:
            pass
        lines += rule
    return WORLD + "\n".join(lines) + "\n", settings
