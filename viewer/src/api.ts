import type { Json, ParamValue } from "./protocol";

export type Control =
  | { action: "play" | "pause" | "step" | "back" | "reload" | "dismiss" }
  | { action: "rate" | "seek" | "go_live"; value: number }
  | { action: "choose"; future: number; value: number }
  | { action: "drop"; future: number }
  | { action: "restart"; seed: string; params: Record<string, ParamValue> };

export interface Mind {
  leader?: Json;
  doing?: string | null;
  /** The argument of the order that runs, if it is a point, an agent, a number or a string. */
  goal?: Json;
  queue?: { name: string; priority: number; goal?: Json }[];
  waiting_for?: string | null;
  waiting_at?: { file: string; line: number } | null;
}

/** An agent's values at the last tick at which it was seen `alive`, and the first tick at which it was not. */
export interface Fate {
  values: Json;
  alive: number;
  dead: number;
}

/** Of the latest orders from outside: how many have yet to end, and which have failed, by the tick of their giving. */
export interface RecentOrders {
  open: number;
  failed: { to: string; order: string; tick: number }[];
}

/** The server said no, and why. */
export class Refusal extends Error {}

/**
 * The address of one of the server's routes, such as "api/commands". It is relative to the page, which a proxy may show
 * under a prefix. The page's own query holds the token, if there is one.
 */
export function addressOf(route: string): string {
  return new URL(route + location.search, location.href).href;
}

async function reasonOf(response: Response): Promise<string> {
  // A proxy gives its own errors, as HTML.
  if (response.headers.get("Content-Type") !== "application/json") return `the proxy answered ${response.status}`;
  return ((await response.json()) as { error: string }).error;
}

async function request(route: string, body?: object): Promise<Response> {
  const address = addressOf(route.split("/").map(encodeURIComponent).join("/"));
  const response = await fetch(address, body && { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw new Refusal(await reasonOf(response));
  return response;
}

export async function control(body: Control): Promise<void> {
  await request("page/control", body);
}

/** Resolves to the tick of its turn. */
export async function command(body: Record<string, Json>): Promise<number> {
  return ((await (await request("api/commands", body)).json()) as { tick: number }).tick;
}

export async function valueOf(key: string): Promise<Json> {
  return (await request(`api/keys/${key}`)).json();
}

export async function mindOf(agent: string): Promise<Mind | null> {
  return (await request(`page/mind/${agent}`)).json();
}

export async function fateOf(agent: string): Promise<Fate | null> {
  return (await request(`page/fate/${agent}`)).json();
}

export async function recentOrders(): Promise<RecentOrders | null> {
  return (await request("page/orders")).json();
}

export async function fileAt(route: string): Promise<Blob> {
  return (await request(route)).blob();
}

/** A shape's file, by its path from the model's folder. */
export async function shapeFile(path: string): Promise<ArrayBuffer> {
  return (await request(`page/shapes/${path}`)).arrayBuffer();
}
