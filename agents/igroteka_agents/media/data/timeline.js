// Rewards and values over the whole episode, and its marks.

const SIGNS = { gain: "\u25b2", loss: "\u25bc", achievement: "\u2605", death: "\u00d7", end: "\u25a0" };
const PITCH = matchMedia("(pointer: coarse)").matches ? 24 : 18; // pixels that a mark takes
const DRAG = 10; // pixels sideways, after which a finger is not scrolling

function makePlot(last, ...paths) {
  const svg = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const plot = svg("svg");
  plot.setAttribute("viewBox", `0 0 ${last || 1} 100`);
  plot.setAttribute("preserveAspectRatio", "none");
  for (const [className, strokes] of paths) {
    const path = plot.appendChild(svg("path"));
    path.setAttribute("class", className);
    path.setAttribute("d", strokes.join(""));
  }
  return plot;
}

// `columns` has each seat's pairs of a step and a number. `stroke(step, height, heightOfZero, index)` draws one.
function makeLane(name, columns, last, stroke) {
  const [least, most] = [Math.min, Math.max].map((pick) => columns.flat().map(([, x]) => x).reduce((a, b) => pick(a, b)));
  const [low, high] = [Math.min(least, 0), Math.max(most, 0)];
  const height = (number) => (high > low ? (100 * (high - number)) / (high - low) : 50).toFixed(1);
  const span = most > least ? `from ${worded(least)} to ${worded(most)}` : `always ${worded(least)}`;
  const lane = make("div", "lane", `${name}, ${span} (0 is dashed)`);
  const seats = columns.map((column, place) => [`seat-${place}`, column.map(([step, x], index) => stroke(step, height(x), height(0), index))]);
  lane.append(makePlot(last, ["zero", [`M0 ${height(0)}H${last || 1}`]], ...seats));
  return lane;
}

// The nearest places to these, in order, at which no two marks overlap.
function spaced(places, width) {
  const pushed = [];
  for (const place of places) pushed.push(Math.max(place, (pushed.at(-1) ?? -Infinity) + PITCH));
  return pushed.map((place, index) => Math.min(place, width - PITCH * (pushed.length - 1 - index)));
}

// A line ties each mark to its step. Where one row cannot hold them, they take several in turn.
function makeMarks(seat, place, last, width, goTo) {
  const steps = Object.keys(seat.marks).map(Number), strokes = [];
  const rows = Math.ceil((steps.length * PITCH) / (width + PITCH)), height = rows * PITCH + 8;
  const box = make("div", `marks seat-${place}`);
  for (let row = 0; row < rows; row++) {
    const own = steps.filter((_, index) => index % rows === row);
    spaced(own.map((step) => (width * step) / (last || 1)), width).forEach((left, index) => {
      const step = own[index], { kind, words } = seat.marks[step];
      const mark = box.appendChild(make("button", kind, SIGNS[kind]));
      Object.assign(mark, { title: `step ${step}: ${words}`, tabIndex: -1, onclick: () => goTo(step) });
      mark.style.cssText = `left:${left - PITCH / 2}px; top:${row * PITCH}px; width:${PITCH}px; height:${PITCH}px`;
      strokes.push(`M${(left * last) / width} ${(100 * (row + 0.85) * PITCH) / height}L${step} 100`);
    });
  }
  box.prepend(makePlot(last, ["tie", strokes]));
  box.style.height = `${rows && height}px`;
  return box;
}

function marksAt(episode, step) {
  const marked = episode.seats.filter((seat) => seat.marks[step]);
  const sided = (seat) => (episode.seats.length > 1 ? `${seat.side}: ` : "") + seat.marks[step].words;
  return marked.map(sided).join(". ");
}

// Returns the steps that are marked, in order.
function drawTimeline(episode, last, goTo) {
  const [lanes, marks] = ["lanes", "marks"].map((id) => document.getElementById(id));
  const rewards = episode.seats.map((seat) => [...seat.rewards.entries()]);
  const values = episode.seats.map((seat) => [...seat.values.entries()].filter(([step]) => seat.actions[step] !== null));
  lanes.append(makeLane("reward", rewards, last, (step, y, zero) => `M${step} ${zero}V${y}`));
  if (values.flat().length) lanes.append(makeLane("value", values, last, (step, y, _, index) => `${index ? "L" : "M"}${step} ${y}`));
  const layOut = () => marks.replaceChildren(...episode.seats.map((seat, place) => makeMarks(seat, place, last, lanes.clientWidth || 300, goTo)));
  document.addEventListener("DOMContentLoaded", layOut);
  let laidAt, touchedAt;
  window.onresize = () => laidAt === (laidAt = lanes.clientWidth) || layOut();

  lanes.onclick = ({ clientX }) => {
    const { left, width } = lanes.getBoundingClientRect();
    goTo(Math.round((last * (clientX - left)) / width));
  };
  lanes.onpointerdown = (event) => (touchedAt = event.pointerType === "mouse" ? undefined : event);
  lanes.onpointermove = (event) => {
    const [across, down] = ["clientX", "clientY"].map((axis) => Math.abs(event[axis] - touchedAt?.[axis]));
    if (across > Math.max(DRAG, down)) touchedAt = undefined;
    if (event.buttons && !touchedAt) lanes.onclick(event);
  };
  return episode.seats.flatMap((seat) => Object.keys(seat.marks).map(Number)).sort((a, b) => a - b);
}
