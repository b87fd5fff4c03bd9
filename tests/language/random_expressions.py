"""Random Lua expressions of a wanted type, over the world that random_programs.py declares."""

import re
from dataclasses import dataclass, field, replace

# A template names its holes by type: <num>. "ant", "bug" and "cell" are agents, and "ant?" may be nil. <small> is a
# whole number from 0 to 3, <tame> is finite, and <any> is anything at all. <ant:bool> is a function of an ant.
# A number before a template is its weight. After it, "!" marks one that draws and "@" one that loops over agents.
TEMPLATES = {
    "num": """
        6 (<num> + <num>) | 5 (<num> - <num>) | 5 (<num> * <num>) | 3 (<num> / <num>) | 2 (<num> % <num>) | 2 (- <num>)
        (<num> ^ <num>) | (<num> ^ 2) | 4 (<bool> and <num> or <num>) | 3 (<num?> or <num>) | 2 number_of(<any>)
        2 math.floor(<num>) | math.ceil(<num>) | math.abs(<num>) | math.sqrt(<num>) | math.min(<num>, <num>)
        math.max(<num>, <num>, <num>) | math.fmod(<tame>, <tame>) | (math.modf(<num>)) | (select(2, math.modf(<num>)))
        2 math.<unary>(<num>) | math.atan2(<num>, <num>) | math.pow(<num>, <num>) | .3 math.log(<num>, <num>)
        .3 math.ldexp(<num>, <small>) | .3 (select(<first>, math.frexp(<num>)))
        2 bit.<bitwise>(<num>, <num>) | bit.<bitwise>(<tame> * 1000, <small>) | bit.<bit_unary>(<num>)
        2 !math.random() | !math.random(5) | !math.random(-2, <small>) | .5 !sk.normal(<num>, <num>)
        .2 sk.noise(<point>, <salt>) | sk.tick() | p.gain | 2 <small> | captured.number | g.x | g.n
        8 <ant>.<number_field> | 2 <ant>.list[<index>] | .3 #<ant>.list | <ant>[<field_name>] | 2 <bug>.x | <cell>.x
        2 <thing>.x | <thing>.id | <vectors>[<first>].y | .5 best(<array>, <function>) | .3 (<things>[<first>] or g).x
        <cell>.id | 2 <vec>.x | <vec>.y | <vec>:length() | <vec>:length2() | <vec>:dot(<vec>) | .3 <vec>:angle()
        .5 sk.vec2(<num>, <num>):cross(sk.vec2(<num>, 1)) | space:distance(<place>, <place>)
        2 STATS[<mood>].speed | LIST[<index>] | GRID[<index>][<index>] | RULES[<mood>](<num>) | .3 #LIST
        3 <array>[<index>] | .3 #<array> | 3 <record>.n | 3 <function>(<num>) | total(<num>, <pair>)
        .3 ROWS[<index>].x | .2 (ROWS[<index>][<field_name>] or 0) | .2 <bug>.queued
        .3 select("#", <any>, split(<num>)) | .3 total(unpack(<array>)) | .5 Ant:count() | .5 @Ant:count(<ant:any>)
        .5 Ant:sum("<number_field>") | .5 @Bug:sum(<bug:num>) | .3 @Ant:sum(<ant:bool>) | .2 Patch:sum("x")
        .4 @Ant:sum("<number_field>", <ant:bool>) | .3 @Bug:sum(<bug:num>, <bug:any>) | .4 math.max(<num>, <pair>)
        .3 !sk.uniform(-2, <small>) | .3 !sk.exponential(<size>) | .2 !sk.lognormal(<small>, <small>)
        .3 !sk.poisson(<size>) | .3 !sk.binomial(math.floor(<size>), <small> / 3) | .3 !sk.gamma(<size>, <small>)
        .4 !sk.choice({ <small>, <size>, 1 }) | .3 !sk.shuffle(<array>)[<index>] | .4 @#<ants>
        <ant>.grid[<first>][<index>] | .3 g.bins[<index>]""",
    "size": "math.abs(<tame>) | (<small> * 7) | (<ant>.u * <ant>.u)",
    "ants": """
        sk.collect(Ant:near(<place>, <radius>)) | sk.collect(Ant:on(<cell>, <ant:bool>)) | !sk.shuffle(<ants>)
        Ant:top(<small>, "<number_field>") | Ant:top(<small>, <ant:num>) | .5 Ant:top(40, "n", <ant:bool>)
        !Ant:sample(<small>) | !Ant:sample(<small> * 9, <ant:bool>)""",
    "num?": """
        3 (<bool> and <num> or nil) | <num> | LIST[<num>] | 2 <array>[<small>] | STATS[<mood>].bonus | <record>.extra
        SPARSE[<small>] | .5 Ant:min("x") | .5 Bug:max("n") | .5 Ant:mean("q") | .3 @Ant:max(<ant:num>)
        .3 @Bug:min(<bug:num>) | .3 @Bug:mean(<bug:num>) | .3 @(select(3, Ant:nearest(<place>, <radius>)))
        .3 @Ant:mean("x", <ant:any>) | .3 @Bug:max(<bug:num>, <bug:bool>) | .2 @Ant:min("y", <ant:bool>)
        .4 Ant:quantile("<number_field>", <small> / 3) | .3 @Bug:quantile(<bug:num>, 0.3)
        .2 @Ant:quantile("q", 0.5, <ant:any>) | .3 !@(select(2, sk.best(Bug:all(), <bug:num>)))""",
    "bool": """
        5 (<num> <order> <num>) | 4 (<tame> <order> <tame>) | 4 (<ant>.id % <divisor> == <small>) | 2 (not <any>)
        2 (<bool> and <bool>) | 2 (<bool> or <bool>) | 2 <ant>.flag | 2 (<mood> == <mood>) | 2 (<any> == <any>)
        (<ant?> ~= <ant?>) | (<any> == nil) | (<num?> ~= nil) | (<thing> == <thing>) | (<vec> == <vec>)
        (type(<any>) == "<type_name>") | <ant>:alive() | <record>.flag
        2 !(math.random() < 0.5) | .5 captured.flag | .5 STATS[<mood>].bold | .2 (<bug>.doing == "push")""",
    "vec": """
        4 vec(<num>, <num>, <num>) | 2 (<vec> + <vec>) | (<vec> - <vec>) | 2 (<vec> * <num>) | (<num> * <vec>)
        (<vec> / <num>) | (- <vec>) | <vec>:normalized() | <vec>:limit(<num>) | .5 <vec>:rotated(<num>) | 4 <ant>.v
        2 <point> | 2 (<bool> and <vec> or <vec>) | space:offset(<place>, <place>) | .5 !space:random_direction()
        <record>.v | STATS[<mood>].push | .3 Ant:sum("v") | .3 @(Bug:mean(<bug:vec>) or space.size)
        .3 toward(<tame>, <tame>, <small>) | .3 @Bug:sum(<bug:vec>, <bug:bool>, vec(0, 0, 0))""",
    "point": "3 <ant>.pos | <cell>.pos | <bug>.pos | !space:random_point() | 2 vec(<tame>, <tame>, <tame>)",
    "place": "3 <ant> | <bug> | <cell> | 2 <point> | <thing>",
    "thing": """
        <ant> | <bug> | <cell> | 3 (<bool> and <thing> or <thing>) | (<bug?> or <ant>) | captured.things[<index>]""",
    "things": "({ <ant?>, <thing> })",
    "vectors": "({ <vec>, <vec> })",
    "mood": '3 <ant>.mood | 2 (<bool> and <mood> or <mood>) | MOODS[<index>] | STATS[<mood>].next | "<mood_name>"',
    "ant?": """
        4 <ant>.pal | 2 <ant> | <bug>.owner | <cell>.owner | <ant>.friends[<first>] | (<bool> and <ant> or nil)
        Ant:get(<small> * 7) | .3 Ant:get(<num>) | g.chief | !Ant:random() | .4 !@Ant:random(<ant:any>)
        .5 @(Ant:nearest(<place>, <radius>)) | .4 @(Ant:nearest(<place>, <radius>, <ant:bool>))
        .4 !Ant:random_near(<place>, <radius>) | .3 !@Ant:random_near(<place>, <radius>, <ant:any>)
        .4 !Ant:random_on(<cell>) | .3 !@Ant:random_on(<cell>, <ant:bool>) | .5 @<ants>[<first>]
        .5 !@(sk.best(Ant:near(<place>, <radius>), <ant:num>)) | .2 !@(sk.best(<ants>, <ant:num>))
        .3 !@(sk.best(Ant:k_nearest(<place>, 3), function(a, to, far) return a.n + to.x * <small> - far end))""",
    "bug?": "3 <ant>.prey | <ant>.boss | Bug:get(<small>) | !Bug:random() | .4 @(Bug:nearest(<place>, <radius>))",
    "cell?": """
        3 Patch:at(<point>) | Patch:get(<small>) | .5 !Patch:random() | !Patch:random_near(<place>, <radius>)
        .5 !@(sk.best(Patch:around(<cell>), <cell:num>))""",
    "ant": "(<ant?> or <ant>)",
    "bug": "(<bug?> or captured.bug)",
    "cell": "(<cell?> or captured.cell) | Patch:at(<ant>.pos)",
    "any": """
        2 <num> | 2 <bool> | 2 <num?> | <mood> | <vec> | <ant?> | .5 <bug?> | nil | 3 (<any> and <any>)
        3 (<any> or <any>) | MIXED[<small>]""",
    "salt": "2 <small> | <mood> | (<bool> and <mood> or <small>) | (<bool> and <mood> or nil)",
    "pair": "<num>, <num> | split(<num>) | .3 math.modf(<num>)",
    "tame": "3 tame(<num>) | <ant>.n | <small>",
    "small": "(<ant>.id % 4) | (<ant>.u % 4) | (math.floor(<tame>) % 4) | !math.random(0, 3)",
    "index": "(<small> % 3 + 1)",
    "radius": "(<small> * 1.5) | math.abs(<tame>)",
    "array": "({ <num>, <num>, <num> }) | ({ <num>, <pair> })",
    "record": "({ n = <num>, v = <vec>, flag = <bool>, extra = <num?> })",
    "function": "3 (<num:num>) | (<bool> and <function> or <function>) | RULES[<mood>]",
    "field_name": '(<bool> and "x" or "<number_field>")',
}

