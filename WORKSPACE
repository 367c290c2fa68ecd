workspace(name = "penstock")

load("//third_party:repositories.bzl", "penstock_repositories")

penstock_repositories()
