"""sk.read_csv and sk.read_text, from a model. tests/data has the reader's own tests."""

import pytest


def run(skein, code, data, status=0):
    (skein.folder / "model").mkdir(exist_ok=True)
    (skein.folder / "model/data.csv").write_bytes(data)
    skein.write("model/m.lua", f'local sk = require "skein"\n{code}')
    return skein("run", "model/m.lua", "--ticks", 1, status=status)


@pytest.mark.parametrize("data", [
    "name,max_speed,alive\nZoë,1.5,true\nAl,,false\n".encode(),
    "Herd\r\n\r\nNAME;Max Speed;Alive\r\nZoë;1,5;TRUE\r\nAl;;FALSE\r\n".encode("cp1252"),
    "Name\tMaxSpeed\talive\rZoë\t1.5\tTrue\rAl\t\tFalse".encode("utf-16"),
])
def test_rows_are_the_same_however_the_file_was_saved(skein, data):
    run(skein, """local rows = sk.read_csv "data.csv"
        assert(#rows == 2 and rows[1].name == "Zoë" and rows[1].max_speed == 1.5 and rows[1].alive == true)
        assert(rows[2].max_speed == nil and rows[2].alive == false and rows[2].absent == nil)
        assert(sk.read_text("data.csv"):find("Zoë[^\\r]*\\nAl"))""", data)


def test_a_module_that_reads_rows_is_compiled(skein):
    run(skein, """local rows = sk.read_csv "data.csv"
        local Ant = sk.kind("ant", { x = 0 })
        sk.setup(function() for _ = 1, 3 do Ant:spawn {} end end)
        sk.module "m" { each = Ant, compiled = true, run = function(me) me.x = rows[me.id].speed or 100 end }
        sk.metric("x", function() assert(sk.tick() == 0 or Ant:sum("x") == 103); return 0 end)""",
        b"Id,Speed\n1,1\n2,\n3,2\n")


def test_an_error_names_the_line_of_the_data_and_an_option_settles_it(skein):
    data = b"a;b\nx;1\ny;1.234\n"
    assert 'model/data.csv:3: error: "1.234" could be' in run(skein, 'sk.read_csv "data.csv"', data, status=1).stderr
    run(skein, """assert(sk.read_csv("data.csv", { decimal = "," })[2].b == 1234)
        assert(sk.read_csv("data.csv", { text = { "b" } })[2].b == "1.234")
        local rows = sk.read_csv("data.csv", { header = false, last = 2, blank = { "b" } })
        assert(#rows == 2 and rows[1][1] == "a" and rows[2][2] == 1)""", data)


def test_comments_are_skipped_or_kept_as_asked(skein):
    run(skein, """assert(#sk.read_csv("data.csv", { comment = "#" }) == 1)
        assert(sk.read_csv("data.csv", { comment = false })[2].a == "# y")""", b"# us\na,b\nx,1\n# y,2\n")


@pytest.mark.parametrize("states", ['"inf", "inf", "sus"', '"inf", "inf", "inf"'])
def test_a_dump_reads_back(skein, states):
    values = f"""local states = {{ {states} }}
        local notes = {{ "2,3", "1'234", 'a;"b"\\nc;d\\ne;f' }}\n"""
    skein.write("w.lua", 'local sk = require "skein"\n' + values + """
        local Ant = sk.kind("ant", { state = sk.enum { "sus", "inf" }, note = "string", far = 1 / 0 })
        sk.setup(function() for i = 1, 3 do Ant:spawn { state = states[i], note = notes[i] } end end)""")
    skein("run", "w.lua", "--ticks", 1, "--dump", "ant=ants.csv")
    run(skein, values + """local rows = sk.read_csv "data.csv"
        assert(#rows == 3)
        for i, row in ipairs(rows) do assert(row.state == states[i] and row.note == notes[i] and row.far == 1 / 0) end
        """, (skein.folder / "ants.csv").read_bytes())


@pytest.mark.parametrize("code, error", [
    ('sk.read_csv "absent.csv"', "model/absent.csv: error: cannot read this file"),
    ("sk.read_csv()", "m.lua:2: error: sk.read_csv needs a file's path"),
    ('sk.read_csv("data.csv", { seperator = ";" })', "did you mean 'separator'?"),
    ('sk.read_csv("data.csv", { separator = "" })', "must be one character"),
    ('sk.read_csv("data.csv", { header = 0.5 })', "must be a line's number, or false"),
    ('sk.read_csv("data.csv", { comment = true })', "must be what a comment starts with"),
    ('sk.read_csv("data.csv", { text = { ab = true } })', "must be a list of strings"),
    ('sk.read_text("data.csv", { encoding = "runes" })', "no encoding named 'runes'"),
    ('print(sk.read_csv("data.csv")[1].Ab)', "'Ab' could be the column 'ab' or 'AB'"),
    ('sk.module "m" { run = function() sk.read_text "data.csv" end }', "only while the model loads, or in setup"),
])
def test_a_mistake_is_named(skein, code, error):
    assert error in run(skein, code, b"ab,AB\n1,2\n", status=1).stderr
