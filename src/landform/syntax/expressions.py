"""The parser for native expressions."""

from landform.diagnostics import Range, Source, error
from landform.limits import MAX_CHAIN
from landform.syntax import templates
from landform.syntax.scanner import END, HEREDOC, NAME, NEWLINE, NUMBER, STRING, Scanner
from landform.syntax.tree import (
    Binary,
    Call,
    Conditional,
    Expression,
    For,
    Literal,
    ObjectOf,
    Parentheses,
    Reference,
    Splat,
    SplatItem,
    Subscript,
    Traverse,
    TupleOf,
    Unary,
)
from landform.values.numbers import parse_number
from landform.values.strings import normalize
from landform.values.value import NULL, Attr, Index, Number, Step, Value

KEYWORDS: dict[str, Value] = {"true": True, "false": False, "null": NULL}
_PRECEDENCE = {"||": 1, "&&": 2, "==": 3, "!=": 3, "<": 4, ">": 4, "<=": 4, ">=": 4}
_PRECEDENCE |= {"+": 5, "-": 5, "*": 6, "/": 6, "%": 6}
_BAD_FOR = "Invalid 'for' expression"


def number_literal(text: str, range: Range) -> Number:
    if len(text) < 19 and text.isdigit():
        return int(text)
    try:
        return parse_number(text)
    except ValueError:
        raise error("Invalid number literal", "This number is malformed or too large.", range) from None


