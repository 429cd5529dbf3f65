// The six analyses.

const { sample, layers, subclass_correlation, plane, leaves, merges, map } = run.analyses;
const among = (count) => (count < neurons.filter(({ items }) => items).length ? `the ${count} largest sub-classes` : "the sub-classes");
const sampled = (count = sample) =>
  count < run.items ? `From a sample of ${whole(count)} items, drawn evenly from ${among(leaves.length)}.` : "From all the items.";

function separability() {
  const panel = (title, key) => {
    const rows = layers.filter((layer) => layer[key] !== null).map((layer) => [layer.name, layer[key], percent(layer[key])]);
    return card(h("h3", {}, title), rows.length ? bars(rows) : note("There are too few of them, or too few items, to tell apart."));
  };
  const pooled = hasPictures ? " Each layer is reduced to one row for each image, and the input is shrunk to 8×8 pixels." : "";
  return [grid(420, [panel("Classes", "classes"), panel("Sub-classes", "subclasses")]), note(sampled() + pooled)];
}

function saliency() {
  const picture = (src, alt) => h("img", { class: "item", src, alt, title: alt });
  const tile = ({ neuron, item, map, exciting, features }) => {
    const lit = map && h("div", { class: "lit" }, thumbnail(item), h("div", { style: `mask-image: url(${map})` }));
    const slopes = features.map(([feature, slope]) => [`feature ${feature}`, slope, slope > 0 ? "+" : "−"]);
    const body = map
      ? h("div", { class: "trio" }, thumbnail(item), lit, exciting && picture(exciting, "an image made to excite it"))
      : [hasPictures || hasTexts ? thumbnail(item) : note(`most excited by item ${run.gallery[item].name}`), bars(slopes)];
    return h("div", { class: "card tile" }, line(dot(colourOf(neurons[neuron])), " ", fullName(neurons[neuron])), body);
  };
  const hasMaps = run.saliency.some(({ map }) => map);
  const hasExciting = run.saliency.some(({ exciting }) => exciting);
  document.querySelector("#saliency .how").textContent = hasMaps
    ? `For each neuron, the item that excites it most, then the same with the pixels that drive it aglow${hasExciting ? ", and an image that was made to excite it" : ""}.`
    : "For each neuron, the item that excites it most, and the features that raise (+) or lower (−) its response there the fastest.";
  const [tiles, cell] = [run.saliency.map(tile), hasMaps && !hasExciting ? 180 : 220];
  return [folded(cell, tiles, 20), tiles.length < neurons.length && note(`These are ${among(tiles.length)}.`)];
}

function scatter(owner) {
  const [width, height, margin] = [900, 520, 14];
  const scale = (axis, extent) => {
    const scores = plane.points.map((point) => point[axis]);
    const [low, span] = [Math.min(...scores), Math.max(...scores) - Math.min(...scores)];
    return (score) => margin + (extent - 2 * margin) * (span ? (score - low) / span : 0.5);
  };
  const [x, y] = [scale(0, width), scale(1, height)];
  const isChosen = (neuron) => !owner || neuron.owner === owner;
  const colour = (neuron) => (owner ? colourOf(neuron) : colourAt(merged[neuron.id]));
  const mark = ([first, second, id]) => {
    const look = isChosen(neurons[id]) ? { r: 4.5, fill: colour(neurons[id]), opacity: 0.85 } : { r: 2.5, fill: "#8892a4", opacity: 0.25 };
    return svg("circle", { cx: x(first), cy: y(second), ...look }, svg("title", {}, fullName(neurons[id])));
  };
  const points = [...plane.points].sort((a, b) => isChosen(neurons[a[2]]) - isChosen(neurons[b[2]]));
  const keyed = owner ? leadersIn(owner) : run.classes.flatMap(leadersIn);
  const key = (neuron) => h("span", {}, dot(colour(neuron)), " ", fullName(neuron));
  return [
    svg("svg", { viewBox: `0 0 ${width} ${height}`, style: "max-height: 70vh" }, points.map(mark)),
    h("div", { class: "legend" }, keyed.length <= 32 && keyed.map(key)),
  ];
}

