resource "terraform_data" "n" {}
resource "terraform_data" "a" {
  input = {
    id       = "x", name = "n", tags = { a = "b", c = "d" }, same = 1, "a b" = 2
    l        = ["a", "b", "c", "X", "d", "e", "f", "g"]
    tl       = tolist(["a", "b", "c", "X", "e", "f", "g"])
    tl2      = tolist(["b", "c", "d", "e"])
    lo       = tolist([{ a = 1, b = 2 }, { a = 2, b = 5 }, { a = 3, b = 4 }])
    lo2      = tolist([{ a = 1, b = 2 }, { a = 2, b = 5 }])
    s        = toset(["a", "d", "c"])
    so       = toset([{ a = 1, b = 2 }, { a = 2, b = 4 }])
    m        = tomap({ a = "2", bbbbbb = "2", id = "3", new = "y" })
    j        = jsonencode({ a = 2, b = [1, 2, 3, 9, 5, 6], c = { d = "x", e = 1 }, g = "x\nz", h = [{ a = 1 }, { a = 3 }], t = "1", n = null })
    jw       = "{\"a\":  1}"
    js       = "plain"
    je       = "[]"
    ml       = "a\nb\nc\nX\ne\nf\ng\n"
    ml2      = "a\nb"
    sens     = sensitive("a")
    sens2    = "a"
    sens3    = sensitive("b")
    sens4    = "b"
    sens5    = sensitive({ a = 2 })
    ty       = 1
    ty2      = { a = 1 }
    un       = terraform_data.n.id
    tonull   = null
    fromnull = "a"
    new      = { a = [1], b = "", c = jsonencode({ a = 1 }), d = "a\nb", e = null, f = "[]" }
    em       = "x"
    q        = "a\"$${b}\t\u001béx"
  }
}
