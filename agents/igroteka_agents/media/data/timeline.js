// Rewards and values over the whole episode, and its marks.

const SIGNS = { gain: "\u25b2", loss: "\u25bc", death: "\u00d7", end: "\u25a0" };
const MEANINGS = { gain: "a large reward", loss: "a large penalty", death: "a death", end: "the end" };

// `columns` has the numbers of each seat. `stroke(step, height, heightOfZero)` draws one.
function makeLane(name, columns, last, stroke, ...always) {
  const numbers = [...columns.flat(), ...always];
  const [low, high] = [Math.min, Math.max].map((pick) => numbers.reduce((a, b) => pick(a, b)));
  const height = (number) => (high > low ? (100 * (high - number)) / (high - low) : 50).toFixed(1);
  const svg = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const lane = make("div", "lane", high > low ? `${name}, from ${worded(low)} to ${worded(high)}` : `${name}, always ${worded(low)}`);
  const plot = lane.appendChild(svg("svg"));
  plot.setAttribute("viewBox", `0 0 ${last || 1} 100`);
  plot.setAttribute("preserveAspectRatio", "none");
  columns.forEach((column, place) => {
    const path = plot.appendChild(svg("path"));
    path.setAttribute("class", `seat-${place}`);
    path.setAttribute("d", column.map((number, step) => stroke(step, height(number), height(0))).join(""));
  });
  return lane;
}

// Returns the steps that are marked, in order.
function drawTimeline(episode, last, goTo) {
  const lanes = document.getElementById("lanes");
  const [rewards, values] = ["rewards", "values"].map((key) => episode.seats.map((seat) => seat[key]));
  lanes.append(makeLane("reward", rewards, last, (step, y, zero) => `M${step} ${zero}V${y}`, 0));
  if (values.flat().length) {
    lanes.append(makeLane("value", values, last, (step, y) => `${step ? "L" : "M"}${step} ${y}`));
  }
  const marked = episode.seats.flatMap((seat, place) =>
    Object.entries({ ...(episode.ended && !place && { [last]: "end" }), ...seat.marks }).map(([key, kind]) => {
      const step = Number(key), mark = make("button", `seat-${place} ${kind}`, SIGNS[kind]);
      mark.title = `step ${step}: ${MEANINGS[kind]}, with the reward ${worded(seat.rewards[step])}`;
      mark.tabIndex = -1;
      mark.style.left = `${(100 * step) / last}%`;
      mark.onclick = () => goTo(step);
      document.getElementById("marks").append(mark);
      return step;
    }));
  lanes.onpointerdown = lanes.onpointermove = (event) => {
    const { left, width } = lanes.getBoundingClientRect();
    if (event.buttons) goTo(Math.round((last * (event.clientX - left)) / width));
  };
  return marked.sort((a, b) => a - b);
}
