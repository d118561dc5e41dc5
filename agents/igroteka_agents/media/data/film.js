// The video, as numbered frames. The position is one number, `wanted`; all that is shown follows
// from the number that is written in the picture itself.

const PATIENCE = 120; // animation frames for which a picture may lag its seek

// `show(frame, sheet)` is called with each new picture, and `moved()` when the position changes.
function makeFilm(video, { fps, numberBox, starts }, show, moved) {
  const sheet = document.createElement("canvas");
  const blocks = Object.assign(document.createElement("canvas"), { width: numberBox[2], height: 1 });
  const reader = blocks.getContext("2d", { willReadFrequently: true });
  const film = { wanted: 0, shown: undefined, playing: false, goTo, play };
  let sought, lag = 0, following = false;

  // A browser that hides a canvas's pixels fails the first two blocks, and is taken at its word.
  function numberOnSheet() {
    const [left, top, width, side] = numberBox;
    reader.drawImage(sheet, left, top + side / 2, width, 1, 0, 0, width, 1);
    const { data } = reader.getImageData(0, 0, width, 1);
    const [white, black, ...bits] = Array.from({ length: width / side }, (_, i) => data[4 * side * (i + 0.5)]);
    if (white < 200 || black > 55) return Math.min(Math.floor(video.currentTime * fps), starts.at(-1));
    return bits.reduce((number, shade) => 2 * number + ((number & 1) ^ (shade > 127)), 0);
  }

  function look() {
    if (sheet.width !== video.videoWidth) [sheet.width, sheet.height] = [video.videoWidth, video.videoHeight];
    sheet.getContext("2d").drawImage(video, 0, 0);
    const frame = numberOnSheet();
    if (frame !== film.shown) show((film.shown = frame), sheet);
  }

  // One turn towards what is wanted: seek it, wait for its picture, and only then play from it.
  function follow() {
    if (video.readyState >= video.HAVE_CURRENT_DATA && !video.seeking) {
      if (sought !== undefined) look();
      if (sought !== film.wanted) {
        [sought, lag] = [film.wanted, 0];
        video.currentTime = (sought + 0.5) / fps; // the middle, which no rounding can leave
      } else if (!video.paused || video.ended || lag++ > PATIENCE) {
        sought = film.wanted = film.shown;
        if (film.shown >= starts.at(-1) || video.ended) goTo(starts.at(-1));
        moved();
      }
      if (sought === film.shown && film.playing && video.paused && !video.seeking) video.play().catch(() => {});
    }
    following = !video.error && (film.playing || video.seeking || film.shown !== film.wanted);
    if (following) requestAnimationFrame(follow);
  }

  function goTo(frame, playing = false) {
    if (!video.paused || video.ended) sought = undefined; // it has run on from the last picture
    video.pause();
    Object.assign(film, { wanted: frame, playing });
    moved();
    if (!following) requestAnimationFrame(follow);
    following = true;
  }

  function play() {
    goTo(film.wanted < starts.at(-1) ? film.wanted : starts[0], true);
  }
  return film;
}
