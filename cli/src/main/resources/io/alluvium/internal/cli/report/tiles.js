// A rowgroup is a tile, filled as high as the rowgroup is full. Each state has its own pattern as well as its colour.

import { outline, svg } from "./dom.js";
import { explorable } from "./explore.js";
import { count, moment, percent, size } from "./format.js";

const TILE_SIZES = [
  { most: 30, width: 22, height: 34, gap: 3 },
  { most: 200, width: 12, height: 26, gap: 2 },
  { most: 2000, width: 7, height: 14, gap: 1 },
  { most: Infinity, width: 4, height: 7, gap: 1 },
];

/** The largest tiles with which so many rowgroups stay in view. */
export const tileSize = (rowgroups) => TILE_SIZES.find(({ most }) => rowgroups <= most);

export function tileLayers(rowgroups, maxRows, box) {
  const layers = { track: "", compressed: "", closed: "", open: "", deleted: "", "closed-frame": "", "open-frame": "" };
  rowgroups.forEach(({ state, rows, deleted }, index) => {
    const tile = box(index);
    const kind = state.toLowerCase();
    const filled = Math.max(1, tile.height * Math.min(1, rows / maxRows));
    const gone = deleted > 0 ? Math.max(1, (filled * deleted) / rows) : 0;
    const top = tile.y + tile.height - filled;
    layers.track += outline(tile);
    layers[kind] += outline({ ...tile, y: top + gone, height: filled - gone });
    if (gone > 0) {
      layers.deleted += outline({ ...tile, y: top, height: gone });
    }
    if (kind !== "compressed") {
      layers[`${kind}-frame`] += outline(tile);
    }
  });
  return Object.entries(layers)
    .filter(([, path]) => path)
    .map(([name, path]) => svg("path", { class: name, d: path }));
}

function describeRowgroup({ number, state, rows, deleted, bytes, files, trim, due }, maxRows) {
  return [
    `Rowgroup ${number}: ${state}`,
    `${count(rows, "row")}, ${percent(Math.min(1, rows / maxRows))} full`,
    deleted > 0 && `${count(deleted, "deleted row")}, ${percent(deleted / rows)}`,
    `${size(bytes)} in ${count(files, "file")}`,
    trim && trim !== "NO_TRIM" && `Trimmed by ${trim}`,
    due && `Due for compression at ${moment(due)} UTC`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function drawTiles({ name, rowgroups }, maxRows, { width, height, gap }, room) {
  const perRow = Math.max(1, Math.min(rowgroups.length, Math.floor((room + gap) / (width + gap))));
  const box = (index) => ({
    x: (index % perRow) * (width + gap),
    y: Math.floor(index / perRow) * (height + gap),
    width,
    height,
  });
  const extent = { width: perRow * (width + gap) - gap, height: box(rowgroups.length - 1).y + height };
  return explorable(svg("svg", extent, ...tileLayers(rowgroups, maxRows, box)), {
    key: `partition ${name}`,
    label: `${count(rowgroups.length, "rowgroup")} ${name}`,
    length: rowgroups.length,
    perRow,
    at: (x, y) => Math.floor(y / (height + gap)) * perRow + Math.floor(x / (width + gap)),
    box,
    describe: (index) => describeRowgroup(rowgroups[index], maxRows),
  });
}
