// Bars and curves.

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
  const [left, right, top, bottom] = [48, 470, 10, 180];
  const highest = values.reduce((a, b) => Math.max(a, b), 1e-12);
  const x = (at) => left + (right - left) * (values.length > 1 ? at / (values.length - 1) : 0.5);
  const y = (value) => bottom - ((bottom - top) * value) / highest;
  const level = (value) => [
    svg("line", { class: "rule", x1: left, x2: right, y1: y(value), y2: y(value) }),
    svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, Number(value.toPrecision(2))),
  ];
  const last = values.length - 1;
  return svg(
    "svg",
    { viewBox: "0 0 480 202", role: "img", "aria-label": `From ${values[0].toPrecision(3)} to ${values[last].toPrecision(3)}` },
    [0, highest / 2, highest].map(level),
    svg("polyline", { class: "curve", points: values.map((value, at) => [x(at), y(value)]).join(" ") }),
    svg("circle", { class: "curve", cx: x(last), cy: y(values[last]), r: 2 }),
    last > 0 && svg("text", { x: left, y: 198 }, "epoch 1"),
    svg("text", { x: x(last), y: 198, "text-anchor": "end" }, `epoch ${values.length}`),
  );
}
