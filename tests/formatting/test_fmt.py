"""`fmt` against the real `tofu fmt`, and as a function that changes nothing but the layout."""

import random

import msgspec
import pytest

from landform.diagnostics import Range, Source
from landform.formatting.source import format_source
from landform.syntax.native import parse_body
from landform.syntax.tree import Parentheses, TemplateWrap

FIXTURES = [
    "",
    "a=1",
    "a=1  ",
    "a=1\n\t \n\n\n  ",
    "\ufeffa=1\n",
    "a=1 # c\r\nlong =2\r\n\r\nb {\r\nc=<<E\r\n x\r\nE\r\n}\r\n",
    "a=1 # one\nlonger=22 // two\n# alone\nb=3 /* three */\n/* lead */ c=4\nd=5 # end  ",
    'é="ü" # a\n名前="👩‍👩‍👧" # b\nabc="e\u0301" # c\n',
    'resource a b {}\nx /*k*/ y /*d*/ "z" /*e*/{\n}\nq "\\u0041" "%" "\\t" {a=1}\n',
    'variable "a" {\ntype="string"\n}\nvariable b {\ntype="list"\n}\nvariable c {\ntype="map"\n}\n',
    'variable d {\ntype=list\nv {\ntype=map\n}\n}\nvariable e {\ntype=set\n}\nvariable f {\ntype="${x}"\n}\ntype=map\n',
    'variable g {\ntype="number"\n}\nvariable h {\ntype=object({a=optional(map(any),{})})\n}\n',
    'a="${x}"\nb="${x}${y}"\nc="${ f("${y}") }"\nd="${"${x}"}"\ne=["${x}"]\nf="${~x~}"\ng="${x} "\nh="$${x}"\n',
    'a="${\nx\n}"\nb="${x ?\n1 :\n2}"\nc="${(x\n)}"\nd="${{\nk=1\n}}"\ne="${x /*c*/}"\nf=("${x}")\ng="${"s"}"\n',
    'a="%{if x}y%{else}${ z }%{endif}"\nb="${{a=1}.a}x${ {b=2} }"\nc="%{~ for k,v in m ~}${k}%{endfor}"\n',
    "a=<<-E\n  ${ x }  y\n  %{ if z }\n E2\n%{endif}\n  E\nlong=f(<<E\nx\nE\n,2)\nb=[<<E\nE\n]\nc=1\n",
    "a=- 1\nb=x-1\nc=x - -y\nd=[-1,-x]\ne=x?-1:-2\nf=! x&&!y\ng=[for v in[1]:-v if -v<0]\nh={for k,v in(m):k=>-v...}\n",
    'a=provider :: p :: f (1 ,x ...)\nb=x [0] . y [*] . z\nc=x.*.y.0\nd="s"[0]\ne=f(1) [0]\nf=1e3+1.5E-2\ng=x.0 [1]\n',
    "a=f([{\nb=1\ncc={}\n},{\nd:2\n}])\ne=[[\n1\n],\n2]\nf=(\n-1\n+2\n)\ng={a=1,b={c=2}\nd=3}\n",
    "b {\n/* x\n   y */\na=1 /* m\nn */\nbb=2\n\n    # z\n}\n",
]


def attributes(rng, depth):
    lines = [f"{name}{gap(rng)}={gap(rng)}{expression(rng, 3)}" for name in rng.sample(["a", "bb", "c-c", "é"], 3)]
    if depth:
        label = rng.choice(["", "x", '"y"'])
        lines.insert(rng.randrange(3), f"block {label}{{\n{attributes(rng, depth - 1)}}}")
    return "".join(gap(rng) + line + rng.choice(["\n", "\n", " # c\n", "\n\n", "\r\n", "/* d */\n"]) for line in lines)


def gap(rng):
    return rng.choice(["", "", " ", "\t", "   "])


