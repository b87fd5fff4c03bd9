import type { Key } from "../model/paint";
import { ramp } from "../model/palettes";
import type { Picture } from "../scene/picture";
import { box, brief, element, fillPanel, text } from "./dom";

const MOST_NAMES = 24;

function painted(className: string, background: string): HTMLElement {
  const patch = text(className);
  patch.style.setProperty(
    background.startsWith("linear-gradient(") ? "background-image" : "background-color",
    background,
  );
  return patch;
}

const strip = (colors: string[]): HTMLElement =>
  painted("ramp", `linear-gradient(to right, ${[...colors, ...(colors.length < 2 ? colors : [])]})`);

function explain(key: Key): HTMLElement[] {
  if (key.type === "plain") return [];
  if (key.type === "groups") return [box("row small", key.title, strip(ramp("categories")))];
  if (key.type === "ramp") {
    return [
      box("row small", key.title, text("quiet", "\u00a0", brief(key.range[0])), strip(key.colors), brief(key.range[1])),
    ];
  }
  const flag = key.entries.length === 2 && key.entries[0].name === "false";
  const entries = key.entries
    .filter(({ color }) => color !== "transparent")
    .slice(0, MOST_NAMES)
    .map(({ name, color }) => {
      const label = flag ? `${name === "false" ? "not " : ""}${key.title}` : name || "none";
      return text("", painted("swatch", color), label);
    });
  return [element("div", { className: "names small", title: key.title }, ...entries)];
}

/** How many there are of each kind, and what their colours mean. */
export function showLegend({ world, drawings }: Picture): void {
  const kinds = world.tables.filter(({ kind }) => kind.role === "agents" || kind.role === "cells");
  const entries = kinds.map((table) => {
    const own = drawings.filter((drawing) => drawing.table === table);
    const keys = new Map<string, HTMLElement[]>();
    const classes: HTMLElement[] = [];
    const heading = box("row", text("name", table.kind.name), element("b", {}, table.count.toLocaleString("en")));
    for (const { paint, layer } of own) {
      paint.current();
      keys.set(JSON.stringify(paint.key), explain(paint.key));
      if (paint.key.type !== "plain") continue;
      const swatch = painted("swatch", paint.key.color);
      swatch.dataset.shape = layer.look.shape;
      const where = Object.entries(layer.look.where ?? {}).map(([name, value]) =>
        typeof value === "string" ? value : `${name} ${value}`,
      );
      if (where.length > 0) classes.push(text("", swatch, where.join(", ")));
      else if (layer === own.at(-1)?.layer) heading.prepend(swatch);
    }
    if (classes.length > 0) keys.set("classes", [box("names small", ...classes)]);
    const thinned = `1 in ${table.stride} is drawn${table.kind.role === "cells" ? " along each side" : ""}`;
    return box("rows", heading, ...[...keys.values()].flat(), ...(table.stride > 1 ? [box("small", thinned)] : []));
  });
  fillPanel("legend", entries);
}
