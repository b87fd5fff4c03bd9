-- Networks: the cheapest ways along a kind of links.
local abi = require "skein.private.core.abi"
local intrinsics = require "skein.private.core.intrinsics"
local links = require "skein.private.declare.links"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"
local rows = require "skein.private.world.rows"

local M = {}
local C, worker, item, int, fail = intrinsics.C, intrinsics.worker, intrinsics.item, intrinsics.int, intrinsics.fail
local NO_PATH, BAD_LINK, MOST_COST = abi.step.NO_PATH, abi.step.BAD_LINK, abi.network.MOST_COST

---@class Network
---@field links Links
---@field index integer  once the model has loaded

---@param network Network
---@param node any
---@param call string
---@return integer slot
local function slot_of(network, node, call)
  local nodes = network.links.from.target
  local meta = intrinsics.meta_of(node)
  if not (meta and meta.kind == nodes) then
    fail(call .. " needs two nodes, each a " .. nodes.name .. ", not " .. messages.describe(node))
  end
  return rows.slot(nodes, rows.of(meta, node))
end

---@return integer from, integer to
local function ends(network, from, to, call)
  model.must_have_loaded("a network has no links")
  links.touch(network.links)
  return slot_of(network, from, call), slot_of(network, to, call)
end

local function check_costs(network, code)
  local cost = network.links.cost
  if cost and code == BAD_LINK then
    links.refuse_cost(cost, rows.of_slot(cost.kind, C.bad_network_link(worker, network.index)), MOST_COST)
  end
end

---@param network Network
---@param node Agent
---@param goal Agent
---@return Agent? link
---@return Agent? next_node
function M.toward(network, node, goal)
  local from, to = ends(network, node, goal, "toward")
  local code = C.next_link(worker, network.index, from, to)
  intrinsics.poll()
  check_costs(network, code)
  if code == NO_PATH then return nil, nil end

  -- It is twice the link's slot, and one more if the link is taken backward.
  local link = links.at_slot(network.links, int(math.floor(code / 2)))
  if code % 2 == 1 then return link, link[network.links.from.name] end
  return link, link[network.links.to.name]
end

---@param network Network
---@param first Agent
---@param last Agent
---@return Agent[]? links
---@return number? cost
function M.path(network, first, last)
  local from, to = ends(network, first, last, "path")
  local list = C.network_path(worker, intrinsics.scratch(), network.index, from, to)
  intrinsics.poll()
  local count = item(list, 0)
  check_costs(network, count)
  if count == 0 and from ~= to then return nil end

  local found = {}
  for i = 1, int(count) do found[#found + 1] = links.at_slot(network.links, int(item(list, i + 1))) end
  return found, item(list, 1)
end

---@param kind table
---@param options table?
---@return table
function M.declare(kind, options)
  local network = { links = links.parse("sk.network", kind, options) }
  -- The kind of the nodes may be declared later.
  model.when_loaded(function() network.index = native.add_network(links.resources(network.links)) end)
  return model.publish(network, "the network of '" .. network.links.kind.name .. "'", {}, "Network")
end

return M
