// Round values for an axis.

/** Multiples of 1, 2 or 5 times a power of ten, from 0 up to the first that is no less than `highest`. */
export function ticks(highest, most = 5) {
  const top = highest > 0 ? highest : 1;
  const power = 10 ** Math.floor(Math.log10(top / most));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => top / size <= most);
  // Without the rounding, three times 0.1 would have seventeen digits.
  const round = (value) => Number(value.toPrecision(12));
  return Array.from({ length: Math.ceil(round(top / step)) + 1 }, (_, at) => round(at * step));
}
