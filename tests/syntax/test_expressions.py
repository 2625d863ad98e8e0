import pytest

from landform.diagnostics import Error, Source
from landform.limits import MAX_CHAIN, MAX_NESTING
from landform.syntax.parse import parse_template
from tests.syntax.shapes import body, expression, shape


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("1 - 2 - 3", "Binary(- Binary(- 1 2) 3)"),
        (
            "a || b && c == d < e + f * g",
            "Binary(|| a Binary(&& b Binary(== c Binary(< d Binary(+ e Binary(* f g))))))",
        ),
        ("-a.b * !c", "Binary(* Unary(- a.b) Unary(! c))"),
        ("a-b - c", "Binary(- a-b c)"),
        ("a ? b : c ? d : e", "Conditional(a b Conditional(c d e))"),
        ("a ? b ? c : d : e", "Conditional(a Conditional(b c d) e)"),
        ("1e3", "1000"),
        ('a.b[0]["k"].1', 'a.b[0]["k"][1]'),
        ("a.b[c].d", "Traverse(Subscript(a.b c) .d)"),
        ("a[*].b[0]", "Splat(a Traverse(SplatItem() .b[0]))"),
        ("a.*.b[0]", "Traverse(Splat(a Traverse(SplatItem() .b)) [0])"),
        ("a[*].b[*]", "Splat(a Splat(Traverse(SplatItem() .b) SplatItem()))"),
        ("provider::p::f(1,\n a...)", "Call(provider::p::f [1 a] True)"),
        ("f(1...)", "Call(f [1] True)"),
        ("[1, /* c */ null, # d\n]", "TupleOf([1 null])"),
        ('{a = 1, (b): 2\n\n null = 3, "d" = 4}', "ObjectOf([['a' 1] [Parentheses(b) 2] ['null' 3] ['d' 4]])"),
        ("{\nfor k, v in m :\n k => v... if c\n}", "For(k v m k v c True)"),
        ("[for v in m : v]", "For(v m v)"),
        ("नाम.e\u0301", "नाम.é"),
        ('"e\u0301 e\\u0301"', "'é é'"),
        (r'"\"\\\t\U0001F600 $${a} %%{b} $ %"', "'\"\\\\\\t😀 ${a} %{b} $ %'"),
        ('"$$${a}"', "'$${a}'"),
        ('"${a}"', "TemplateWrap(a)"),
        ('"${a} "', "Template([a ' '])"),
        ('"${{a = "}"}}"', "TemplateWrap(ObjectOf([['a' '}']]))"),
        ('"a \\n ${~ b ~} c"', "Template(['a' b 'c'])"),
        ('"%{if a}${b}%{else}c%{endif}"', "Template([Conditional(a Template([b]) 'c')])"),
        ('"%{for k, v in m}x%{endfor}"', "Template([TemplateJoin(For(k v m 'x'))])"),
        ("<<E\n a\\n\nnot E\n  E\n", "' a\\\\n\\nnot E\\n'"),
        ("<<-E\n    a\n \n      b\n  E\n", "'a\\n \\n  b\\n'"),
        ("<<-E\r\n  a\r\n\r\n   b\r\n  E\r\n", "'a\\r\\n\\r\\n b\\r\\n'"),
        ("<<-E\n${a}\n  b\nE\n", "Template([a '\\n  b\\n'])"),
        ("<<E\n${a ~}\n  b\nE\n", "Template([a '  b\\n'])"),
        ("<<E\n${a}E\nE\n", "Template([a 'E\\n'])"),
    ],
)
def test_trees(text, tree):
    assert shape(expression(text)) == tree


@pytest.mark.parametrize(
    ("text", "summary", "at"),
    [
        ("[1 2]", "Missing item separator", "2"),
        ("{a = 1 b = 2}", "Missing attribute separator", "b"),
        ("{a = 1 +\n 2}", "Missing expression", "\n"),
        ("f(a..., b)", "Missing argument separator", ","),
        ("f(a, ...)", "Invalid expression", "..."),
        ("(a", "Unbalanced parentheses", "("),
        ("a ? b", "Missing false expression in conditional", ""),
        ("a.0.1", "Invalid legacy index syntax", "0.1"),
        ("a.*.b.*", "Nested splat expression not allowed", "*"),
        ("[for a in b : a => a]", "Invalid 'for' expression", "=>"),
        ("{for a in b : a}", "Invalid 'for' expression", "}"),
        ("0x10", "Extra characters after expression", "x10"),
        ("'a'", "Invalid character", "'"),
        ("“a”", "Invalid character", "“"),
        ("a\u00a0+ b", "Invalid character", "\u00a0"),
        ("a /* b", "Unterminated comment", "/*"),
        ('"a\nb"', "Unterminated template string", '"a'),
        ("<<E\na", "Unterminated template string", "<<E"),
        (r'"a\q"', "Invalid escape sequence", r"\q"),
        (r'"\ud800"', "Invalid escape sequence", r"\ud800"),
        ('"${a"', "Unclosed template sequence", "${"),
        ('"%{if a}"', "Unexpected end of template", "%{if a}"),
        ('"%{if a}%{endfor}"', "Unexpected endfor directive", "%{endfor}"),
        ('"%{else}"', "Unexpected else directive", "%{else}"),
        ('"%{elif a}"', "Invalid template control keyword", "elif"),
    ],
)
def test_errors_point_at_the_cause(text, summary, at):
    with pytest.raises(Error) as caught:
        expression(text)
    assert [(found.summary, found.range.text) for found in caught.value.diagnostics] == [(summary, at)]


def test_ranges_cover_each_node():
    tree = expression('f(a.b[0], 2)  +  "x${ c[d].e }"')
    nodes = [tree.left, tree.left.arguments[0], tree.right, tree.right.parts[1]]
    assert [node.range.text for node in nodes] == ["f(a.b[0], 2)", "a.b[0]", '"x${ c[d].e }"', "c[d].e"]


def test_a_template_file_has_no_escapes_or_quoting():
    assert shape(parse_template(Source("t", '"\\n\n${a}'))) == "Template(['\"\\\\n\\n' a])"


@pytest.mark.parametrize(
    "unit", ["[", "(", "{a=", "f(", "a[", '"${', "<<E\n${", "a?", "a?b:", "-", "!", "1+", "[for a in "]
)
def test_endless_prefixes_are_refused(unit):
    with pytest.raises(Error, match=r"too deep|too long"):
        expression(unit * 200_000)


@pytest.mark.parametrize("unit", ["[b]", "[*]", ".*.b[0]", "[b].c"])
def test_endless_suffixes_are_refused(unit):
    with pytest.raises(Error, match=r"too deep|too long"):
        expression("a" + unit * 200_000)


def test_deep_blocks_directives_and_json_are_refused():
    for text, name in [("a {\n" * 200_000, "a.tf"), ("[" * 200_000, "a.json"), (f'a = "{"%{if a}" * 999}"', "a.tf")]:
        with pytest.raises(Error, match="too deep"):
            body(text, name)


def test_chains_inside_one_another_add_up():
    chain = "+1" * (MAX_CHAIN // 2 + 1)
    assert len(expression(f"[1{chain}, 1{chain}]").items) == 2
    with pytest.raises(Error, match="too long"):
        expression(f"(1{chain}){chain}")


def test_input_at_the_limits_parses():
    for text in "1" + "+1" * MAX_CHAIN, "a?b:" * MAX_CHAIN + "c", '"${' * MAX_NESTING + "a" + '}"' * MAX_NESTING:
        assert expression(text).range.text == text
    assert len(expression("a" + ".b" * 20_000).steps) == 20_000
