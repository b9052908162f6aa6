const WHOLE = new Intl.NumberFormat("en");
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const SIZE_UNITS = ["bytes", "KB", "MB", "GB", "TB", "PB"];

export const whole = (number) => WHOLE.format(number);

export const short = (number) => (number < 10_000 ? whole(number) : SHORT.format(number));

export const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

export const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);

/** Only nothing is 0%, and only all is 100%. */
export function percent(share) {
  const rounded = Math.round(100 * share);
  if (rounded === 0 && share > 0) {
    return "<1%";
  }
  return `${rounded === 100 && share < 1 ? 99 : rounded}%`;
}

export function size(bytes) {
  const unit = Math.floor(Math.log2(Math.max(1, bytes)) / 10);
  return `${(bytes / 1024 ** unit).toFixed(unit === 0 ? 0 : 1)} ${SIZE_UNITS[unit]}`;
}

/** In its two largest units, such as "4 min 05 s". */
export function duration(milliseconds) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const parts = [
    [Math.floor(seconds / 86_400), "d"],
    [Math.floor(seconds / 3600) % 24, "h"],
    [Math.floor(seconds / 60) % 60, "min"],
    [seconds % 60, "s"],
  ];
  const first = parts.findIndex(([amount]) => amount > 0);
  return (first < 0 ? parts.slice(-1) : parts.slice(first, first + 2))
    .map(([amount, unit], index) => `${String(amount).padStart(index + 1, "0")}\u00a0${unit}`)
    .join(" ");
}

/** In UTC, as the commands print times. */
export const moment = (time) => new Date(time).toISOString().slice(0, 19).replace("T", " ");
