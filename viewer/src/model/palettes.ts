// A packed colour is the four bytes red, green, blue and alpha, as one little-endian number.

const CATEGORIES = [
  "#5cc8ff",
  "#ff9f5a",
  "#7ee08a",
  "#ff6f91",
  "#b79cff",
  "#ffd95e",
  "#4fd8c4",
  "#e58cf0",
  "#b5c95a",
  "#7f96ff",
  "#d9a68a",
  "#c5d0e0",
];

const RAMPS: Record<string, string[]> = {
  aurora: ["#5d5fe6", "#339af5", "#27c9c3", "#7be58b", "#f4ec6a", "#fff6dc"],
  viridis: ["#440154", "#414487", "#2a788e", "#22a884", "#7ad151", "#fde725"],
  fire: ["#120c1c", "#5a1650", "#c2343c", "#f5821f", "#fdd252", "#fffbe0"],
  ice: ["#0d1320", "#173a6b", "#1f74b0", "#57b8d9", "#e3f8ff"],
  moss: ["#171d27", "#21413a", "#35694a"],
  terrain: ["#12305c", "#2f77b0", "#d9cc96", "#5c9e52", "#33683f", "#85705a", "#f5f7fa"],
  balance: ["#3a7be0", "#9cc3ee", "#ececec", "#f2ad8d", "#dc4a3d"],
  wheel: ["#ff6f91", "#ffb35c", "#c8e06a", "#4fd8c4", "#5ca8ff", "#b78cff", "#ff6f91"],
};

export const SHADES = 256;
export const CATEGORY_COUNT = CATEGORIES.length;

export const category = (index: number): string => CATEGORIES[index % CATEGORIES.length];
export const ramp = (name: string): string[] => RAMPS[name] ?? CATEGORIES;

let brush: CanvasRenderingContext2D | null = null;

/** Lets the browser blend CSS colours across `width` pixels. */
function painted(colors: string[], width: number): Uint32Array {
  brush ??= new OffscreenCanvas(SHADES, 1).getContext("2d", {
    willReadFrequently: true,
  }) as unknown as CanvasRenderingContext2D;
  const gradient = brush.createLinearGradient(0.5, 0, SHADES - 0.5, 0);
  for (const [index, color] of colors.entries()) gradient.addColorStop(index / Math.max(colors.length - 1, 1), color);
  brush.clearRect(0, 0, SHADES, 1);
  brush.fillStyle = colors.length === 1 ? colors[0] : gradient;
  brush.fillRect(0, 0, SHADES, 1);
  return new Uint32Array(brush.getImageData(0, 0, width, 1).data.buffer);
}

export const packed = (color: string): number => painted([color], 1)[0];

export function css(color: number): string {
  return `rgb(${color & 255} ${(color >> 8) & 255} ${(color >> 16) & 255} / ${(color >>> 24) / 255})`;
}

/** `SHADES` packed colours. "transparent" takes its neighbour's hue, so that a fade does not pass through black. */
export function blend(colors: string[]): Uint32Array {
  const clear = (index: number): string => css(packed(colors[index + 1] ?? colors[index - 1] ?? "black") & 0xffffff);
  return painted(
    colors.map((color, index) => (color === "transparent" ? clear(index) : color)),
    SHADES,
  );
}
