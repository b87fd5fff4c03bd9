-- The names of the parts of a record that stands for an agent, as in `agent[ID]`. world/rows.lua says which record
-- has which. They are numbers, and not functions, so that LuaJIT's interpreter makes no call for them.
--
-- A vector is a record too. Its parts go by the number of their axis, as a space's do: `point[axis]`, `space[axis]`.
return {
  -- In LuaJIT, and in compiled code for an agent that was captured from LuaJIT.
  SLOT = 1,
  ID = 2,
  -- In compiled code.
  ROW = 1,
  -- In both, for one whose birth is put off: where its fields start in the effect log.
  STAGED_AT = 1,
  -- In both, for an array inside an array: where it starts among the elements of its field.
  FIRST_ELEMENT = 3,
}
