// The controls. Pictures and figures are only ever drawn together, from the frame that the video has.

const byId = (id) => document.getElementById(id);
const episode = JSON.parse(byId("episode").textContent);
const video = byId("video"), last = episode.ends.length - 1;
const panels = episode.seats.map((seat, place) => makePanel(episode, seat, place));
const pictures = [[byId("screen"), episode.screen], ...panels.flatMap((each) => each.pictures)];
const marked = drawTimeline(episode, last, goTo);
let wanted = 0; // the step that is shown, or that the video is on its way to

function draw(step) {
  for (const [canvas, box] of pictures) canvas.getContext("2d").drawImage(video, ...box, 0, 0, ...box.slice(2));
  for (const each of panels) each.show(step);
  byId("step").value = `step ${step} of ${last}`;
  byId("scrubber").value = wanted;
  byId("cursor").style.left = `${(100 * step) / (last || 1)}%`;
}

// The middle of a frame, so that no rounding can reach its neighbour.
const timeOf = (step) => (episode.ends[step] + 0.5) / episode.fps;
const stepOf = (frame) => Math.max(episode.ends.findLastIndex((end) => end <= frame), 0);

function goTo(step) {
  video.pause();
  wanted = Math.min(Math.max(step, 0), last);
  if (video.readyState && !video.seeking) video.currentTime = timeOf(wanted);
}

function togglePlay() {
  if (!video.paused) return goTo(wanted);
  if (wanted === last) goTo(0);
  video.play().catch(() => {}); // a pause may come before it has begun
}

function follow(_, { mediaTime }) {
  const step = stepOf(Math.round(mediaTime * episode.fps));
  if (!video.paused && !video.seeking) wanted = step;
  if (step === wanted) draw(step);
  video.requestVideoFrameCallback(follow);
}

video.onseeked = () => {
  const step = stepOf(Math.floor(video.currentTime * episode.fps));
  draw(step);
  if (step !== wanted && video.paused) goTo(wanted);
};
video.onloadedmetadata = () => goTo(wanted);
video.onended = () => goTo(last);
video.onplay = video.onpause = () => (byId("play").textContent = video.paused ? "Play" : "Pause");
video.onerror = () => (byId("about").textContent = "This browser cannot play H.264 video.");

byId("play").onclick = byId("screen").onclick = togglePlay;
byId("back").onclick = () => goTo(wanted - 1);
byId("forward").onclick = () => goTo(wanted + 1);
byId("scrubber").oninput = (event) => goTo(event.target.valueAsNumber);
byId("speed").onchange = (event) => (video.playbackRate = Number(event.target.value));

document.onkeydown = (event) => {
  const stride = event.shiftKey ? 10 : 1;
  const act = {
    Space: togglePlay,
    ArrowLeft: () => goTo(wanted - stride),
    ArrowRight: () => goTo(wanted + stride),
    Home: () => goTo(0),
    End: () => goTo(last),
    KeyN: () => goTo(marked.find((step) => step > wanted) ?? last),
    KeyP: () => goTo(marked.findLast((step) => step < wanted) ?? 0),
  }[event.code];
  if (act && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    act();
  }
};

const length = `${last} step${last === 1 ? "" : "s"}${episode.ended ? "" : " of a longer episode"}`;
byId("about").textContent = [`Seed ${episode.seed}`, ...episode.options, length].join(", ") + ".";
byId("scrubber").max = last;
byId("seats").append(...panels.map((each) => each.panel));
document.querySelector("main").classList.toggle("two", panels.length > 1);
for (const [canvas, box] of pictures) [canvas.width, canvas.height] = box.slice(2);
video.src = `data:video/mp4;base64,${byId("film").textContent}`;
video.requestVideoFrameCallback(follow);