function components() {
  const first = neurons.length > 16 ? run.classes.indexOf(neurons[leaves[0][0]].owner) : -1;
  const option = (name, value) => h("option", value === first ? { value, selected: "" } : { value }, name);
  const plot = h("div", {}, scatter(run.classes[first]));
  const onchange = ({ target }) => plot.replaceChildren(...scatter(run.classes[target.value]));
  const menu = h("select", { onchange }, option("all classes", -1), run.classes.map(({ name }, at) => option(name, at)));
  const [across, down] = plane.shares.map((share) => percent(share));
  return [card(h("label", {}, "Colour ", menu), plot), note(`The directions across and down hold ${across} and ${down} of the variance. ${sampled()}`)];
}

function generalisation() {
  const measured = [...layers.slice(1), { name: "sub-class means", correlation: subclass_correlation }];
  const rows = measured.filter((it) => it.correlation !== null).map((it) => [it.name, it.correlation, it.correlation.toFixed(2)]);
  const body = rows.length ? bars(rows) : "There are too few items or sub-classes to compare.";
  return [card(body), note(`All pairs are compared. ${sampled(Math.min(sample, 400))}`)];
}

function hierarchy() {
  const [count, tall] = [leaves.length, 200];
  const step = Math.min(72, Math.max(40, 1000 / count));
  const side = step - 4;
  const top = merges.at(-1)?.height || 1;
  const [marks, base] = [[], merges.length ? tall : 0];
  let placed = 0;
  // Gives a cluster's position, once its leaves have been laid out from the left.
  const draw = (cluster) => {
    if (cluster >= count) {
      const { clusters, height } = merges[cluster - count];
      const [[x1, y1], [x2, y2], y] = [...clusters.map(draw), 2 + tall * (1 - height / top)];
      marks.push(svg("path", { class: "branch", d: `M${x1} ${y1}V${y}H${x2}V${y2}` }));
      return [(x1 + x2) / 2, y];
    }
    const [x, [id, item]] = [step * (placed++ + 0.5), leaves[cluster]];
    const [href, below] = [run.gallery[item].picture, base + (hasPictures ? side + 14 : 14)];
    marks.push(
      href ? svg("image", { href, x: x - side / 2, y: base + 4, width: side, height: side }) : svg("circle", { cx: x, cy: base + 2, r: 5, fill: colourOf(neurons[id]) }),
      svg("text", { transform: `translate(${x - 4} ${below}) rotate(50)` }, fullName(neurons[id])),
    );
    return [x, base + 2];
  };
  draw(2 * count - 2);
  const reach = 6 * Math.min(40, Math.max(...leaves.map(([id]) => fullName(neurons[id]).length)));
  const size = `width: ${step * count + reach}px; height: ${base + (hasPictures ? side : 0) + 24 + reach}px`;
  return [h("div", { class: "card scroll" }, svg("svg", { style: size }, marks)), note(`Average linkage of Euclidean distances. ${sampled()}`)];
}

function topography() {
  const tile = (place) => {
    if (place === null) return h("div", { style: "border-color: transparent" });
    const neuron = neurons[run.gallery[place].neuron];
    const colour = run.classes.length > 1 ? colourAt(run.classes.indexOf(neuron.owner)) : colourOf(neuron);
    return h("div", { style: `border-color: ${colour}`, title: fullName(neuron) }, thumbnail(place));
  };
  const style = `grid-template-columns: repeat(${map.side}, 1fr); max-width: ${map.side * (hasTexts ? 84 : 62)}px`;
  const key = ({ name }, at) => h("span", {}, dot(colourAt(at)), " ", name);
  const legend = run.classes.length > 1 && run.classes.length <= 32 && h("div", { class: "legend" }, run.classes.map(key));
  const error = `The topographic error is ${percent(map.error, 1)}: the share of the items whose two best cells do not touch.`;
  return [card(h("div", { class: "topography", style }, map.cells.map(tile)), legend), note(`${error} ${sampled()}`)];
}
