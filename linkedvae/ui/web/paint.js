// Painting a mask. The brush wraps around the cell's edges, as the lattice does.

export default component((root, send) => {
  let data, pixels, last;
  const history = [];
  const tool = choice(["Silicon", "Air"]);
  const mirror = choice(["Free", "Mirrored"]);
  const brush = element("input", { type: "range", min: 1, max: 24, value: 8, ariaLabel: "Brush width" });
  const canvas = surface("Unit cell", (context, width, height) => data && drawMask(context, pixels, data.columns, width, height, data.style));

  function dab(x, y) {
    const { rows, columns } = data;
    const radius = (brush.value * Math.min(rows, columns)) / 128;
    for (let r = Math.floor(y - radius); r <= y + radius; r++) {
      for (let c = Math.floor(x - radius); c <= x + radius; c++) {
        if (Math.hypot(r + 0.5 - y, c + 0.5 - x) > Math.max(radius, 0.71)) continue;
        const [row, column] = [((r % rows) + rows) % rows, ((c % columns) + columns) % columns];
        const images = (place, count) => (mirror.value === "Mirrored" ? [place, count - 1 - place] : [place]);
        for (const i of images(row, rows)) for (const j of images(column, columns)) pixels[i * columns + j] = tool.value === "Silicon";
      }
    }
  }

  function stroke(x, y) {
    const now = [(x / canvas.clientWidth) * data.columns, (y / canvas.clientHeight) * data.rows];
    const from = last ?? now;
    const steps = Math.ceil(2 * Math.hypot(now[0] - from[0], now[1] - from[1])) || 1;
    for (let i = 1; i <= steps; i++) dab(...from.map((start, axis) => start + ((now[axis] - start) * i) / steps));
    last = now;
    canvas.redraw();
  }

  function replace(next) {
    pixels = next;
    canvas.redraw();
    send("pixels", pixels.join(""));
  }

  const remember = () => history.push(pixels.slice());
  const change = (text, rule) => button(text, () => (remember(), replace(pixels.map(rule))));
  drag(canvas, { start: (x, y) => (remember(), stroke(x, y)), move: stroke, end: () => ((last = null), replace(pixels)) });
  canvas.className = "easel";
  const undo = button("Undo", () => history.length && replace(history.pop()));
  root.append(
    canvas,
    element("div", { className: "bar" }, tool, "Brush", brush),
    element("div", { className: "bar" }, mirror, undo, change("Invert", (set) => 1 - set), change("Empty", () => 0)),
  );

  return (next) => {
    if (data?.edition !== next.edition) {
      history.length = 0;
      pixels = unpack(fromBase64(next.bits), next.rows * next.columns);
    }
    data = next;
    canvas.style.aspectRatio = data.aspect;
    canvas.redraw();
  };
});
