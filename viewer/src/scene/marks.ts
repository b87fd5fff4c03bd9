// What is drawn over the picture: rings, the selecting box, and lines to a leader and to goals.
import { type Box2, Vector3 } from "three";
import type { AgentRef } from "../model/world";
import type { Json } from "../protocol";
import type { Picture } from "./picture";

const ACCENT = "#3fd0c9";
const GOAL = "#ffc266";
const GOAL_RADIUS = 8;

/** Of the first agent that is selected. */
export interface Ties {
  leader: AgentRef | null;
  /** Of its running order, and then of those in its queue: a point, an agent's key, or anything else. */
  goals: Json[];
}

type Brush = CanvasRenderingContext2D;

function pixelOf(picture: Picture, point?: Vector3): Vector3 | null {
  const seen = point && picture.lens.project(point.x, point.y, point.z, new Vector3());
  return seen && seen.z > 0 ? seen : null;
}

function ring(brush: Brush, picture: Picture, agent: AgentRef): Vector3 | null {
  const place = picture.locate(agent);
  const seen = pixelOf(picture, place?.point);
  if (!place || !seen) return null;
  brush.beginPath();
  brush.arc(seen.x, seen.y, Math.max(place.size * seen.z * 0.6, 3) + 3, 0, 2 * Math.PI);
  brush.stroke();
  return seen;
}

function dashes(brush: Brush, points: Vector3[]): void {
  brush.setLineDash([4, 4]);
  brush.beginPath();
  for (const { x, y } of points) brush.lineTo(x, y);
  brush.stroke();
  brush.setLineDash([]);
}

function pointOf(picture: Picture, goal: Json): Vector3 | undefined {
  if (Array.isArray(goal)) return new Vector3(...goal.map(Number)).sub(picture.places.origin);
  const agent = typeof goal === "string" ? picture.world.agentAt(goal) : null;
  return (agent && picture.locate(agent)?.point) ?? undefined;
}

/** The running order's goal is a dot, and the others have their places in the queue. */
function drawGoals(brush: Brush, picture: Picture, from: Vector3, goals: Json[]): void {
  const pixels = goals.map((goal) => pixelOf(picture, pointOf(picture, goal)));
  Object.assign(brush, { strokeStyle: GOAL, font: "600 10px system-ui", textAlign: "center", textBaseline: "middle" });
  dashes(brush, [from, ...pixels.filter((pixel) => pixel !== null)]);
  pixels.forEach((pixel, place) => {
    if (!pixel) return;
    brush.beginPath();
    brush.arc(pixel.x, pixel.y, GOAL_RADIUS, 0, 2 * Math.PI);
    brush.fillStyle = "#0b0e14c0";
    brush.fill();
    brush.stroke();
    brush.fillStyle = GOAL;
    brush.fillText(place === 0 ? "●" : String(place), pixel.x, pixel.y + 0.5);
  });
}

export function drawMarks(
  overlay: HTMLCanvasElement,
  picture: Picture,
  { agents, ties, box }: { agents: AgentRef[]; ties: Ties; box: Box2 | null },
): void {
  const brush = overlay.getContext("2d");
  if (!brush) return;
  overlay.width = picture.lens.canvasSize.x * devicePixelRatio;
  overlay.height = picture.lens.canvasSize.y * devicePixelRatio;
  brush.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(brush, { strokeStyle: "white", lineWidth: 1.5, fillStyle: `${ACCENT}22` });
  const [first] = agents.map((agent) => ring(brush, picture, agent));

  brush.strokeStyle = ACCENT;
  const leader = first && ties.leader && ring(brush, picture, ties.leader);
  if (first && leader) dashes(brush, [first, leader]);
  if (box) {
    brush.beginPath();
    brush.rect(box.min.x, box.min.y, box.max.x - box.min.x, box.max.y - box.min.y);
    brush.fill();
    brush.stroke();
  }
  if (first) drawGoals(brush, picture, first, ties.goals);
}
