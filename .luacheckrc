std = "luajit"
max_line_length = 120
self = false
exclude_files = { "build/", "**/node_modules/" }
-- These stand exactly as they were first written.
files["tests/golden/models/drafts"] = { max_line_length = false }