# What ends an expression, beside the variables in scope.
LEAVES = {
    "num": "0 1 2 3 -1 0.5 -2.25 7 0.1 100 1e-3 p.gain g.x",
    "odd": "(0/0) (-0.0) math.huge (-math.huge) 1e308 5e-324 2147483648 9007199254740993 -0.5 4294967296.5",
    "num?": "nil 4", "any": "nil false true 0", "bool": "true false captured.flag", "tame": "0 1.5 -3 12",
    "vec": "space.size vec(1,-2,0.5) vec(0,0,0)", "point": "vec(1,2,3) vec(-1,50,0)", "place": "vec(4,4,1)",
    "mood": '"idle" "flee" "hunt"', "ant": "captured.ant", "bug": "captured.bug", "cell": "captured.cell",
    "ant?": "nil g.chief", "bug?": "nil", "cell?": "nil", "pair": "1,2", "small": "0 1 2 3", "index": "1 2 3",
    "radius": "0 1 2.5 4 math.huge", "array": "({1,2,3})", "record": "({n=1,v=space.size,flag=true})",
    "thing": "captured.bug captured.ant", "things": "({g.chief})", "vectors": "({space.size,vec(1,2,3)})",
    "function": "math.abs tame", "field_name": '"y"',
    "salt": "1 nil", "size": "0 0.01 3 40 1e12", "ants": "Ant:top(2,'x') sk.collect(Ant:all())",
    "unary": "sin cos tan asin acos atan sinh cosh tanh exp log log10 deg rad", "order": "< <= > >= == ~=",
    "bitwise": "band bor bxor lshift rshift arshift rol ror", "bit_unary": "bnot tobit bswap", "first": "1 2",
    "number_field": "x x y y f n u q id", "divisor": "2 3 4", "mood_name": "idle flee hunt",
    "type_name": "nil number boolean string table",
}
NAMED_MOSTLY = "ant bug cell thing things vectors array record function".split()
HOLE = re.compile(r"<([a-z_?]+)(?::([a-z]+))?>")
ALSO_FITS = {"num": {"small"}, "num?": {"num"}, "ant?": {"ant"}, "bug?": {"bug"}, "place": {"ant", "bug", "cell"},
             "thing": {"ant", "bug", "cell"}, "any": {"num", "num?", "bool", "mood", "ant?"}}


