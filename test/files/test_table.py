from math import nan

import pytest

from causal_robot_py.core.errors import InputError
from causal_robot_py.files.table import read_table


@pytest.fixture
def table(tmp_path):
    def read(text, required=()):
        path = tmp_path / "table.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(path, required)

    return read


@pytest.mark.parametrize("required", [(), ("x", "ok")])
@pytest.mark.parametrize(
    "text",
    [
        "x,ok\n0.0125,1\n-0.02,0\n",
        "\ufeffx,ok\r\n0.0125,TRUE\r\n-0.02,FALSE",
        "OK;X\nyes;0,0125\nNo;-0,02\n",
        "x\tok\n1.25E-2\ttrue\n\N{MINUS SIGN}0.02\tfalse\n",
        "x   ok\n0.0125   1\n -0.02   0\n",
        'x , ok\n"0,0125", 1\n"-0,02", 0\n',
        "Trials of 3 May,\n,\nx,ok,\n\n0.0125,1,\n,,\n-0.02,0,\n\n",
        "sep=;\n# by hand\nx;ok\n0.0125;1\nx;ok\n-0.02;0\n",
        "x (cm),ok\n1.25,1\n-2,0\n",
        "x,ok\ncm,-\n1.25,1\n-2,0\nTotal,1\n",
        "x,ok\n-,\n0.0125,1\n-0.02,0\n",
        "x,ok\n1.25e-02,1.000e+00\n-2.0e-02,0E+00\n",
        "X_mm,ok\n12.5,1\n-20,0\n",
        "x,ok\n12.5 mm,1\n-2cm,0\n",
    ],
)
def test_a_table_as_people_save_it(table, text, required):
    read = table(text, required)
    assert read.lengths("x") == pytest.approx([0.0125, -0.02])
    assert read.flags("ok").tolist() == [True, False]


def test_text_stays_text(table):
    read = table('Colour,size\n007,1\n"rouge, foncé",2\nNA,3\n')
    assert read.names == ["Colour", "size"]
    assert read.texts("colour") == ["007", "rouge, foncé", "NA"]


def test_degrees_become_radians(table):
    assert table("yaw [°],x\n90,0\n").angles("yaw") == pytest.approx([1.5708], abs=1e-4)


def test_other_cells_settle_what_a_comma_means(table):
    assert table("x;y\n1,234;0,5\n").lengths("x") == [1.234]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("x,ok\n", "no rows"),
        ("a,b\n1,2\n", "no column x; its columns are a, b"),
        ("x,X\n1,2\n", "2 columns named x"),
        ("x,ok\n1,1\n\nabc,0\n", "line 4: x must be a number; got 'abc'"),
        ("x,ok\n,1\n", "line 2: x must be a number"),
        ("x,ok\n1e999,1\n", "finite"),
        ("x,ok\n0,5,1\n", "line 2: there are 3 cells under 2 headings"),
        ("x;ok\n1,234;1\n", "line 2: x = 1,234 could be a decimal or thousands"),
        ("x;ok\n1.234;1\n0,5;1\n", "line 2: x = 1.234 could be"),
        ("x (in),ok\n1,1\n", "x is in 'in'"),
        ("x,ok\n1,maybe\n", "line 2: ok must be true or false"),
        ("x,ok\n1,1\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_what_cannot_be_read_is_named(table, text, cause):
    with pytest.raises(InputError, match=cause):
        read = table(text, ["x"])
        read.lengths("x")
        read.flags("ok")


def test_values_in_another_letter_case_are_one_category(table):
    labels, codes = table("colour,x\nRed,1\nblue,1\n RED ,1\nBlue,1\n").categories("colour")
    assert (labels, codes.tolist()) == (["Red", "blue"], [0, 1, 0, 1])


@pytest.mark.parametrize("uneven", ["", "# a remark\n", " \n"])
def test_a_long_table_names_the_line_of_its_fault(table, uneven):
    rows = '0.5,"two\nlines"\n' + "0.25,a\n,\n\n" * 40_000 + "x,note\n" + uneven + "oops,b\n"
    read = table("Title\n\nx,note\n" + rows, ["x"])
    assert len(read) == 40_002
    assert read.texts("note")[:2] == ["two\nlines", "a"]
    with pytest.raises(InputError, match=f"line {120_007 + bool(uneven)}: x must be a number"):
        read.numbers("x")


def test_gaps_are_read_where_they_are_allowed(table):
    read = table("x;y\n0,5 cm;1\n;1\nn/a;1\n2\n")
    assert read.lengths("x", gaps=True) == pytest.approx([0.005, nan, nan, 2], nan_ok=True)


def test_words_in_a_table_with_gaps_are_not_its_cells(table):
    rows = "1,2,3,on a robot\n1,,3,on a robot\n1,,,on a robot\n" * 3
    assert table("a,b,c,source\n" + rows).names == ["a", "b", "c", "source"]
