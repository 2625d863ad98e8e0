resource "terraform_data" "a" {
  input = {
    id       = "x", name = "n", tags = { a = "b", c = "d" }, same = 1, "a b" = 1
    l        = ["a", "b", "c", "d", "e", "f", "g"]
    tl       = tolist(["a", "b", "c", "d", "e", "f", "g"])
    tl2      = tolist(["a", "b", "c"])
    lo       = tolist([{ a = 1, b = 2 }, { a = 2, b = 3 }, { a = 3, b = 4 }])
    lo2      = tolist([{ a = 1, b = 2 }, { a = 2, b = 3 }, { a = 3, b = 4 }])
    s        = toset(["a", "b", "c"])
    so       = toset([{ a = 1, b = 2 }, { a = 2, b = 3 }])
    m        = tomap({ a = "1", bbbbbb = "2", id = "3", gone = "x" })
    j        = jsonencode({ a = 1, b = [1, 2, 3, 4, 5, 6], c = { d = "x", e = null }, f = null, g = "x\ny", h = [{ a = 1 }, { a = 2 }], t = 1, n = 1 })
    jw       = "{\"a\": 1}"
    js       = "{\"a\": 1}"
    je       = "{}"
    ml       = "a\nb\nc\nd\ne\nf\ng\n"
    ml2      = "a"
    sens     = "a"
    sens2    = sensitive("a")
    sens3    = sensitive("a")
    sens4    = sensitive("a")
    sens5    = { a = 1 }
    ty       = "a"
    ty2      = ["a"]
    un       = "a"
    tonull   = "a"
    fromnull = null
    gone     = { a = [1], b = "", c = jsonencode({ a = 1 }), d = "a\nb", e = null }
    em       = ""
    q        = "a\"$${b}\t\u001bé"
  }
}
