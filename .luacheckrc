std = "luajit"
max_line_length = 120
self = false
exclude_files = { "build/", "**/node_modules/" }
-- Declarations for editors are never used.
files["src/cli/starter/skein.lua"] = { unused = false }
