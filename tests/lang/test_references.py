import json

from landform.lang.references import body_provider_calls, body_references, provider_calls, references
from tests.lang.evaluating import body, expression


def texts(nodes):
    return [node.range.text for node in nodes]


def test_every_kind_of_expression_is_searched_in_order():
    text = '[a.x, -b, c[d].e, f[*].g[h], (i) ? "${j}" : "x${k}", '
    text += '{ (l) = m, plain = n + f(o) }, "%{for x in p}${q}%{endfor}"]'
    assert "".join(node.root for node in references(expression(text))) == "abcdfhijklmnopq"


def test_loop_names_are_not_free_except_in_the_collection():
    assert texts(references(expression("{ for k, v in v.all : k => v.id if w }"))) == ["v.all", "w"]


def test_dynamic_iterators_are_left_out():
    source = """
    dynamic "rule" {
      for_each = rule.outer
      content {
        port = rule.value
        dynamic "inner" {
          for_each = rule.value.all
          iterator = it
          content { x = [it.key, inner.free, provider::p::f()] }
        }
      }
    }
    """
    assert texts(body_references(body(source))) == ["rule.outer", "inner.free"]
    assert [call.name for call in body_provider_calls(body(source))] == ["provider::p::f"]


def test_dynamic_iterators_inside_json_blocks_are_left_out():
    dynamic = {"rule": {"for_each": "${var.a}", "iterator": "it", "content": {"x": "${it.key}${var.b}"}}}
    source = body(json.dumps({"outer": [{"dynamic": dynamic}]}), "test.tf.json")
    assert [node.root for node in body_references(source)] == ["var", "var"]


def test_only_provider_calls_are_listed():
    assert [call.name for call in provider_calls(expression("core::upper(provider::a::b(max(1)))"))] == [
        "provider::a::b"
    ]