def expression(rng, depth):
    """`_` is an optional gap, `~` an optional line break, and `@` another expression."""
    leaves = ["1", "2.5", "v", "v_._w", '"s # t"', "null", "v_[_0_]", "v_[*]_.w", '""', "{_}"]
    forms = ["(~@~)", "[~@_,~@~]", "{~k_=_@_,~long_:_@~}", "f_(~@_,~@_..._)", "@ -_@", "@_&&_!_@", "-_@", "@_==_@"]
    forms += ["(@_?~@ :~@)", '"${_@_}x"', '"%{_if @_}y%{endif}"', "[for k_,_v in @ :~@]", "f(<<E\n ${_@_}\nE\n)"]
    forms += ['"${_v_}"']
    parts = {"_": lambda: gap(rng), "~": lambda: rng.choice(["", " ", "\n", " // e\n"]) + gap(rng)}
    parts["@"] = lambda: expression(rng, depth - 1)
    form = rng.choice(forms if depth and rng.random() < 0.7 else leaves)
    return "".join(parts[char]() if char in parts else char for char in form)


def generated(count):
    return [attributes(random.Random(seed), 2) for seed in range(count)]


def meaning(node):
    """A tree without its positions, or the wrappers that change no value."""
    if isinstance(node, Parentheses | TemplateWrap):
        return meaning(node.inner)
    if hasattr(node, "guess"):
        return meaning(node.guess())
    if isinstance(node, msgspec.Struct):
        return type(node), [meaning(part) for part in msgspec.structs.astuple(node) if not isinstance(part, Range)]
    if isinstance(node, dict | list | tuple):
        return [meaning(part) for part in (node.items() if isinstance(node, dict) else node)]
    return node


def formatted(text):
    return format_source(Source("main.tf", text))


def test_same_bytes_as_tofu(project):
    texts = {f"{number:03}.tf": text.encode() for number, text in enumerate(FIXTURES + generated(200))}
    theirs = project.sibling("tofu")
    project.write_files(texts)
    theirs.write_files(texts)
    listed = project.landform("fmt").stdout, theirs.tofu("fmt").stdout
    for name, text in texts.items():
        assert (project.path / name).read_bytes() == (theirs.path / name).read_bytes(), text
    assert listed[0] == listed[1]


def test_it_is_idempotent_and_keeps_meaning():
    for text in generated(200):
        once = formatted(text)
        assert once != text and formatted(once) == once, text
        assert meaning(parse_body(Source("a", once))) == meaning(parse_body(Source("a", text))), text


def test_a_label_with_an_escaped_sequence_is_kept():
    assert formatted('b "a$${" {}\n') == 'b "a$${" {}\n'


def test_quotes_stay_where_a_line_break_needs_them():
    assert formatted('a="${(x)\n+(y)}"\n') == 'a = "${(x)\n+ (y)}"\n'


@pytest.mark.parametrize(
    "arguments",
    [
        ["-check"],
        ["-check", "-diff", "-recursive"],
        ["-write=false", "-list=false", "./sub/b.tfvars", "a.tf", "ok.tf"],
        ["-recursive", "-diff"],
        ["-"],
        ["-check", "-"],
        ["notes.txt"],
        ["broken.d/.c.tf", "a.tf"],
    ],
    ids=" ".join,
)
def test_flags_act_as_tofus(project, arguments):
    files = {"a.tf": "a=1\nbb=2", "ok.tf": "a = 1\n", "sub/b.tfvars": "b=2\n", "sub/t.tftest.hcl": "run a {}\n"}
    files |= {".hidden/c.tf": "c=3\n", "notes.txt": "d=4\n", "x.tf.json": "{ }", "broken.d/.c.tf": "a = {\n"}
    seen = []
    for tool in ("landform", "tofu"):
        place = project.sibling(tool)
        place.write_files(files)
        result = place.run(tool, "fmt", *arguments, code=None, stdin="x=1")
        seen.append((result.code, result.stdout, bool(result.stderr), {name: place.read(name) for name in files}))
    assert seen[0] == seen[1]


def test_links_and_modes_are_kept(project):
    real = project.write("shared/real.txt", "a=1\n")
    real.chmod(0o640)
    (project.path / "link.tf").symlink_to(real)
    project.landform("fmt")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("a = 1\n", 0o640)
    assert (project.path / "link.tf").is_symlink()
