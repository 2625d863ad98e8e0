# Builds a small web site in ./site with the built-in provider alone.

variable "pages" {
  type = map(string)
  default = {
    plan  = "A plan shows what would change."
    apply = "An apply makes those changes, and records each one as it goes."
  }
}

locals {
  index = join("\n", [for name in keys(var.pages) : "<p><a href=\"${name}.html\">${title(name)}</a></p>"])
  files = merge(
    { for name, text in var.pages : "${name}.html" => "<h1>${title(name)}</h1>\n<p>${text}</p>" },
    { "index.html" = "<h1>Hello from landform</h1>\n${local.index}" },
  )
}

resource "terraform_data" "folder" {
  input = "site"

  provisioner "local-exec" {
    command = "mkdir -p ${self.input}"
  }

  provisioner "local-exec" {
    when    = destroy
    command = "rmdir ${self.input}"
  }
}

resource "terraform_data" "page" {
  for_each         = local.files
  input            = "${terraform_data.folder.output}/${each.key}"
  triggers_replace = each.value

  provisioner "local-exec" {
    command     = "printf '%s\\n' \"$HTML\" > \"$FILE\""
    environment = { FILE = self.input, HTML = each.value }
    quiet       = true
  }

  provisioner "local-exec" {
    when        = destroy
    command     = "rm -f \"$FILE\""
    environment = { FILE = self.input }
    quiet       = true
  }
}

output "home_page" {
  value = abspath(terraform_data.page["index.html"].output)
}
