-- `require "skein"`: the language, which docs/language.md describes. private/host/public.lua lists all of its calls.
local calls = require "skein.private.core.calls"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local values = require "skein.private.queries.values"

require "skein.private.host.public"

local sk = calls.of("skein")
sk.null = values.null

return setmetatable(sk, {
  __index = function(_, name)
    intrinsics.refuse(intrinsics.at_compile_time(messages.unknown, "sk", "function", name, sk))
  end,
})
