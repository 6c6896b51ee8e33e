// The sign-in page's advice. It imports nothing, so that a browser too old for the rest can run it.

// The last features to arrive of those that the app uses. docs/crew.md gives the versions.
const isRecent = CSS.supports("selector(:has(a))") && "timeout" in AbortSignal && "toReversed" in Array.prototype;
document.getElementById("too-old").hidden = isRecent;

// Only Safari has `standalone`, and on a Mac it has no touch screen.
const isIPhoneSafari = navigator.standalone === false && navigator.maxTouchPoints > 0;
document.getElementById("install-first").hidden = !(isIPhoneSafari && isSecureContext);
