# For https://pre-commit.com. muster must be on PATH.
- id: muster-check
  name: muster check
  description: Find what the repository deploys, render it, and validate it.
  entry: muster check --quiet
  language: system
  types_or: [yaml, json]
  pass_filenames: false
