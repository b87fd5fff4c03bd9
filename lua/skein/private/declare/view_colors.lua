-- The colours and palettes that sk.view takes. The page knows them as CSS text.
local M = {}

---@param words string
---@return table<string, true>
local function set_of(words)
  local set = {}
  for word in words:gmatch("%S+") do set[word] = true end
  return set
end

M.palettes = set_of "aurora viridis fire ice moss terrain balance wheel categories"

M.names = set_of [[
  aliceblue antiquewhite aqua aquamarine azure beige bisque black blanchedalmond blue blueviolet brown burlywood
  cadetblue chartreuse chocolate coral cornflowerblue cornsilk crimson cyan darkblue darkcyan darkgoldenrod darkgray
  darkgreen darkgrey darkkhaki darkmagenta darkolivegreen darkorange darkorchid darkred darksalmon darkseagreen
  darkslateblue darkslategray darkslategrey darkturquoise darkviolet deeppink deepskyblue dimgray dimgrey dodgerblue
  firebrick floralwhite forestgreen fuchsia gainsboro ghostwhite gold goldenrod gray green greenyellow grey honeydew
  hotpink indianred indigo ivory khaki lavender lavenderblush lawngreen lemonchiffon lightblue lightcoral lightcyan
  lightgoldenrodyellow lightgray lightgreen lightgrey lightpink lightsalmon lightseagreen lightskyblue lightslategray
  lightslategrey lightsteelblue lightyellow lime limegreen linen magenta maroon mediumaquamarine mediumblue
  mediumorchid mediumpurple mediumseagreen mediumslateblue mediumspringgreen mediumturquoise mediumvioletred
  midnightblue mintcream mistyrose moccasin navajowhite navy oldlace olive olivedrab orange orangered orchid
  palegoldenrod palegreen paleturquoise palevioletred papayawhip peachpuff peru pink plum powderblue purple
  rebeccapurple red rosybrown royalblue saddlebrown salmon sandybrown seagreen seashell sienna silver skyblue
  slateblue slategray slategrey snow springgreen steelblue tan teal thistle tomato turquoise violet wheat white
  whitesmoke yellow yellowgreen transparent
]]

-- Of #rgb, #rgba, #rrggbb and #rrggbbaa.
local HEX_LENGTHS = { [4] = true, [5] = true, [7] = true, [9] = true }

---@param given any
---@return string? css  nil if it is not a colour
function M.css(given)
  if type(given) == "string" then
    local text = given:lower()
    local is_hex = text:find("^#%x+$") and HEX_LENGTHS[#text]
    return (M.names[text] or is_hex) and text or nil
  end
  if type(given) ~= "table" or (#given ~= 3 and #given ~= 4) then return nil end
  local text = "#"
  for _, part in ipairs(given) do
    if type(part) ~= "number" or not (part >= 0 and part <= 1) then return nil end
    text = text .. ("%02x"):format(math.floor(part * 255 + 0.5))
  end
  return text
end

return M
