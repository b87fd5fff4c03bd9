-- `require "skein"`: the language, which docs/language.md describes. private/host/public.lua lists all of its calls.
local calls = require "skein.private.core.calls"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local names = require "skein.private.core.names"
local values = require "skein.private.queries.values"

require "skein.private.host.public"

local sk = calls.of("skein")
sk.null = names.give("null", values.null)

setmetatable(sk, {
  __index = function(_, name)
    intrinsics.refuse(intrinsics.at_compile_time(messages.unknown, "sk", "function", name, sk))
  end,
})
names.give_open("skein", sk)
return sk