class ExpressionParser(Scanner):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        # Chains are parsed in loops but make tall trees, which others walk by recursion. The height of the
        # expression in hand is at most its own links plus the height of the tallest expression inside it.
        self._links = self._tallest = 0

    def expression(self) -> Expression:
        links, tallest = self._links, self._tallest
        self._links = self._tallest = 0
        result = self._operand()
        if self.kind in _PRECEDENCE:
            result = self._binary(result, 1)
        if self.kind == "?":
            result = self._conditional(result)
        height = self._links + self._tallest
        if height > MAX_CHAIN:
            self._link()
        self._links, self._tallest = links, height if height > tallest else tallest
        return result

    def _link(self) -> None:
        self._links += 1
        if self._links + self._tallest > MAX_CHAIN:
            detail = f"An expression may chain at most {MAX_CHAIN} operators and indexes. Move a part to a local value."
            raise error("Expression is too long", detail, self.here())

    def _conditional(self, last: Expression) -> Expression:
        arms = []
        while self.kind == "?":
            self._link()
            self.descend()
            self.advance()
            arms.append((last, self.expression()))
            self.depth -= 1
            self.expect(":", "Missing false expression in conditional", "Write it as condition ? value : other.")
            last = self._binary(self._operand(), 1)
        for condition, if_true in reversed(arms):
            last = Conditional(self.since(condition.range.start), condition, if_true, last)
        return last

    def _binary(self, left: Expression, weakest: int) -> Expression:
        while (precedence := _PRECEDENCE.get(self.kind, 0)) >= weakest:
            operator = self.kind
            self._link()
            self.advance()
            right = self._binary(self._operand(), precedence + 1)
            left = Binary(self.since(left.range.start), operator, left, right)
        return left

    def _operand(self) -> Expression:
        kind = self.kind
        term: Expression
        if kind == NAME:
            term = self._named()
        elif kind == STRING:
            term = Literal(Range(self.source, self.start, self.end), normalize(self.text[1:-1]))
            self.advance()
        elif kind == "[":
            term = self._tuple()
        elif kind == "{":
            term = self._object()
        elif kind == NUMBER:
            term = self._number()
        elif kind == '"':
            term = templates.quoted(self)
        elif kind == "(":
            term = self._parentheses()
        elif kind == HEREDOC:
            term = templates.heredoc(self)
        elif kind in ("-", "!"):
            return self._unary()
        elif kind in (END, NEWLINE):
            raise self.unexpected("Missing expression", "A value is needed here. To span lines, use parentheses.")
        else:
            raise self.unexpected("Invalid expression", "A value is needed here, but no expression starts this way.")
        return self._postfix(term) if self.kind == "." or self.kind == "[" else term

    def _unary(self) -> Expression:
        operators = []
        while self.kind in ("-", "!"):
            self._link()
            operators.append((self.kind, self.start))
            self.advance()
        result = self._operand()
        for operator, start in reversed(operators):
            result = Unary(self.since(start), operator, result)
        return result

    def _number(self) -> Literal:
        range = self.here()
        literal = Literal(range, number_literal(self.text, range))
        self.advance()
        return literal

    def _parentheses(self) -> Expression:
        start = self.start
        outer = self.open(False)
        inner = self.expression()
        self.close(")", outer, start, "Unbalanced parentheses", 'The expression ends here, so ")" is needed.')
        return Parentheses(self.since(start), inner)

    def _named(self) -> Expression:
        name, start = self.text, self.start
        self.advance()
        if self.kind == "(" or self.kind == "::":
            return self._call(name, start)
        range = Range(self.source, start, self.taken)
        return Literal(range, KEYWORDS[name]) if name in KEYWORDS else Reference(range, name, ())

    def _call(self, name: str, start: int) -> Call:
        parts = [name]
        while self.accept("::"):
            parts.append(self.expect(NAME, "Missing function name", 'A name must follow "::".'))
        if self.kind != "(":
            raise self.unexpected("Missing open parenthesis", "A function's name must be followed by its arguments.")
        opened_at = self.start
        outer = self.open(False)
        arguments = self._items(")")
        expand = bool(arguments) and self.input[self.taken - 1] != "," and self.accept("...")
        detail = 'Separate the arguments with commas and end them with ")". Only the last may have "...".'
        self.close(")", outer, opened_at, "Missing argument separator", detail)
        return Call(self.since(start), "::".join(parts), arguments, expand)

    def _items(self, closer: str) -> tuple[Expression, ...]:
        items = []
        while self.kind != closer and self.kind != END:
            items.append(self.expression())
            if not self.accept(","):
                break
        return tuple(items)

    def _tuple(self) -> Expression:
        start = self.start
        outer = self.open(False)
        if self.at_word("for"):
            return self._for("]", outer, start)
        items = self._items("]")
        self.close("]", outer, start, "Missing item separator", 'Separate the items with commas and end them with "]".')
        return TupleOf(self.since(start), items)

    def _object(self) -> Expression:
        start = self.start
        outer = self.open(False)
        if self.at_word("for"):
            return self._for("}", outer, start)
        self.lines_count = True
        items = []
        while self.kind != "}" and self.kind != END:
            key = self._key()
            if not (self.accept("=") or self.accept(":")):
                raise self.unexpected("Missing key/value separator", "Write each attribute as name = value.")
            items.append((key, self.expression()))
            if not (self.accept(",") | self.accept(NEWLINE)):
                break
        self.close("}", outer, start, "Missing attribute separator", "Separate attributes with commas or line breaks.")
        return ObjectOf(self.since(start), tuple(items))

    def _key(self) -> Expression:
        name, end = self.text if self.kind == NAME else "", self.end
        key = self.expression()
        return Literal(key.range, name) if name and self.taken == end else key

    def loop_head(self) -> tuple[str | None, str, Expression]:
        """From `for` to the end of the collection."""
        self.advance()
        key_name, value_name = None, self.expect(NAME, _BAD_FOR, 'A variable name must follow "for".')
        if self.accept(","):
            key_name, value_name = value_name, self.expect(NAME, _BAD_FOR, "A variable name must follow the comma.")
        if not self.at_word("in"):
            raise self.unexpected(_BAD_FOR, 'The variable names must be followed by "in" and a collection.')
        self.advance()
        return key_name, value_name, self.expression()

    def _for(self, closer: str, outer: bool, start: int) -> For:
        key_name, value_name, collection = self.loop_head()
        self.expect(":", _BAD_FOR, "A colon must follow the collection.")
        key, value = None, self.expression()
        grouped = False
        if closer == "}":
            self.expect("=>", _BAD_FOR, "In braces it builds an object, so write key => value.")
            key, value = value, self.expression()
            grouped = self.accept("...")
        elif self.kind in ("=>", "..."):
            raise self.unexpected(_BAD_FOR, "In square brackets it builds a tuple, which has no keys. Use braces.")
        condition = None
        if self.at_word("if"):
            self.advance()
            condition = self.expression()
        self.close(closer, outer, start, _BAD_FOR, f'The expression ends here, so "{closer}" is needed.')
        return For(self.since(start), key_name, value_name, collection, key, value, condition, grouped)

    def _postfix(self, term: Expression) -> Expression:
        steps: list[Step] = []
        while self.kind == "." or self.kind == "[":
            end, start = self.taken, self.start
            if self.accept("."):
                if self.kind == "*":
                    term, steps = self._attribute_splat(self._with_steps(term, steps, end)), []
                else:
                    steps.append(self._dotted_step())
                continue
            outer = self.open(False)
            key = None if self.accept("*") else self.expression()
            self.close("]", outer, start, "Missing close bracket on index", 'An index must end with "]".')
            if isinstance(key, Literal) and type(key.value) in (str, int):
                steps.append(Index(key.value))
                continue
            self._link()
            term, steps = self._with_steps(term, steps, end), []
            term = self._splat(term, start) if key is None else Subscript(self.since(term.range.start), term, key)
        return self._with_steps(term, steps, self.taken)

    def _with_steps(self, term: Expression, steps: list[Step], end: int) -> Expression:
        if not steps:
            return term
        range = Range(self.source, term.range.start, end)
        if isinstance(term, Reference):
            return Reference(range, term.root, (*term.steps, *steps))
        if isinstance(term, Subscript | Splat):
            self._link()
        return Traverse(range, term, tuple(steps))

    def _dotted_step(self) -> Step:
        if self.kind != NUMBER:
            return Attr(self.expect(NAME, "Invalid attribute name", "A name must follow the dot."))
        if "." in self.text:
            raise self.unexpected("Invalid legacy index syntax", "Write consecutive indexes in brackets: [0][1].")
        return Index(self._number().value)

    def _splat(self, source: Expression, start: int) -> Splat:
        self.descend()
        each = self._postfix(SplatItem(self.since(start)))
        self.depth -= 1
        return Splat(self.since(source.range.start), source, each)

    def _attribute_splat(self, source: Expression) -> Splat:
        """After `.*` only dotted steps apply to each element; an index in brackets applies to the result."""
        self._link()
        item = SplatItem(self.here())
        self.advance()
        steps = []
        while self.accept("."):
            if self.kind == "*":
                raise self.unexpected("Nested splat expression not allowed", "Use [*] to splat inside a splat.")
            steps.append(self._dotted_step())
        return Splat(self.since(source.range.start), source, self._with_steps(item, steps, self.taken))
