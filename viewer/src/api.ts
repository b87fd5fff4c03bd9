import type { Json, ParamValue } from "./protocol";

export type Control =
  | { action: "play" | "pause" | "step" }
  | { action: "rate" | "seek"; value: number }
  | { action: "restart"; seed: string; params: Record<string, ParamValue> };

export interface Mind {
  leader?: Json;
  doing?: string | null;
  queue?: { name: string; priority: number }[];
  waiting_at?: { file: string; line: number } | null;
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

export async function command(body: Record<string, Json>): Promise<void> {
  await request("api/commands", body);
}

export async function valueOf(key: string): Promise<Json> {
  return (await request(`api/keys/${key}`)).json();
}

export async function mindOf(agent: string): Promise<Mind | null> {
  return (await request(`page/mind/${agent}`)).json();
}

/** A shape's file, by its path from the model's folder. */
export async function shapeFile(path: string): Promise<ArrayBuffer> {
  return (await request(`page/shapes/${path}`)).arrayBuffer();
}
