// A published tour: one stop at a time, with its text, its question and its stage.

import { clamp, element, setText } from "./dom.js";
import { Question } from "./question.js";
import { ReplayTransport } from "./replay.js";
import { Stage } from "./stage.js";
import { loadPlotly, Store } from "./store.js";

const HEIGHTS = [420, 900]; // of the stage
const KEYS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };

const part = (id) => document.getElementById(id);
const { stops } = JSON.parse(part("tour").textContent);
const [store, library] = [new Store(), loadPlotly()];
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let at, stage;
let isDark = prefersDark.matches;

// An answer has no address of its own, so that a link to a step never gives it away.
function go(index, verdict = null) {
  at = clamp(index, 0, stops.length - 1);
  const stop = stops[at];
  if (stepInAddress() !== stop.step) location.hash = `step-${stop.step}`;
  part("steps").value = stop.step;
  setText(part("title"), stop.title);
  part("text").innerHTML = stop.html; // Python has made it safe
  const question = stop.question && new Question(stop.question, (said) => go(at + 1, said));
  part("question").replaceChildren(question?.node ?? "");
  const solution = stops[at - 1]?.question?.solution;
  part("verdict").replaceChildren(verdict ?? (solution ? element("strong", { innerHTML: solution }) : ""));
  part("back").disabled = at === 0;
  part("next").disabled = at === stops.length - 1;
  setText(part("next"), stop.question ? "Reveal" : "Next");
  document.body.classList.toggle("text-only", stop.recording === null);
  stage?.dispose();
  stage = stop.recording === null ? null : mounted(stop);
  fit();
  stage?.refresh();
}

function mounted({ lesson, recording }) {
  const transport = new ReplayTransport(store.recording(recording), store.expanded);
  return new Stage(part("stage"), { name: lesson, transport, library });
}

function fit() {
  document.documentElement.dataset.dark = isDark;
  const height = clamp(innerHeight - part("stage").offsetTop - 10, ...HEIGHTS);
  stage?.setLook({ dark: isDark, height });
}

function stepInAddress() {
  return Number(/^#(?:step[-=]?)?(\d+)$/.exec(location.hash)?.[1] ?? 1);
}

function goToStep(step) {
  const index = stops.findIndex((stop) => stop.step >= step);
  go(index < 0 ? stops.findIndex((stop) => stop.step === stops.at(-1).step) : index);
}

function setDark(dark) {
  isDark = dark;
  fit();
}

for (const { step, title } of stops.filter((stop, i) => stop.step !== stops[i - 1]?.step)) {
  part("steps").append(element("option", { value: step }, `${step} of ${stops.at(-1).step}${title && ": "}${title}`));
}
part("steps").onchange = ({ target }) => goToStep(Number(target.value));
part("back").onclick = () => go(at - 1);
part("next").onclick = () => go(at + 1);
part("theme").onclick = () => setDark(!isDark);
prefersDark.onchange = ({ matches }) => setDark(matches);
addEventListener("hashchange", () => stepInAddress() === stops[at].step || goToStep(stepInAddress()));
addEventListener("resize", fit);
addEventListener("keydown", (event) => {
  const isTaken = event.key.startsWith("Arrow") && event.target.matches("input, select, [data-handle], [tabindex]");
  if (!(event.key in KEYS) || isTaken || event.altKey || event.metaKey) return;
  event.preventDefault();
  if (stops[at + KEYS[event.key]]) go(at + KEYS[event.key]);
});
document.fonts.onloadingdone = fit;
goToStep(stepInAddress());