def parse(templates):
    """Each template as (weight, marks, text)."""
    texts = re.split(r"\n| \| ", templates.strip())
    found = [re.fullmatch(r"(?:([\d.]+) )?([!@]*)(.*)", text.strip()) for text in texts]
    return [(float(each[1] or 1), each[2], each[3]) for each in found]


PARSED = {wanted: parse(templates) for wanted, templates in TEMPLATES.items()}


@dataclass
class Scope:
    variables: list = field(default_factory=list)  # Of (name, type).
    assignable: list = field(default_factory=list)
    mode: str = "once"  # Or "at once", "turns", or "pure", where nothing in the world may change.
    me: str = "ant"
    draws: bool = True
    agent_loops: int = 2  # How many more may nest.
    in_loop: bool = False
    returns: tuple = ()

    def inner(self, *variables, **changes):
        return replace(self, variables=[*self.variables, *variables], assignable=[*self.assignable], **changes)


class Expressions:
    def __init__(self, dice):
        self.dice, self.names = dice, 0
        self.slips = 0  # How often a hole may hold a value of another type, for some agents or for none.

    def name(self):
        self.names += 1
        return f"v{self.names}"

    def choose(self, templates, scope):
        allowed = [each for each in templates
                   if (scope.draws or "!" not in each[1]) and (scope.agent_loops > 0 or "@" not in each[1])]
        return self.dice.choices(allowed, [each[0] for each in allowed])[0][2]

    def fill(self, template, scope, depth):
        def hole(found):
            if found[2]:
                return self.function(found[1], found[2], scope, depth)
            right = self.expression(found[1], scope, depth - self.dice.randrange(2))
            if not self.slips or found[1] not in PARSED or found[1] == "pair" or self.dice.random() > self.slips:
                return right
            return self.fill("either(<ant>.id % 9 == 4 and <bool>, <any>, ", scope, 0) + right + ")"
        return HOLE.sub(hole, template)

    def function(self, takes, gives, scope, depth):
        name = self.name()
        inner = scope.inner((name, takes), draws=False, agent_loops=scope.agent_loops - 1)
        return f"function({name}) return {self.expression(gives, inner, max(depth, 1))} end"

    def expression(self, wanted, scope, depth):
        names = [name for name, has in scope.variables if has == wanted or has in ALSO_FITS.get(wanted, ())]
        prefers_name = 0.85 if wanted in NAMED_MOSTLY else 0.25
        if names and self.dice.random() < (prefers_name if depth > 0 else 0.85):
            return self.dice.choice(names + names[-2:] * 2)
        if wanted in PARSED and depth > 0:
            return self.fill(self.choose(PARSED[wanted], scope), scope, depth - 1)
        ants = [name for name, has in scope.variables if has == "ant"]
        if ants and wanted in ("num", "bool", "mood", "vec") and self.dice.random() < 0.6:
            own = {"num": self.dice.choice("xyfnq"), "bool": "flag", "vec": "v"}.get(wanted, wanted)
            return f"{self.dice.choice(ants)}.{own}"
        leaf = self.dice.choice(LEAVES["odd" if wanted == "num" and self.dice.random() < 0.15 else wanted].split())
        return f"({leaf})" if leaf.startswith("-") else leaf
