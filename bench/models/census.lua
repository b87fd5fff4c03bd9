-- A population that its host fills in. Nothing moves, so its rows stay in id order.
local sk = require "skein"

local land = sk.space { size = { 1000, 1000 } }
sk.kind("person", { wealth = "f64", age = "i32", height = "f32" })
sk.kind("house", { pos = land })
