std = "luajit"
max_line_length = 120
self = false
exclude_files = { "build/", "**/node_modules/" }
