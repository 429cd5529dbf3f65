// Bars and curves.

import { ticks } from "#ticks";

/** Rows of a label, a length from -1 to 1, and the text that stands after the bar. */
function bars(rows) {
  const row = ([label, length, text]) => [
    h("span", {}, label),
    h("div", { class: length < 0 ? "bar negative" : "bar", style: `width: ${100 * Math.abs(length)}%` }),
    h("span", {}, text),
  ];
  return h("div", { class: "bars" }, rows.map(row));
}

/** One value for each epoch, on an axis from zero. */
function curve(values) {
  const [left, right, top, bottom] = [48, 420, 10, 180];
  const levels = ticks(values.reduce((a, b) => Math.max(a, b), 0));
  const x = (at) => left + (right - left) * (values.length > 1 ? at / (values.length - 1) : 0.5);
  const y = (value) => bottom - ((bottom - top) * value) / levels.at(-1);
  const level = (value) => [
    svg("line", { class: "rule", x1: left, x2: right, y1: y(value), y2: y(value) }),
    svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, value),
  ];
  const point = (value, at) => svg("circle", { cx: x(at), cy: y(value), r: 6, fill: "transparent" }, svg("title", {}, `epoch ${at + 1}: ${value.toPrecision(3)}`));
  const epochs = ticks(values.length).filter((epoch) => Number.isInteger(epoch) && epoch > 0 && epoch <= values.length);
  const last = values.length - 1;
  return svg(
    "svg",
    { viewBox: "0 0 480 202", role: "img", "aria-label": `From ${values[0].toPrecision(3)} to ${values[last].toPrecision(3)}` },
    levels.map(level),
    svg("polyline", { class: "curve", points: values.map((value, at) => [x(at), y(value)]).join(" ") }),
    svg("circle", { class: "curve", cx: x(last), cy: y(values[last]), r: 2 }),
    svg("text", { class: "value", x: x(last) + 6, y: y(values[last]) + 4 }, values[last] > 0 && values[last] < 0.001 ? values[last].toExponential(1) : values[last].toPrecision(3)),
    svg("text", { x: 0, y: 198 }, "epoch"),
    epochs.map((epoch) => svg("text", { x: x(epoch - 1), y: 198, "text-anchor": "middle" }, epoch)),
    values.map(point),
  );
}
