/**
 * A clock that stands still while the page is blocked, as by a frame that is drawn in software. The
 * page cannot hear the daemon then, so that time is not held against the daemon.
 */

const TICK_MS = 100;
const BLOCKED_GAP_MS = 500;

let blockedMs = 0;
let lastMs = performance.now();
let wasHidden = document.hidden;

export function awakeMs() {
  const nowMs = performance.now();
  // The timers of a hidden tab are slow, though it is not blocked.
  if (nowMs - lastMs > BLOCKED_GAP_MS && !wasHidden) blockedMs += nowMs - lastMs;
  lastMs = nowMs;
  wasHidden = document.hidden;
  return nowMs - blockedMs;
}

setInterval(awakeMs, TICK_MS);
