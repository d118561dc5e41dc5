// In a notebook the page is in a frame, which is made as tall as it.
if (window.frameElement) {
  new ResizeObserver(() => {
    window.frameElement.style.height = `${document.documentElement.offsetHeight + 1}px`;
  }).observe(document.documentElement);
}
