// Keeps each element marked data-live up to date, by fetching the page again.

const EVERY_MS = 3000;

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok || response.redirected) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    const inUse = part.matches(":has(:focus-visible)");
    if (next && next.innerHTML !== part.innerHTML && !inUse) part.replaceWith(next);
  }
}

async function keepRefreshing() {
  const began = performance.now();
  if (!document.hidden) await refresh().catch(() => {}); // the server may be restarting
  // A page that is slow to make is asked for less often, so that raters do not feel it.
  setTimeout(keepRefreshing, Math.max(EVERY_MS, 20 * (performance.now() - began)));
}

if (document.querySelector("[data-live]")) setTimeout(keepRefreshing, EVERY_MS);
