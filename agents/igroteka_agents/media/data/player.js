// The controls. Pictures and figures are only ever drawn together, from one frame.

const byId = (id) => document.getElementById(id);
const episode = JSON.parse(byId("episode").textContent);
const { starts, scenes } = episode, last = starts.length - 1, video = byId("video");
const panels = episode.seats.map((seat, place) => makePanel(episode, seat, place));
const pictures = [[byId("screen"), episode.screen], ...panels.flatMap((each) => each.pictures)];
const film = makeFilm(video, episode, draw, moved);
const marked = drawTimeline(episode, last, goTo);

// A battle and its result belong to the step whose action they carry out.
const stepOf = (frame) => Math.max(starts.findLastIndex((start) => start <= frame), 0);
const here = () => stepOf(film.wanted);
const playsOut = (frame) => frame >= scenes[stepOf(frame)]?.[0];

function draw(frame, sheet) {
  const step = stepOf(frame);
  for (const [canvas, box] of pictures) canvas.getContext("2d").drawImage(sheet, ...box, 0, 0, ...box.slice(2));
  for (const each of panels) each.show(step, playsOut(frame));
  byId("step").value = `step ${step} of ${last}`;
  byId("note").textContent = marksAt(episode, step);
  byId("cursor").style.left = `${(100 * step) / (last || 1)}%`;
  byId("scene").disabled = byId("result").disabled = !scenes[step];
}

function moved() {
  byId("scrubber").value = here();
  byId("play").textContent = film.playing ? "Pause" : "Play";
  keepAddressSoon();
}

function goTo(step) {
  film.goTo(starts[Math.min(Math.max(step, 0), last)]);
}

const commands = {
  play: () => (film.playing ? film.goTo(film.wanted) : film.play()),
  back: (stride) => goTo(here() - stride + playsOut(film.wanted)),
  forward: (stride) => goTo(here() + stride),
  previous: () => goTo(marked.findLast((step) => starts[step] < film.wanted) ?? 0),
  next: () => goTo(marked.find((step) => step > here()) ?? last),
  scene: () => scenes[here()] && film.goTo(scenes[here()][0], true),
  result: () => scenes[here()] && film.goTo(scenes[here()][1]),
  enlarge: () => (byId("enlarge").ariaPressed = byId("stage").classList.toggle("large")),
};
const KEYS = {
  Space: commands.play, ArrowLeft: commands.back, ArrowRight: commands.forward,
  Home: () => goTo(0), End: () => goTo(last),
  KeyP: commands.previous, KeyN: commands.next, KeyB: commands.scene, KeyR: commands.result,
};
for (const [id, command] of Object.entries(commands)) byId(id).onclick = () => command(1);
byId("screen").onclick = commands.play;
byId("scrubber").oninput = (event) => goTo(event.target.valueAsNumber);
document.onkeydown = (event) => {
  if (KEYS[event.code] && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    KEYS[event.code](event.shiftKey ? 10 : 1);
  }
};

// The address has the step and the speed. A notebook's frame has no address of its own.
let addressTimer, keptAt = -Infinity;
function keepAddress() {
  const fields = new URLSearchParams({ step: here() });
  if (playsOut(film.wanted)) fields.set("frame", film.wanted);
  if (video.playbackRate !== 1) fields.set("speed", video.playbackRate);
  [addressTimer, keptAt] = [clearTimeout(addressTimer), performance.now()];
  if (location.protocol !== "about:" && location.hash !== `#${fields}`) history.replaceState(null, "", `#${fields}`);
}
function keepAddressSoon() { // Safari allows three changes a second
  addressTimer ??= setTimeout(keepAddress, keptAt + 350 - performance.now());
}
function followAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [step, frame] = ["step", "frame"].map((name) => parseInt(fields.get(name), 10) || 0);
  byId("speed").value = fields.get("speed");
  byId("speed").value ||= "1";
  video.playbackRate = video.defaultPlaybackRate = Number(byId("speed").value);
  if (stepOf(frame) === step && playsOut(frame)) film.goTo(frame);
  else goTo(step);
}
byId("speed").onchange = () => {
  video.playbackRate = Number(byId("speed").value);
  keepAddress();
};
window.onhashchange = followAddress;
window.onpagehide = keepAddress;

const length = `${last} step${last === 1 ? "" : "s"}${episode.ended ? "" : " of a longer episode"}`;
byId("about").textContent = [`Seed ${episode.seed}`, ...episode.options, length].join(", ") + ".";
byId("scrubber").max = last;
byId("seats").append(...panels.map((each) => each.panel));
document.body.classList.toggle("two", panels.length > 1);
document.body.classList.toggle("scenes", Object.keys(scenes).length > 0);
for (const [canvas, box] of pictures) [canvas.width, canvas.height] = box.slice(2);
video.onerror = () => (byId("about").textContent = "This browser cannot play H.264 video.");
video.src = `data:video/mp4;base64,${byId("film").textContent}`;
followAddress();
